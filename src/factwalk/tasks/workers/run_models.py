"""The models of a run: opened once, cached if asked, and traced."""

import hashlib
import json
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import Any

from factwalk.errors import Cancelled, FactwalkError, InputError
from factwalk.files.permissions import private_home
from factwalk.models.base import Choice, Model, Prompt, Reply, Schema
from factwalk.models.recording import RecordedModel
from factwalk.settings import load_settings
from factwalk.tasks.workers.traces import OpenCall


class Models:
    """`open` turns an address into a model. `cache` is a folder for replies, or True for the usual one.

    `cached` keeps the files that have been read, so that several of these can share them.
    """

    def __init__(
        self,
        default: Model | str | None,
        open: Callable[[str], Model],
        cache: bool | Path,
        cached: dict[tuple[Path, int], Model],
    ) -> None:
        self._default, self._open, self._cached = default, open, cached
        self._folder = private_home(load_settings().home) / "calls" if cache is True else cache or None
        self._opened: dict[str, Model | FactwalkError] = {}
        self._lock = threading.Lock()

    def get(self, model: Model | str | None) -> Model:
        """The model that was given, or is at that address, or else the run's."""
        model = self._default if model is None else model
        if model is None:
            raise InputError(
                "A worker asked for the model, but the run has none. Give the orchestrator a model."
            )
        live = self._at(model) if isinstance(model, str) else model
        if self._folder is None:
            return live
        name = model if isinstance(model, str) else f"{type(model).__qualname__} {model.name}"
        file = self._folder / f"{hashlib.sha256(name.encode()).hexdigest()[:16]}.jsonl"
        if (key := (file, id(live))) not in self._cached:
            self._cached.setdefault(key, RecordedModel(file, live))
        return self._cached[key]

    def close(self) -> None:
        for model in self._opened.values():
            if isinstance(model, Model):
                model.close()

    def _at(self, address: str) -> Model:
        if address not in self._opened:
            with self._lock:
                try:
                    self._opened[address] = self._opened.get(address) or self._open(address)
                except Cancelled:
                    raise
                except FactwalkError as error:
                    self._opened[address] = error
        if isinstance(model := self._opened[address], FactwalkError):
            raise model
        return model


class TracedModel:
    """Passes for `model`, whatever its class, and puts each call into the trace of the unit that makes it."""

    untraced: Model

    def __init__(self, model: Model) -> None:
        vars(self)["untraced"] = model

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.untraced)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.untraced, name)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.untraced, name, value)

    def __eq__(self, other: object) -> bool:
        return self.untraced is getattr(other, "untraced", other)

    def __hash__(self) -> int:
        return id(self.untraced)

    def stream(self, prompt: Prompt, max_tokens: int = 256) -> Iterator[str]:
        entry = self._entry(prompt, ["stream", max_tokens])
        if entry.known:
            yield from entry.value
            return
        pieces: list[str] = []
        try:
            with entry.inside():
                source = iter(self.untraced.stream(prompt, max_tokens))
            try:
                while True:
                    with entry.inside():
                        piece = next(source, None)
                    if piece is None:
                        break
                    pieces.append(piece)
                    yield piece
            except GeneratorExit:
                with entry.inside():
                    getattr(source, "close", tuple)()
        except BaseException as error:
            entry.fail(error, "".join(pieces))
            raise
        entry.end(pieces, "".join(pieces))

    def write(self, prompt: Prompt, max_tokens: int = 256) -> Reply:
        call = partial(self.untraced.write, prompt, max_tokens)
        return Reply(*self._noted(prompt, ["write", max_tokens], call, lambda reply: reply[0]))

    def sample(self, prompt: Prompt, temperatures: Sequence[float], max_tokens: int = 256) -> list[Reply]:
        replies = self._noted(
            prompt,
            ["sample", temperatures, max_tokens],
            partial(self.untraced.sample, prompt, temperatures, max_tokens),
            lambda replies: _json([reply[0] for reply in replies]),
        )
        return [Reply(*reply) for reply in replies]

    def fill(self, prompt: Prompt, schema: Schema, max_tokens: int = 256) -> Any:
        return self._noted(
            prompt, ["fill", schema], partial(self.untraced.fill, prompt, schema, max_tokens), _json
        )

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        index, shares, confidence = self._noted(
            prompt,
            ["choose", options],
            lambda: astuple(self.untraced.choose(prompt, options)),
            lambda choice: options[choice[0]],
        )
        return Choice(index, shares and tuple(shares), confidence)

    def _entry(self, prompt: Prompt, details: object) -> OpenCall:
        return OpenCall("model", self.untraced.name, prompt.messages(), details)

    def _noted(
        self, prompt: Prompt, details: object, call: Callable[[], Any], shown: Callable[[Any], str]
    ) -> Any:
        entry = self._entry(prompt, details)
        if entry.known:
            return entry.value[0]
        try:
            with entry.inside():
                value = call()
        except BaseException as error:
            entry.fail(error)
            raise
        entry.end([value], shown(value))
        return value


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
