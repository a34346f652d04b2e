"""A model's replies on file: for tests that need real replies without the model, and as a cache."""

import hashlib
import json
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.metering import Meter, current_meter
from factwalk.models.base import CUT, Choice, Model, Prompt, Reply, Schema
from factwalk.models.profile import Profile
from factwalk.text import shorten


class RecordedModel(Model):
    """Replays the replies in the file `path`. It asks `model` for any other, and adds that to the file.

        with RecordedModel("replies.jsonl", open_model()) as model: ...    # records
        with RecordedModel("replies.jsonl") as model: ...                  # replays

    `model` may be a function that opens one, which is called only when it is needed. Without a model, a
    prompt that is not on file is an error, which names `command` as the way to record it.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        model: Model | Callable[[], Model] | None = None,
        command: str = "",
    ) -> None:
        self.path, self._source, self._command = Path(path), model, command
        self._lock = threading.RLock()
        self._entries = {entry["key"]: entry for entry in _read(self.path)}
        about: Any = self._entries.get("model", {}).get("value")
        if isinstance(model, Model) or about is None:
            live = self._model("to replay")
            now: Any = [live.name, live.context_size, live.concurrency, asdict(live.profile)]
            if now != about:
                self._add({"key": "model", "value": (about := now)})
            self.embedder, self.wants_embedder = live.embedder, live.wants_embedder
        self.name, self.context_size, self.concurrency, profile = about
        self.profile = Profile(**profile)

    def count_tokens(self, text: str) -> int:
        # Prompts are cut to a budget, so a replay has to count as the model did.
        return int(self._recall(["count", text], "", lambda model: model.count_tokens(text)))

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        def write(model: Model) -> list[str | None]:
            # Read to its end, since the next caller may want more of it than this one.
            return [None if piece is CUT else piece for piece in model.generate(prompt, max_tokens, schema)]

        for piece in self._recall(["generate", asdict(prompt), max_tokens, schema], prompt.user, write):
            yield CUT if piece is None else piece

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        index, shares, confidence = self._recall(
            ["choose", asdict(prompt), list(options)],
            prompt.user,
            lambda model: list(asdict(model.choose(prompt, options)).values()),
        )
        return Choice(index, shares and tuple(shares), confidence)

    def sample(self, prompt: Prompt, temperatures: Sequence[float], max_tokens: int = 256) -> list[Reply]:
        replies = self._recall(
            ["sample", asdict(prompt), list(temperatures), max_tokens],
            prompt.user,
            lambda model: model.sample(prompt, temperatures, max_tokens),
        )
        return [Reply(*reply) for reply in replies]

    def weigh(self, prompts: Sequence[Prompt], text: str) -> list[list[float]]:
        weights = self._recall(
            ["weigh", [asdict(prompt) for prompt in prompts], text],
            text,
            lambda model: model.weigh(prompts, text),
        )
        return [list(row) for row in weights]

    def close(self) -> None:
        if isinstance(self._source, Model):
            self._source.close()

    def _recall(self, call: list[Any], asked: str, ask: Callable[[Model], Any]) -> Any:
        meter = current_meter()
        meter.check()
        key = hashlib.sha256(json.dumps([self.name, call], default=dict).encode()).hexdigest()[:24]
        if entry := self._entries.get(key):
            calls, read, written, errors = entry["usage"]
            cached = read
        else:
            model = self._model(f"for {shorten(asked or call[1], 80)!r}")
            own = Meter(cancel=meter.cancel)
            with own.running():
                value = ask(model)
            used = own.usage
            calls, errors = used.model_calls, used.instruction_errors
            read, cached, written = used.input_tokens, used.cached_tokens, used.output_tokens
            usage = [calls, read, written, errors]
            entry = {"key": key, "asked": shorten(asked, 200), "value": value, "usage": usage}
            self._add(entry)
        meter.usage.model_calls += calls
        meter.usage.instruction_errors += errors
        meter.count_tokens(read=read, cached=cached, written=written)
        return entry["value"]

    def _model(self, need: str) -> Model:
        with self._lock:
            if self._source is None:
                how = f"with: {self._command}" if self._command else "by giving RecordedModel a model"
                raise InputError(f"{self.path} holds no reply {need}. Record it again {how}")
            if not isinstance(self._source, Model):
                self._source = self._source()
            return self._source

    def _add(self, entry: dict[str, Any]) -> None:
        with self._lock:
            self._entries[entry["key"]] = entry
            try:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                # Private, as it holds the user's data. The break comes first, to end a line cut by a crash.
                with open(self.path, "ab", 0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                    file.write(f"\n{json.dumps(entry)}".encode())
            except OSError as error:
                raise InputError(
                    f"Cannot write {self.path}: {error.strerror}. Choose another file."
                ) from error


def _read(path: Path) -> list[dict[str, Any]]:
    try:
        lines = path.read_bytes().split(b"\n")
    except FileNotFoundError:
        return []
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Choose another file.") from error
    entries = []
    for line in lines:
        with suppress(ValueError):
            if isinstance(entry := json.loads(line), dict) and {"key", "value"} <= entry.keys():
                entries.append(entry)
    if any(lines) and not any(entry["key"] == "model" for entry in entries):
        raise InputError(f"{path} is not a file of recorded replies. Choose another file.")
    return entries
