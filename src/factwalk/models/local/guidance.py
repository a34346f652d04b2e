"""Holds a reply to a JSON schema, token by token."""

import json

import llguidance
import numpy as np
from numpy.typing import NDArray

from factwalk.errors import InputError, InvalidReply
from factwalk.models.base import Schema
from factwalk.models.local.chat import ChatFormat

# Free whitespace lets a small model fill its budget with it. With no space after a colon, though, the model
# cannot open a string with its usual token, and takes a rare one that spoils the value.
_COMPACT = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


class Guide:
    """One reply's progress through a schema."""

    def __init__(self, matcher: llguidance.LLMatcher) -> None:
        self._matcher = matcher

    @property
    def finished(self) -> bool:
        return self._matcher.is_stopped()

    def copy(self) -> "Guide":
        return Guide(self._matcher.deep_copy())

    def allows(self, token: int) -> bool:
        return not self.finished and self._matcher.validate_tokens([token]) == 1

    def masked(self, logits: NDArray[np.float32]) -> NDArray[np.float32]:
        bits = np.frombuffer(self._matcher.compute_bitmask(), np.uint8)
        allowed = np.unpackbits(bits, count=len(logits), bitorder="little")
        return np.where(allowed, logits, -np.inf)

    def accept(self, token: int) -> list[int]:
        """Gives `token` and the forced ones after it."""
        self._consume([token])
        return [token, *self.accept_forced()]

    def accept_forced(self) -> list[int]:
        """The next tokens that the schema leaves no choice about, which need no pass of their own."""
        forced: list[int] = []
        while not self.finished and (more := self._matcher.compute_ff_tokens()):
            self._consume(more)
            forced += more
        return forced

    def _consume(self, tokens: list[int]) -> None:
        if not self._matcher.consume_tokens(tokens):
            cause = self._matcher.get_error().partition("\n")[0]
            raise InvalidReply(f"The reply could not be held to its schema ({cause}). Simplify the schema.")


class Guides:
    """Makes guides for one vocabulary."""

    def __init__(self, chat: ChatFormat, vocabulary_size: int) -> None:
        self._vocabulary = llguidance.LLTokenizer(
            chat.tokenizer_file.read_text("utf-8"), n_vocab=vocabulary_size, eos_token=sorted(chat.end_tokens)
        )

    def start(self, schema: Schema) -> Guide:
        try:
            # Lenient: keywords that decoding cannot enforce are left to the validation of the reply.
            definition = json.dumps({**schema, "x-guidance": {**_COMPACT, "lenient": True}}, default=dict)
            grammar = llguidance.LLMatcher.grammar_from_json_schema(definition)
            matcher = llguidance.LLMatcher(self._vocabulary, grammar, log_level=0)
            problem = matcher.get_error()
        except (TypeError, ValueError) as error:
            problem = str(error)
        if problem:
            raise InputError(f"Cannot fill this JSON schema ({problem.splitlines()[0]}). Correct the schema.")
        return Guide(matcher)
