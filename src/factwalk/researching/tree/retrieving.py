"""Finds the few passages worth reading for a question."""

from collections.abc import Collection, Iterator, Sequence

from factwalk.researching.judging import Judge, language_of, terms
from factwalk.researching.tree.names import TOKEN, mentions, names_in, subject_of
from factwalk.sources import Passage, Source

Scored = tuple[Passage, float]

_SEARCHED = 20
_RERANKED = 8
_NAMES_FOLLOWED = 12
_LEADS_A_PASSAGE = 2
# A name that more of the candidates share links nothing in particular.
_COMMON = 4
_READ_BEFORE = 6.0


def with_title(passage: Passage) -> str:
    """The passage with the title and heading that it may rely on."""
    return ": ".join(part for part in (passage.title, passage.heading, passage.text) if part)


def search(source: Source, question: str) -> list[Passage]:
    return source.search(question, _SEARCHED)


def best(question: str, found: Sequence[Passage], judge: Judge, count: int) -> list[Scored]:
    """The first `count` by the search's order and the reranker's together."""
    pool = found[: max(_RERANKED, 2 * count)]
    scores = judge.relevance(question, [with_title(passage) for passage in pool])
    reranked = sorted(range(len(pool)), key=lambda i: -scores[i])
    fused = sorted(reranked, key=lambda i: -(1 / (2 + reranked.index(i)) + 1 / (2 + i)))
    return [(pool[i], scores[i]) for i in fused[:count]]


def fresh(
    question: str, root: str, found: Sequence[Passage], seen: Collection[str], judge: Judge, count: int
) -> list[Scored]:
    """For a part of an open question: passages that bear on the whole too, and preferably unread ones."""
    pool = best(question, found, judge, 2 * count)
    bearing = judge.relevance(root, [with_title(passage) for passage, _ in pool])
    worth = {
        passage: relevance + whole - _READ_BEFORE * (passage.id in seen)
        for (passage, relevance), whole in zip(pool, bearing, strict=True)
    }
    return sorted(pool, key=lambda scored: -worth[scored[0]])[:count]


def leads(
    question: str, start: Passage, source: Source, found: Sequence[Passage], taken: Sequence[Passage]
) -> list[Passage]:
    """Passages that a name in `start` leads to, and that speak of what it leaves unsaid."""
    language = language_of(question)
    asked = terms(question, language)
    unsaid = asked - terms(with_title(start), language)
    sentences = sorted(start.sentences(), key=lambda sentence: -len(terms(sentence, language) & asked))
    every = (name for text in (subject_of(start.title), *sentences) for name in names_in(text))
    names = list(dict.fromkeys(name for name in every if terms(name, language) - asked))[:_NAMES_FOLLOWED]
    if not names:
        return []
    missing = [word for word in TOKEN.findall(question) if terms(word, language) & unsaid]
    places: dict[Passage, int] = {}
    for results in (search(source, f"{' '.join(missing)} {', '.join(names)}"), found):
        for place, passage in enumerate(results):
            places[passage] = min(place, places.get(passage, place))
    telling = [name for name in names if sum(mentions(other.text, name) for other in places) <= _COMMON]

    def links(other: Passage) -> Iterator[float]:
        if other.title != start.title:
            for text, title, strength in ((start.text, other.title, 0.5), (other.text, start.title, 0.25)):
                subject = subject_of(title).partition(",")[0]
                if terms(subject, language) - asked and mentions(text, subject):
                    yield strength
        if any(mentions(other.text, name) for name in telling):
            yield 0.0

    scores = {}
    for other, place in places.items():
        if other not in taken and (link := next(links(other), None)) is not None:
            covered = len(unsaid & terms(with_title(other), language)) / (len(unsaid) + 1)
            scores[other] = link + covered + 0.5 / (1 + place / 3)
    return sorted(scores, key=lambda other: -scores[other])[:_LEADS_A_PASSAGE]
