"""From a quote to a numbered citation. Each is checked against its passage by `Passage.cite`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Self

from factwalk.events import Citation
from factwalk.researching.kept import kept
from factwalk.sources import Passage
from factwalk.tasks import View

_LIKE_A_MARK = re.compile(r"\[(\d+)\]")


@dataclass(frozen=True)
class PlacedCitation(Citation):
    """A citation that tells where in its document the quote is."""

    heading: str = ""
    page: int | None = None

    @classmethod
    def of(cls, passage: Passage, quote: str) -> Self:
        return cls(**asdict(passage.cite(quote)), heading=passage.heading, page=passage.page)


def place_of(citation: Citation) -> str:
    if not isinstance(citation, PlacedCitation):
        return citation.title
    page = f"page {citation.page}" if citation.page else ""
    return ", ".join(filter(None, (citation.title, citation.heading, page)))


class Citer:
    """Cites the quotes that a run has noted as a passage's id and a sentence."""

    def __init__(self, graph: View) -> None:
        self._graph, self._passages = graph, dict[str, list[Passage]]()

    def __call__(self, quotes: Iterable[Sequence[str] | None]) -> list[Citation]:
        cited = []
        for id, quote in filter(None, quotes):
            if id not in self._passages:
                self._passages[id] = kept(self._graph, [id])
            cited += [passage.cite(quote) for passage in self._passages[id]]
        return list(dict.fromkeys(cited))


class Footnotes:
    """Numbers citations from 1, in the order of their first use."""

    def __init__(self) -> None:
        self._numbers: dict[Citation, int] = {}

    def __call__(self, citations: Iterable[Citation]) -> list[int]:
        return [self._numbers.setdefault(one, len(self._numbers) + 1) for one in dict.fromkeys(citations)]

    @property
    def citations(self) -> list[Citation]:
        return list(self._numbers)


def without_marks(text: str) -> str:
    """One line in which a source's own "[3]" cannot pass for a citation."""
    return _LIKE_A_MARK.sub(r"(\1)", " ".join(text.split()))
