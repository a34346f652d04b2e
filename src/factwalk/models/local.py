"""The embedded model: a small language model on this machine's CPU."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from factwalk.errors import InputError
from factwalk.metering import current_meter
from factwalk.models.base import CUT, Choice, Model, Prompt, Schema
from factwalk.models.chat import ChatFormat, Encoded
from factwalk.models.decoder import Decoder
from factwalk.models.embedder import MiniLM
from factwalk.models.guidance import Guide, Guides
from factwalk.models.install import install
from factwalk.models.options import NextLogits, weigh
from factwalk.models.profile import SMALL
from factwalk.models.turns import Turns
from factwalk.progress import OnProgress, ignore_progress

# After an option, these show that the model has finished naming it.
_OPTION_ENDS = ("\n", "\n\n", ".", ".\n")


class LocalModel(Model):
    """Runs a hub repository or a folder, which it fetches and converts under `home` on first use.

    model = LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct", home)
    model.choose(Prompt("What colour is grass?", reply_start="Grass is"), ["red", "green"])
    """

    reading_budget = SMALL.reading_budget

    def __init__(self, source: str, home: Path, progress: OnProgress = ignore_progress) -> None:
        self.name = f"local:{source}"
        folder = install(source, home, progress)
        self.embedder = MiniLM(home, progress)
        self._chat = ChatFormat(folder, source)
        self._decoder = Decoder(folder)
        self.context_size = self._decoder.context_size
        self._turns = Turns()
        self._closed = False
        marks = {self._chat.encode_text(f"a{mark}")[-1] for mark in _OPTION_ENDS}
        self._option_ends = self._chat.end_tokens | marks

    def count_tokens(self, text: str) -> int:
        return len(self._chat.encode_text(text))

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        guide = None if schema is None else self._guides.start(schema)
        encoded = self._chat.encode(prompt if guide is None else replace(prompt, reply_start=""))
        self._require_room(encoded, 1)
        limit = min(max_tokens, self.context_size - len(encoded.tokens))
        # Decoded after the prompt's end, because some tokenizers drop the space that starts a text.
        tokens = encoded.tokens[-1:] if prompt.reply_start and guide is None else []
        sent = len(self._chat.decode(tokens))
        with self._reading(encoded, limit) as next_logits:
            for token in self._reply(next_logits, limit, guide):
                current_meter().count_tokens(written=1)
                tokens.append(token)
                text = self._chat.decode(tokens).rstrip("\ufffd")  # a character can span tokens
                if len(text) > sent:
                    yield text[sent:]
                    sent = len(text)
        if len(tokens) - bool(prompt.reply_start and guide is None) == limit:
            yield CUT

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        if not options:
            raise InputError("There is nothing to choose from. Give at least one option.")
        meter = current_meter()
        meter.check()
        meter.usage.model_calls += 1
        encoded, replies = self._chat.encode_options(prompt, options)
        longest = max(map(len, replies)) + 1
        self._require_room(encoded, longest)
        with self._reading(encoded, longest) as next_logits:
            choice = weigh(replies, self._option_ends, next_logits)
        meter.count_tokens(written=len(replies[choice.index]))
        return choice

    def close(self) -> None:
        with self._turns.exclusive():
            self._closed = True
            self._decoder.close()

    @cached_property
    def _guides(self) -> Guides:
        return Guides(self._chat, self._decoder.vocabulary_size)

    def _reply(self, next_logits: NextLogits, limit: int, guide: Guide | None) -> Iterator[int]:
        reply: list[int] = []
        while len(reply) < limit and not (guide and guide.finished):
            if guide is None:
                tokens = [int(next_logits(reply).argmax())]
            else:
                tokens = guide.forced() or [guide.best(next_logits(reply))]
            for token in tokens[: limit - len(reply)]:
                if token in self._chat.end_tokens:
                    return
                if guide:
                    guide.accept(token)
                reply.append(token)
                yield token

    @contextmanager
    def _reading(self, prompt: Encoded, room: int) -> Iterator[NextLogits]:
        """One call's way to the logits after `prompt` and a reply of fewer than `room` tokens."""
        call, counted = object(), False

        def next_logits(reply: list[int]) -> NDArray[np.float32]:
            nonlocal counted
            size = len(prompt.tokens)
            with self._turns.step(call):
                if self._closed:
                    raise InputError(f"{self.name} has been closed. Open it again to use it.")
                logits, reused = self._decoder.next_logits(prompt.tokens + reply, prompt.fixed, size + room)
            if not counted:
                current_meter().count_tokens(read=size, cached=min(reused, size))
                counted = True
            return logits

        try:
            yield next_logits
        finally:
            self._turns.finish(call)

    def _require_room(self, prompt: Encoded, reply: int) -> None:
        if len(prompt.tokens) + reply > self.context_size:
            raise InputError(
                f"The prompt has {len(prompt.tokens):,} tokens, which leaves no room for a reply in the "
                f"{self.context_size:,} that {self.name} can read. Shorten it, or use another model."
            )
