"""The embedded model: a small language model on this machine's CPU."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from itertools import chain
from pathlib import Path

import numpy as np

from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.metering import current_meter
from factwalk.models.base import CUT, Choice, Model, Prompt, Reply, Schema, count_call
from factwalk.models.encoders.embedder import MiniLM
from factwalk.models.local.chat import ChatFormat, Encoded
from factwalk.models.local.choices import weigh
from factwalk.models.local.decoder import Branch, Decoder, TreeDecoder
from factwalk.models.local.drafts import TokenCopies
from factwalk.models.local.guidance import Guides
from factwalk.models.local.installation import install
from factwalk.models.local.network import Logits
from factwalk.models.local.ready_made import SETTINGS_FILE, ReadyMadeDecoder
from factwalk.models.local.turns import Turns
from factwalk.models.local.writers import ReplyWriter, write_together
from factwalk.models.profile import SMALL
from factwalk.progress import OnProgress, ignore_progress

# After an option, these show that the model has finished naming it.
_OPTION_ENDS = ("\n", "\n\n", ".", ".\n")
# The logits of this many tokens are held at once, at half a megabyte each.
_WEIGHED_AT_ONCE = 64

_Read = Callable[[list[Branch]], list[Logits]]


class LocalModel(Model):
    """Runs a hub repository or a folder, which it fetches and converts under `home` on first use.

    model = LocalModel("HuggingFaceTB/SmolLM2-135M-Instruct", home)
    model.choose(Prompt("What colour is grass?", reply_start="Grass is"), ["red", "green"])
    """

    def __init__(self, source: str, home: Path, progress: OnProgress = ignore_progress) -> None:
        self.name = f"local:{source}"
        folder = install(source, home, progress)
        # The runtime takes seconds to arrange the weights, on one core and without the interpreter's lock.
        with ThreadPoolExecutor(1) as pool:
            loading = pool.submit(_load, folder)
            self.embedder = MiniLM(home, progress)
            self._chat = ChatFormat(folder, source)
        self._decoder: Decoder | None = loading.result()
        self.context_size, self._capacity = self._decoder.context_size, self._decoder.capacity
        self._vocabulary_size = self._decoder.vocabulary_size
        self.profile = replace(SMALL, weighs=True, samples=self._capacity > 0)
        # Drafts never change a reply. They are turned off only to measure them.
        self.drafts = self._capacity > 0
        self._turns = Turns()
        marks = {self._chat.encode_text(f"a{mark}")[-1] for mark in _OPTION_ENDS}
        self._option_ends = self._chat.end_tokens | marks

    @property
    def passes(self) -> int:
        """How many forward passes it has made."""
        return self._open_decoder().passes

    def count_tokens(self, text: str) -> int:
        return len(self._chat.encode_text(text))

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        guide = None if schema is None else self._guides.start(schema)
        prompt = prompt if guide is None else replace(prompt, reply_start="", stop=())
        encoded = self._chat.encode(prompt)
        limit = min(max_tokens, self._room(encoded, 1))
        writer = ReplyWriter(self._chat, limit, prompt.stop, prompt.temperature, prompt.seed, guide)
        shown = sent = 0
        with self._reading(encoded) as read:
            for _ in chain(write_together([writer], self._copies(encoded), read), [None]):
                while shown < len(writer.tokens):
                    shown += 1
                    if len(text := self._decoded(prompt, encoded, writer.tokens[:shown])) > sent:
                        yield text[sent:]
                        sent = len(text)
        if not writer.ended:
            yield CUT

    def sample(self, prompt: Prompt, temperatures: Sequence[float], max_tokens: int = 256) -> list[Reply]:
        count_call()
        encoded = self._chat.encode(prompt)
        limit = min(max_tokens, self._room(encoded, 1))
        writers = [
            ReplyWriter(self._chat, limit, prompt.stop, temperature, prompt.seed + index)
            for index, temperature in enumerate(temperatures)
        ]
        at_once = max((self._capacity - len(encoded.tokens)) // max(limit, 1), 1)
        with self._reading(encoded) as read:
            for start in range(0, len(writers), at_once):
                list(write_together(writers[start : start + at_once], self._copies(encoded), read))
        return [Reply(self._decoded(prompt, encoded, writer.tokens), not writer.ended) for writer in writers]

    def weigh(self, prompts: Sequence[Prompt], text: str) -> list[list[float]]:
        count_call()
        encoded = [self._chat.encode_options(prompt, [text]) for prompt in prompts]
        weights: list[list[float]] = [[] for _ in prompts]
        # In this order, each prompt finds the most of itself in the one before.
        for index in sorted(range(len(prompts)), key=lambda index: encoded[index][0].tokens):
            context, (tokens,) = encoded[index]
            self._room(context, len(tokens))
            with self._reading(context) as read:
                for start in range(0, len(tokens), _WEIGHED_AT_ONCE):
                    part = tokens[start : start + _WEIGHED_AT_ONCE]
                    (logits,) = read([Branch(tokens[: start + len(part) - 1], len(part))])
                    logits -= logits.max(axis=1, keepdims=True)
                    chosen = logits[np.arange(len(part)), part]
                    weights[index] += (chosen - np.log(np.exp(logits).sum(axis=1))).tolist()
            current_meter().count_tokens(read=len(tokens))
        return weights

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        if not options:
            raise InputError("There is nothing to choose from. Give at least one option.")
        count_call()
        encoded, replies = self._chat.encode_options(prompt, options)
        self._room(encoded, max(map(len, replies)) + 1)
        with self._reading(encoded) as read:
            choice = weigh(replies, self._option_ends, lambda reply: read([Branch(reply)])[0][0])
        current_meter().count_tokens(written=len(replies[choice.index]))
        return choice

    def close(self) -> None:
        with self._turns.exclusive():
            self._decoder = None

    @cached_property
    def _guides(self) -> Guides:
        return Guides(self._chat, self._vocabulary_size)

    def _copies(self, prompt: Encoded) -> TokenCopies | None:
        return TokenCopies(prompt.tokens, self._chat.spelling) if self.drafts else None

    def _decoded(self, prompt: Prompt, encoded: Encoded, reply: list[int]) -> str:
        # After the prompt's end, because some tokenizers drop the space that starts a text.
        before = encoded.tokens[-1:] if prompt.reply_start else []
        text = self._chat.decode(before + reply).rstrip("\ufffd")  # a character can span tokens
        return text[len(self._chat.decode(before)) :]

    def _open_decoder(self) -> Decoder:
        if self._decoder is None:
            raise InputError(f"{self.name} has been closed. Open it again to use it.")
        return self._decoder

    @contextmanager
    def _reading(self, prompt: Encoded) -> Iterator[_Read]:
        """One call's way to the logits after `prompt`."""
        call, counted = object(), False

        def read(branches: list[Branch]) -> list[Logits]:
            nonlocal counted
            with self._turns.step(call):
                try:
                    logits, reused = self._open_decoder().logits(prompt, branches)
                except (RuntimeError, MemoryError) as error:
                    raise ServiceError(
                        f"The embedded model failed ({error}). "
                        "If memory is short, free some or use a smaller model."
                    ) from error
            if not counted:
                current_meter().count_tokens(read=len(prompt.tokens), cached=reused)
                counted = True
            return logits

        try:
            yield read
        finally:
            self._turns.finish(call)

    def _room(self, prompt: Encoded, least: int) -> int:
        """How many tokens a reply can have, which must be at least `least`."""
        if len(prompt.tokens) + least > self.context_size:
            raise InputError(
                f"The prompt has {len(prompt.tokens):,} tokens, which leaves no room for a reply in the "
                f"{self.context_size:,} that {self.name} can read. Shorten it, or use another model."
            )
        return self.context_size - len(prompt.tokens)


def _load(folder: Path) -> Decoder:
    try:
        return ReadyMadeDecoder(folder) if (folder / SETTINGS_FILE).is_file() else TreeDecoder(folder)
    except FactwalkError:
        raise
    except Exception as error:  # the runtime's errors have no narrower base class
        raise ServiceError(
            f"Could not load the model in {folder} ({error}). "
            "If factwalk made that folder, delete it to have it made again."
        ) from error
