"""Reads a solution's pages: for the features that they name, and for the value of one cell."""

import re
from collections.abc import Iterator, Mapping, Sequence

from factwalk.researching.likeness import likeness
from factwalk.researching.matrix import prompts
from factwalk.researching.matrix.claims import NO, YES, FeatureClaim
from factwalk.researching.matrix.columns import FeatureColumn, asked_of
from factwalk.researching.matrix.fields import fields_in
from factwalk.researching.matrix.selection import Solutions
from factwalk.researching.reader import BELIEVED, Excerpt, Quote, Reader, Record, shortlist
from factwalk.researching.reader.judge import language_of, terms
from factwalk.researching.reader.reader import holders
from factwalk.sources import Passage
from factwalk.text import search_key
from factwalk.text.quantities import quantities
from factwalk.text.tokens import tokenize

_LONGEST_VALUE = 16  # words
# Beyond this many words, what follows a label is a sentence, and is read as one.
_LONGEST_FIELD = 6
_FEATURES_A_PAGE = 10
_SENTENCES_SHOWN, _OF_A_SECTION = 10, 2
_SAME_NAME = 0.6
_BETWEEN_ITEMS = re.compile(r"[,;] ")


def stated(
    page: str, passages: Sequence[Passage], subject: str | None, names: Solutions, reader: Reader
) -> Iterator[FeatureClaim]:
    """The claims of tables and labelled fields. The model only tells a header from a first row."""
    for passage in passages:
        owner = names.owner(passage, subject)
        for label, value, line, solution, below in fields_in(passage, names.named):
            if below and not any(map(str.isdigit, value)) and _is_header(line, below, reader):
                continue
            if (solution := solution or owner) and "://" not in value:
                plain = len(value.split()) <= _LONGEST_FIELD and set(names.mentioned(value)) <= {solution}
                yield FeatureClaim(solution, label, value * plain, line, passage.id, page, hint=not plain)


def _is_header(line: str, below: str, reader: Reader) -> bool:
    return reader.choose(*prompts.first_row(line, below))[0] >= BELIEVED


def hints(
    page: str,
    solution: str,
    topic: str,
    quotes: Sequence[Quote],
    passages: Mapping[str, Passage],
    reader: Reader,
) -> Iterator[FeatureClaim]:
    """The features that the most promising of these sentences name."""
    ranked = shortlist(f"What features do {topic} such as {solution} have?", quotes, passages, reader.judge)
    order = dict.fromkeys(quote.passage for quote in ranked)
    best = [quote for id in order for quote in quotes if quote.passage == id]
    excerpt = Excerpt.within(reader.room(1.3), best, passages)
    for record in reader.records(prompts.FEATURES, excerpt, f"Product: {solution}", _FEATURES_A_PAGE):
        (label, value), quote = record.fields, record.quote or excerpt.quotes[0]
        yield FeatureClaim(solution, label.lower(), value, quote.text, quote.passage, page, hint=True)


def cell(
    page: str,
    solution: str,
    column: FeatureColumn,
    quotes: Sequence[Quote],
    passages: Mapping[str, Passage],
    reader: Reader,
) -> list[FeatureClaim]:
    """A claim for each sentence that the cell's value rests on. A yes or no is asked apart from a value."""
    question = asked_of(column.question, solution)
    # The name is in every title and many sentences, and would drown the feature.
    query = f"{column.name}: {asked_of(column.question, 'it')}"
    # A sentence may give the value in none of the question's words, so two shortlists take turns.
    lists = (shortlist(one, quotes, passages, reader.judge) for one in filter(None, (query, column.cues)))
    in_turns = (quote for turn in zip(*lists, strict=True) for quote in turn)
    ranked = list(dict.fromkeys([*_under_its_heading(column, quotes, passages, reader), *in_turns]))
    room = reader.room(0.85)
    excerpt = Excerpt.within(room, ranked[: max(_SENTENCES_SHOWN, int(room // 100))], passages)
    for record in reader.records(
        prompts.WHETHER if column.closed else prompts.VALUE, excerpt, f"Question: {question}"
    ):
        for value, found in _located(record, excerpt, question, column.closed):
            if reader.support(question, value, excerpt, found) >= BELIEVED:
                return [
                    FeatureClaim(solution, column.name, value, one.text, one.passage, page) for one in found
                ]
    return []


def _under_its_heading(
    column: FeatureColumn, quotes: Sequence[Quote], passages: Mapping[str, Passage], reader: Reader
) -> list[Quote]:
    """The first sentences of a section that is called after the feature. They need not name it again."""
    sections: dict[str, list[Quote]] = {}
    for quote in quotes:
        if heading := passages[quote.passage].section:
            sections.setdefault(heading.lower(), []).append(quote)
    if not sections:
        return []
    [scores] = likeness(reader.model.embedder, [column.name.lower()], [*sections])
    return [*sections.values()][scores.argmax()][:_OF_A_SECTION] if scores.max() >= _SAME_NAME else []


def _located(record: Record, excerpt: Excerpt, question: str, closed: bool) -> list[tuple[str, list[Quote]]]:
    """The value as the text spells it, with the sentences that may give it."""
    value = record.fields[0].rstrip(".")
    if (search_key(value) in (YES, NO)) != closed or len(value.split()) > _LONGEST_VALUE:
        return []
    if closed:
        return [(search_key(value), [record.quote])] if record.quote else []

    def in_text(part: str) -> list[tuple[Quote, str]]:
        found = holders(part, record, excerpt, titles=False)
        return [(quote, _with_its_unit(spelled, quote)) for quote, spelled in found.items()]

    if whole := in_text(value):
        return [(spelled, [quote]) for quote, spelled in whole[:2]]
    # The items of a list may stand on several lines, and the model may wrap them in a sentence of its own.
    language, items = language_of(question), list[tuple[Quote, str]]()
    for left in map(str.split, _BETWEEN_ITEMS.split(value)):
        while left:
            length = next((n for n in range(len(left), 0, -1) if in_text(" ".join(left[:n]))), 0)
            run, left = left[:length], left[length or 1 :]
            telling = [at for at, word in enumerate(run) if terms(word, language)]
            if terms(" ".join(run), language) - terms(question, language):
                items += in_text(" ".join(run[telling[0] : telling[-1] + 1]))[:1]
    return [(", ".join(dict.fromkeys(spelled for _, spelled in items)), [*dict(items)])] if items else []


def _with_its_unit(value: str, quote: Quote) -> str:
    """Of a model's "two years", the text's "two-year" has only the first word."""
    sentence = tokenize(value)
    is_figure = any(len(one.span) == len(sentence.tokens) for one in quantities(sentence, frozenset()))
    joined = re.search(rf"(?<![\w-]){re.escape(value)}-[^\W\d]+", quote.text)
    return joined[0] if is_figure and joined else value
