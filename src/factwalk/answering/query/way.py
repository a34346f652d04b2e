"""Decides from the model's queries whether the graph answers a question, and makes that answer."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from factwalk.answering.intent import shares
from factwalk.answering.mentions import Mention
from factwalk.answering.query import judgements
from factwalk.answering.query.attempts import Attempt, attempts, results
from factwalk.answering.query.binding import Bound, Lacking, Unsound
from factwalk.answering.query.votes import Reading, readings
from factwalk.answering.question import Question
from factwalk.answering.stock import unsure
from factwalk.answering.tables import alternative, settled_answer
from factwalk.events import Answer, Chosen, Event, Offered, Option, Remark
from factwalk.graphs.view import OverLimit, View, reading
from factwalk.models.base import Model

# The share of the queries that must give one result.
_AGREED = 0.8
# Below this belief in a reading, most answers on benchmarks/office/tuning were wrong.
_LEAST_BELIEF = 0.15


def by_query(
    question: Question,
    mentions: Sequence[Mention],
    view: View,
    model: Model,
    whether: bool = False,
) -> Generator[Event, None, Answer | str | None]:
    """The answer, grounded or unsure; or why there is none; or None if the model wrote no query that runs."""
    tried, period = attempts(question, mentions, view, model, whether)
    for attempt in {attempt.written: attempt for attempt in tried}.values():
        if not isinstance(attempt.outcome, Bound):
            yield Remark(f"Leaving out {attempt.written}: {attempt.outcome}")
    found = readings(results(tried))
    if found:
        yield Offered(1, tuple(_option(one, len(tried)) for one in found), final=True)
    if lacking := _lacking(tried, found):
        return str(lacking)
    if not found:
        return next((str(one.outcome) for one in tried if isinstance(one.outcome, Unsound | OverLimit)), None)
    best = found[0]
    if (agreement := best.votes / len(tried)) < _AGREED:
        yield Chosen(1, (), "The model's queries disagree.")
        return _unsure(question, found, agreement * _LEAST_BELIEF)
    asked = f"{question.text} ({period})" if period else question.text
    if (belief := _belief_in(asked, best, model)) < _LEAST_BELIEF:
        yield Chosen(1, (), "What the query looks up may not be what was asked.")
        return _unsure(question, found, agreement * belief)
    yield Chosen(1, (_option(best, len(tried)),), " ".join(best.bound.mends))
    answer = settled_answer(view, best.bound.result, question.text, best.bound.answer, best.bound.notes)
    return replace(answer, confidence=agreement * belief)


def _lacking(tried: Sequence[Attempt], found: Sequence[Reading]) -> Lacking | None:
    """A column that the model invents is a sign that the data lacks it."""
    signs = [attempt.outcome for attempt in tried if isinstance(attempt.outcome, Lacking)]
    return signs[0] if signs and len(signs) >= (found[0].votes if found else 0) else None


def _belief_in(question: str, best: Reading, model: Model) -> float:
    """Queries also agree on a nearby column, so the model reads back what was looked up."""
    choice = model.choose(*judgements.check_reading(question, reading(best.bound.result.statement)))
    return shares(choice, 2)[0]


def _option(one: Reading, queries: int) -> Option:
    result = one.bound.result
    return Option(reading(result.statement), len(result.rows), score=one.votes / queries)


def _unsure(question: Question, found: Sequence[Reading], confidence: float) -> Answer:
    return unsure(
        question.text, [alternative(one.bound.result, one.bound.answer) for one in found], confidence
    )
