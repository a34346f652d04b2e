"""Finds the few passages worth reading for a question."""

from collections.abc import Collection, Sequence

from factwalk.researching.reader.judge import Judge
from factwalk.sources import Passage, Source
from factwalk.sources.base import in_context
from factwalk.text import mentions, without_qualifier

Scored = tuple[Passage, float]

_SEARCHED = 20
_RERANKED = 10
_LINKED = 2


def search(source: Source, question: str) -> list[Passage]:
    return source.search(question, _SEARCHED)


def best(
    question: str, found: Sequence[Passage], judge: Judge, count: int, seen: Collection[str] = ()
) -> list[Scored]:
    """The first `count` by the search's order and the reranker's together. Those `seen` come last."""
    pool = found[: max(_RERANKED, 2 * count)]
    scores = judge.relevance(question, [in_context(passage) for passage in pool])
    reranked = sorted(range(len(pool)), key=lambda i: -scores[i])
    fused = sorted(reranked, key=lambda i: (pool[i].id in seen, -1 / (2 + reranked.index(i)) - 1 / (2 + i)))
    return [(pool[i], scores[i]) for i in fused[:count]]


def named_in(texts: Sequence[str], found: Sequence[Passage], taken: Collection[Passage]) -> list[Passage]:
    """The best passage of each further document whose title one of the texts names."""
    titles, linked = {passage.title for passage in taken}, []
    for text in texts:
        for passage in found:
            if passage.title not in titles and mentions(text, without_qualifier(passage.title)[0]):
                titles.add(passage.title)
                linked.append(passage)
    return linked[:_LINKED]
