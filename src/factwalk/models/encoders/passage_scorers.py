"""Two small English encoders that read a text beside a question, at a fraction of a language model's cost."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, ClassVar

from factwalk.metering import current_meter
from factwalk.models.encoders.files import EncoderFiles, head
from factwalk.models.weights.downloads import place
from factwalk.progress import OnProgress, ignore_progress

_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_MAX_TOKENS = 448
_REMEMBERED_PAIRS = 1024
_LONGEST_SPAN = 16


@dataclass(frozen=True)
class Span:
    """`text[start:end]` as an answer. `score` is its log-odds against the text holding no answer."""

    start: int
    end: int
    score: float


class _Checkpoint(EncoderFiles):
    def __init__(self, name: str, home: Path) -> None:
        super().__init__(name, _FILES, home / "models" / f"{name.partition('/')[2]}-v1")

    def _assemble(self, fetched: Mapping[str, Path], draft: Path) -> None:
        from factwalk.models.encoders.bert import convert_encoder
        from factwalk.models.weights.checkpoint import Weights, read_json

        config, tokenizer, weights = (fetched[file] for file in _FILES)
        place(tokenizer, draft / "tokenizer.json")
        convert_encoder(read_json(config), Weights([weights], self.name), draft)


class _PairEncoder:
    name: ClassVar[str]
    # RoBERTa counts positions from 2.
    _first_position: ClassVar[int] = 0

    def __init__(self, home: Path, progress: OnProgress = ignore_progress) -> None:
        self._session, self._tokenizer = _Checkpoint(self.name, home).open(_MAX_TOKENS, progress)
        self._scores = lru_cache(_REMEMBERED_PAIRS)(self._run)

    def _encode(self, question: str, text: str) -> Any:
        return self._tokenizer.encode(head(question, 16 * _MAX_TOKENS), head(text, 16 * _MAX_TOKENS))

    def _run(self, question: str, text: str) -> Any:
        import numpy as np

        current_meter().check()
        encoded = self._encode(question, text)
        rows = {
            "ids": encoded.ids,
            "segments": encoded.type_ids,
            "positions": range(self._first_position, self._first_position + len(encoded.ids)),
        }
        return self._session.run(None, {name: np.array([row], np.int64) for name, row in rows.items()})[0][0]


class Reranker(_PairEncoder):
    """Tells how well a text answers a query."""

    name = "cross-encoder/ms-marco-MiniLM-L6-v2"

    def scores(self, query: str, texts: Sequence[str]) -> list[float]:
        """Log-odds from about -11 to 11, one per text."""
        return [float(self._scores(query, text)[0, 0]) for text in texts]


class SpanReader(_PairEncoder):
    """Points at the words of a text that answer a question."""

    name = "deepset/tinyroberta-squad2"
    _first_position = 2

    def spans(self, question: str, text: str, count: int = 3) -> list[Span]:
        """The likeliest answers that do not overlap, best first."""
        import numpy as np

        encoded, logits = self._encode(question, text), self._scores(question, text)
        offsets = encoded.offsets
        inside = [i for i, part in enumerate(encoded.sequence_ids) if part == 1 and len(set(offsets[i])) > 1]
        if not inside:
            return []
        sums = logits[inside, 0][:, None] + logits[inside, 1][None, :] - logits[0].sum()
        sums[
            np.tri(len(inside), k=-1, dtype=bool) | ~np.tri(len(inside), k=_LONGEST_SPAN, dtype=bool)
        ] = -np.inf
        found: list[Span] = []
        while len(found) < count and np.isfinite(sums.max()):
            first, last = map(int, np.unravel_index(sums.argmax(), sums.shape))
            start, end = offsets[inside[first]][0], offsets[inside[last]][1]
            found.append(Span(*_whole_words(text, start, end), float(sums[first, last])))
            sums[: last + 1, first:] = -np.inf
        return found


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """A token can be part of a word, or carry the space before it."""
    while start < end - 1 and text[start].isspace():
        start += 1
    while start and text[start - 1].isalnum() and text[start].isalnum():
        start -= 1
    while end < len(text) and text[end - 1].isalnum() and text[end].isalnum():
        end += 1
    return start, end
