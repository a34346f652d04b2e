"""A first look at a page: which solutions to the topic it is about."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from factwalk.researching.likeness import stems
from factwalk.researching.matrix import prompts
from factwalk.researching.matrix.fields import tables
from factwalk.researching.names import name_key
from factwalk.researching.reader import BELIEVED, Excerpt, Form, Quote, Reader, prose_of, shortlist
from factwalk.researching.reader.reader import holders
from factwalk.sources import Passage
from factwalk.sources.readers.plain import ITEM
from factwalk.text import mentions, shorten

_OPENING, _MOST_HEADED = 2, 30
_LONGEST_NAME = 6  # words
_LONGEST_CONTEXT = 300


@dataclass(frozen=True)
class PageSurvey:
    """`subject` is the one thing that the page is about, even if that is no solution."""

    subject: str | None = None
    solutions: list[str] = field(default_factory=list)


def survey(passages: Sequence[Passage], topic: str, given: bool, reader: Reader) -> PageSurvey:
    """Where the user has `given` the solutions, only the subject is wanted."""
    by_id, prose = {passage.id: passage for passage in passages}, prose_of(passages)
    telling = list(shortlist(topic, prose, by_id, reader.judge))
    excerpt = Excerpt.within(reader.room(0.45), [*telling[:1], *prose[:_OPENING], *telling], by_id)

    def spelled(form: Form, excerpt: Excerpt) -> dict[str, Excerpt]:
        records = reader.records(form, excerpt)
        found = (holders(name.strip(), one, excerpt) for one in records for name in one.fields[0].split(";"))
        return {next(iter(spellings.values())): excerpt for spellings in found if spellings}

    named, headed = spelled(prompts.SUBJECT, excerpt), dict(islice(_headed(passages), _MOST_HEADED))
    if not named:
        # The most telling sentences may be a list of those who use the subject.
        own = [quote for quote in telling if mentions(quote.text, passages[0].title)]
        opening = Excerpt.within(reader.room(0.45), [*prose[:_OPENING], *own], by_id)
        titled = spelled(prompts.SUBJECT, opening) if own else {}
        named = {name: opening for name in titled if name_key(name) == name_key(passages[0].title)}
    # Of a page that lists several, the model is apt to give what they all are.
    kinds = {name for name in named if _is_kind(name, topic, named[name], reader)}
    subject = next(iter(named)) if len(named) == 1 and not kinds else None
    # One of several sections or rows is not what the whole is about.
    apart = len(headed) > 1 and subject and name_key(subject) in map(name_key, headed)
    if not subject or (
        apart and not mentions(passages[0].title, subject) and not _runs_through(subject, passages)
    ):
        subject = None
        named = {} if given else spelled(prompts.PRODUCTS, excerpt)
        named |= {name: Excerpt(quotes, by_id) for name, quotes in headed.items()}

    def belongs(name: str) -> bool:
        return reader.choose(*prompts.belongs(named[name].text(numbered=False), topic, name))[0] >= BELIEVED

    return PageSurvey(
        subject, [] if given else [name for name in named if name not in kinds and belongs(name)]
    )


def _is_kind(name: str, topic: str, excerpt: Excerpt, reader: Reader) -> bool:
    """The model is asked only about words of the topic, lest it take a product's own name for a kind."""
    if stems(name).isdisjoint(stems(topic)):
        return False
    quotes = [quote for quote in excerpt.quotes if mentions(quote.text, name)] or excerpt.quotes
    text = shorten(" ".join(quote.text for quote in quotes[:2]), _LONGEST_CONTEXT)
    return reader.choose(*prompts.name_or_kind(text, name))[1] >= BELIEVED


def _runs_through(name: str, passages: Sequence[Passage]) -> bool:
    return len(passages) > 2 and 2 * sum(mentions(passage.text, name) for passage in passages) > len(passages)


def _headed(passages: Sequence[Passage]) -> Iterator[tuple[str, list[Quote]]]:
    """What may be names by the layout: a heading that its text repeats or has fields, and a table's heads."""
    for passage in passages:
        mark = ITEM.match(passage.section)
        heading = passage.section[mark.end() if mark else 0 :].partition(":")[0]
        first = prose_of([passage])[:2]
        heads = {heading: first} if any(mentions(q.text, heading) or ": " in q.text for q in first) else {}
        for rows in tables(passage):
            (top, header), *body = rows.items()
            for line, cells in body if len(header) > 2 else ():
                quotes = [Quote(passage.id, top), Quote(passage.id, line)]
                heads = dict.fromkeys([cells[0], *header[1:]], quotes) | heads
        yield from (
            (name, quotes) for name, quotes in heads.items() if 0 < len(name.split()) <= _LONGEST_NAME
        )
