"""The answer of research, and the numbered citations in it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from factwalk.events import Answer, Citation
from factwalk.researching.reader import Quote
from factwalk.sources import Passage

_LIKE_A_MARK = re.compile(r"\[(\d+)\]")


@dataclass(frozen=True)
class ResearchAnswer(Answer):
    """An answer that also tells which passages were `read`, and which store holds its `run`."""

    read: list[Passage] = field(default_factory=list, repr=False)
    open_questions: list[str] = field(default_factory=list)
    run: Path | None = None

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "read": [{"title": passage.title, "source": passage.source} for passage in self.read],
            "open_questions": self.open_questions,
            "run": self.run and str(self.run),
        }


@dataclass(frozen=True)
class PlacedCitation(Citation):
    """A citation that tells where in its document the quote is."""

    heading: str = ""
    page: int | None = None

    @classmethod
    def of(cls, passage: Passage, quote: str) -> Self:
        """`quote` must be part of the passage."""
        return cls(**asdict(passage.cite(quote)), heading=passage.heading, page=passage.page)

    @property
    def place(self) -> str:
        return ", ".join(filter(None, (self.title, self.heading, f"page {self.page}" if self.page else "")))


class Bibliography:
    """Numbers quotes from 1 in the order of their first use. Each is checked against its passage."""

    def __init__(self, passages: Mapping[str, Passage]) -> None:
        self._passages = passages
        self.citations: list[PlacedCitation] = []

    def numbers(self, quotes: Iterable[Quote]) -> list[int]:
        cited = list(
            dict.fromkeys(PlacedCitation.of(self._passages[quote.passage], quote.text) for quote in quotes)
        )
        self.citations += [citation for citation in cited if citation not in self.citations]
        return [self.citations.index(citation) + 1 for citation in cited]


def without_marks(text: str) -> str:
    """One line in which a source's own "[3]" cannot pass for a citation."""
    return _LIKE_A_MARK.sub(r"(\1)", " ".join(text.split()))
