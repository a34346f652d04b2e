"""Decides from the model's queries whether the graph answers a question, and makes that answer."""

from collections.abc import Generator, Sequence
from dataclasses import replace

from sqlglot import exp

from factwalk.answering.language.tokens import tokenize
from factwalk.answering.linking import Mention
from factwalk.answering.query import judgements
from factwalk.answering.query.attempts import Attempt, attempts, results
from factwalk.answering.query.binding import Bound, Lacking, Unsound
from factwalk.answering.query.votes import Reading, readings
from factwalk.answering.question import Question
from factwalk.answering.tables import alternative, table_answer
from factwalk.events import Answer, Chosen, Event, Offered, Option, Remark
from factwalk.graphs.view import OverLimit, View, reading
from factwalk.models.base import Model

# The share of the queries that must give one result.
_AGREED, NEARLY_ALL = 0.6, 0.8
_MOST_ALTERNATIVES = 3
# Below this belief in a reading, most answers on benchmarks/office/tuning were wrong.
_LEAST_BELIEF = 0.15


def by_query(
    question: Question,
    mentions: Sequence[Mention],
    view: View,
    model: Model,
    whether: bool = False,
    agreed: float = _AGREED,
) -> Generator[Event, None, Answer | str | None]:
    """The answer, grounded or unsure; or why there is none; or None if the model wrote no query that runs."""
    tried = attempts(question, mentions, view, model, whether)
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
    if best.votes / len(tried) < agreed:
        yield Chosen(1, (), "The model's queries disagree.")
        return _unsure(question, found)
    if _is_beside_the_point(question, best, model):
        yield Chosen(1, (), "What the query looks up may not be what was asked.")
        return _unsure(question, found)
    yield Chosen(1, (_option(best, len(tried)),), " ".join(best.bound.mends))
    return _answer(question, view, best)


def _lacking(tried: Sequence[Attempt], found: Sequence[Reading]) -> Lacking | None:
    """A column that the model invents is a sign that the data lacks it."""
    signs = [attempt.outcome for attempt in tried if isinstance(attempt.outcome, Lacking)]
    return signs[0] if signs and len(signs) >= (found[0].votes if found else 0) else None


def _is_beside_the_point(question: Question, best: Reading, model: Model) -> bool:
    """Queries also agree on a nearby column, so the model reads back what was looked up."""
    asked = question.text
    if question.history:
        asked += f" (after: {question.history[-1].question})"
    choice = model.choose(*judgements.check_reading(asked, reading(best.bound.result.statement)))
    return choice.probabilities[0] < _LEAST_BELIEF if choice.probabilities else choice.index == 1


def _option(one: Reading, queries: int) -> Option:
    result = one.bound.result
    return Option(reading(result.statement), len(result.rows), score=one.votes / queries)


def _unsure(question: Question, found: Sequence[Reading]) -> Answer:
    return Answer(
        question.text,
        tokenize(question.text).language.phrases["unsure"],
        alternatives=[alternative(one.bound.result, one.bound.answer) for one in found[:_MOST_ALTERNATIVES]],
    )


def _answer(question: Question, view: View, best: Reading) -> Answer:
    bound, phrases = best.bound, tokenize(question.text).language.phrases
    result = bound.result
    answer = table_answer(view, result, question.text, bound.answer)
    answer = replace(answer, notes=list(dict.fromkeys([*answer.notes, *bound.notes])))
    if best.is_empty:
        return replace(answer, answer=phrases["none"], values=[], grounded=False)
    outputs = result.statement.outputs
    if answer.grounded and len(outputs) == len(result.rows) == 1 and _is_test(outputs[0].expression):
        verdict = "yes" if result.rows[0][0] else "no"
        return replace(answer, answer=phrases[verdict], values=[verdict], rows=[[verdict]])
    return replace(answer, values=_whole_names(bound) or answer.values) if answer.grounded else answer


def _whole_names(bound: Bound) -> list[str]:
    """Where the answer is a row that a first and a last name make up, the two together."""
    columns = [output.column for output in bound.result.statement.outputs]
    first = columns[bound.answer or 0]
    parts = first.table.naming if first and first in first.table.naming else ()
    if len(parts) < 2 or not set(parts) <= set(columns):
        return []
    names = (
        " ".join(filter(None, (row[columns.index(part)] for part in parts))) for row in bound.result.texts
    )
    return list(dict.fromkeys(filter(None, names)))


def _is_test(node: exp.Expr | None) -> bool:
    return isinstance(node and node.unnest(), exp.Predicate | exp.Connector | exp.Not)
