"""A short answer from passages: the model names it, code finds its sentence, and the two are checked."""

from collections.abc import Sequence

from factwalk.researching.reader import BELIEVED, Excerpt, Quote, Reader, Record, prose_of, shortlist
from factwalk.researching.reader.reader import holders
from factwalk.researching.tree import prompts
from factwalk.researching.tree.records import GUESSED, SUPPORTED, Finding, InquiryCase
from factwalk.text import words
from factwalk.text.sentences import sentence_spans

CLOSED = (["yes"], ["no"])

_QUOTES_TRIED = 2
_LONGEST_GUESS = 6  # words
_PASSAGES_OPENED = 2


def excerpt_for(case: InquiryCase, reader: Reader, share: float, leading: Sequence[Quote] = ()) -> Excerpt:
    """The `leading` sentences, and then the best of the question's own passages, within that share."""
    question, own = case.inquiry.text, case.own_passages
    ranked = list(shortlist(question, prose_of(own), case.passages, reader.judge))
    # A passage's first sentence says what it is about, and the encoders often pass it over.
    first = [quote for passage in own[:_PASSAGES_OPENED] for quote in prose_of([passage])[:1]]
    order = [*leading, *ranked[:2], *_proposed(case, reader), *first, *ranked]
    return Excerpt.within(reader.room(share), order, case.passages)


def named(question: str, excerpt: Excerpt, reader: Reader, *, reasoned: bool) -> Record | None:
    """Reasoning takes longer, and pays where a question has several steps."""
    request = f"Question: {question}"
    records = reader.records(prompts.REASONED if reasoned else prompts.ANSWER, excerpt, request)
    # While it reasons, a model is apt to reword the answer.
    if reasoned and records and not _is_in(records[0], excerpt):
        copied = reader.records(prompts.ANSWER, excerpt, request)
        records = [one for one in copied if _is_in(one, excerpt)] or records
    # A model that finds nothing may say so in a sentence of its own.
    short = (one for one in records if len(one.fields[0].split()) <= _LONGEST_GUESS or _is_in(one, excerpt))
    return next((Record((one.fields[0].rstrip("."),), one.quote) for one in short), None)


def _is_in(record: Record, excerpt: Excerpt) -> bool:
    return words(record.fields[0]) in CLOSED or bool(holders(record.fields[0], record, excerpt))


def checked(
    question: str, record: Record, excerpt: Excerpt, reader: Reader, given: Sequence[Quote] = ()
) -> Finding:
    """The record's value with the sentence that states it, or else as a guess. `given` are known to hold."""
    value = record.fields[0]
    if words(value) in CLOSED:
        found = dict.fromkeys(filter(None, [record.quote, *excerpt.quotes[:1]]), value.lower())
    else:
        found = holders(value, record, excerpt)
    for quote, spelled in list(found.items())[:_QUOTES_TRIED]:
        quotes = tuple(dict.fromkeys([*given, quote]))
        if (belief := reader.support(question, spelled, excerpt, quotes)) >= BELIEVED:
            return Finding((spelled,), SUPPORTED + belief, quotes)
    return Finding((next(iter(found.values()), value),), GUESSED, tuple(found)[:1])


def findings_in(case: InquiryCase, reader: Reader, share: float = 0.6) -> list[Finding]:
    """The answer that the question's own passages give, and for the root another document's that differs."""
    question, excerpt = case.inquiry.text, excerpt_for(case, reader, share, case.given)
    record = named(question, excerpt, reader, reasoned=not case.inquiry.depth)
    best = record and checked(question, record, excerpt, reader)
    if case.inquiry.depth and not (best and best.quotes):
        wider = excerpt_for(case, reader, 2 * share, case.given)
        record = named(question, wider, reader, reasoned=True)
        best = checked(question, record, wider, reader) if record else best
    if not best:
        return []
    if not best.grounded or case.inquiry.depth or words(best.value) in CLOSED:
        return [best]
    cited = case.passages[best.quotes[0].passage]
    for quote in excerpt.quotes:
        passage = case.passages[quote.passage]
        if (passage.source, passage.title) != (cited.source, cited.title):
            for span in reader.judge.spans(question, quote.text)[:1]:
                value = quote.text[span.start : span.end]
                if span.score > 0 and not alike(value, best.value):
                    rival = checked(
                        question, Record((value,), quote), Excerpt([quote], case.passages), reader
                    )
                    return [best, rival] if rival.grounded else [best]
    return [best]


def alike(one: str, other: str) -> bool:
    """Whether two answers can be the same: one has all the words of the other."""
    first, second = set(words(one)), set(words(other))
    return bool(first and second) and (first <= second or second <= first)


def _proposed(case: InquiryCase, reader: Reader) -> list[Quote]:
    """The sentences in which the span reader sees an answer, likeliest first."""
    scores: dict[Quote, float] = {}
    for passage in case.own_passages:
        lead = f"{passage.title}: "
        for span in reader.judge.spans(case.inquiry.text, lead + passage.text)[:1]:
            for start, end in sentence_spans(passage.text):
                if span.start - len(lead) < end:
                    scores[Quote(passage.id, passage.text[start:end])] = span.score
                    break
    return sorted(scores, key=lambda quote: -scores[quote])[:2]
