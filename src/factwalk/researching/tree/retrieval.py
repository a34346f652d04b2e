"""Finds the few passages worth reading for a question."""

from collections.abc import Collection, Sequence
from itertools import zip_longest

from factwalk.researching.reader import Reader
from factwalk.researching.reader.judge import PassageJudge
from factwalk.researching.tree import prompts
from factwalk.sources import Passage, Source
from factwalk.sources.base import in_context
from factwalk.text import mentions, shorten, without_qualifier

Scored = tuple[Passage, float]

_SEARCHED = 20
_RERANKED = 10
_LINKED = 2
_A_SECTION = 5
_MOST_HEADINGS, _LONGEST_HEADING = 60, 70


def search(source: Source, question: str) -> list[Passage]:
    return source.search(question, _SEARCHED)


def best(
    question: str, found: Sequence[Passage], judge: PassageJudge, count: int, seen: Collection[str] = ()
) -> list[Scored]:
    """The first `count` by the search's order and the reranker's together. Those `seen` step back."""
    pool = found[: max(_RERANKED, 2 * count)]
    scores = judge.relevance(question, [in_context(passage) for passage in pool])
    reranked = sorted(range(len(pool)), key=lambda i: -scores[i])
    fused = sorted(reranked, key=lambda i: -1 / (2 + reranked.index(i)) - 1 / (2 + i))
    fused[1:] = sorted(fused[1:], key=lambda i: pool[i].id in seen)
    return [(pool[i], scores[i]) for i in fused[:count]]


def in_sections(question: str, chosen: Sequence[Scored], source: Source, reader: Reader) -> list[Scored]:
    """For an open question, whose reasons seldom have its words.

    The model picks a section of the best document by its heading. The best passage brings the rest of its
    own section, or the next section if it stands alone, as an opening does.
    """
    top = chosen[0][0]
    by_heading = _by_heading(_document_of(top, source))
    sections, added = [*by_heading.values()], list[Passage]()
    if 1 < len(sections) <= _MOST_HEADINGS:
        shares = reader.choose(*prompts.section(top.title, [*by_heading], question))
        added += sections[shares.index(max(shares))][:_A_SECTION]
    for section, following in zip_longest(sections, sections[1:], fillvalue=list[Passage]()):
        if top in section:
            first = max(min(section.index(top) - 1, len(section) - _A_SECTION), 0)
            added += section[first : first + _A_SECTION] if section[1:] else [top, *following[:2]]
    scores = dict(chosen)
    passages = dict.fromkeys([*added, *scores])
    return [(passage, scores.get(passage, 0.0)) for passage in passages]


def _by_heading(passages: Sequence[Passage]) -> dict[str, list[Passage]]:
    sections: dict[str, list[Passage]] = {}
    for passage in passages:
        if heading := shorten(passage.section, _LONGEST_HEADING):
            sections.setdefault(heading, []).append(passage)
    return sections


def opening_of(passage: Passage, source: Source) -> Sequence[Passage]:
    """It says what a document is, and by whom and when, which a search seldom finds by those words."""
    return _document_of(passage, source)[:1]


def _document_of(passage: Passage, source: Source) -> Sequence[Passage]:
    """All its passages, if it has headings."""
    whole = source.read(passage.document) if passage.document and passage.heading else None
    return whole.passages if whole else ()


def named_in(texts: Sequence[str], found: Sequence[Passage], taken: Collection[Passage]) -> list[Passage]:
    """The best passage of each further document whose title one of the texts names."""
    titles, linked = {passage.title for passage in taken}, []
    for text in texts:
        for passage in found:
            if passage.title not in titles and mentions(text, without_qualifier(passage.title)[0]):
                titles.add(passage.title)
                linked.append(passage)
    return linked[:_LINKED]
