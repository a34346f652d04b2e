"""Takes a question through the model's queries, to their readings and how far the best can be trusted."""

from collections.abc import Generator, Sequence
from functools import cache, partial

from sqlglot import exp

from factwalk.answering.endings import Proposal
from factwalk.answering.intent import Intent
from factwalk.answering.mentions import Mention
from factwalk.answering.query.attempts import attempts, results
from factwalk.answering.query.binding import Bound, Lacking, Unsound
from factwalk.answering.query.trust import Trust, trust_in
from factwalk.answering.query.votes import readings
from factwalk.answering.question import Question
from factwalk.answering.tables import settled_answer, settled_reading
from factwalk.answering.weights import chance
from factwalk.events import Answer, Chosen, Event, Offered, Option, Remark
from factwalk.graphs.view import OverLimit, TableView
from factwalk.models.base import Model

# Set on the tuning sets.
_ENOUGH = 0.7


def by_query(
    question: Question,
    mentions: Sequence[Mention],
    view: TableView,
    model: Model,
    intent: Intent,
    expected: Sequence[str] = (),
) -> Generator[Event, None, Proposal | None]:
    """None if the model wrote no query that runs. `expected` are the values that a path gave."""
    tried, period = attempts(question, mentions, view, model, intent, expected)
    for attempt in {attempt.written: attempt for attempt in tried}.values():
        if not isinstance(attempt.outcome, Bound):
            yield Remark(f"Leaving out {attempt.written}: {attempt.outcome}")
    # A column that the model invents is a sign that the data lacks it.
    invented = [one.outcome for one in tried if isinstance(one.outcome, Lacking)]
    lacking = len(invented) / len(tried)
    if not (found := readings(results(tried))):
        faults = [*invented, *(one.outcome for one in tried if isinstance(one.outcome, Unsound | OverLimit))]
        return Proposal(faults[0].__str__, lacking=lacking) if faults else None

    @cache
    def trusted(bound: Bound) -> Trust:
        statement, agreement = bound.result.statement, found[0].votes / len(tried)
        return trust_in(statement, agreement, question.text, _used(bound, mentions), period, model)

    # Where the votes are level, the checks say which comes first.
    if found[1:] and len(invented) < found[0].votes == found[1].votes > 1 and not found[1].is_empty:
        found[:2] = sorted(found[:2], key=lambda one: -chance("query", trusted(one.bound).signals))
    best, offered = found[0].bound, [settled_reading(one.bound.result, one.bound.answer) for one in found]
    options = tuple(
        Option(shown.reading, len(shown.rows), score=one.votes / len(tried))
        for one, shown in zip(found, offered, strict=True)
    )
    yield Offered(1, options, final=True)
    if len(invented) >= found[0].votes:
        return Proposal(invented[0].__str__, offered.copy, lacking=lacking)
    trust, used = trusted(best), _used(best, mentions)
    need = f"“{trust.least_met}”" if trust.least_met else "what was asked"
    # However good the columns, a result that most queries do not give is only worth offering.
    is_sound = trust.signals["agreement"] > 0.5 and not (trust.is_disowned or _has_another_name(used))
    return Proposal(
        lambda: f"No column was found to give {need}.",
        offered.copy,
        min(chance("query", trust.signals), 1.0 if is_sound else _ENOUGH / 2),
        partial(_settled, best, options[0], view, question),
        enough=_ENOUGH,
        lacking=lacking,
        signals=trust.signals,
    )


def _used(bound: Bound, mentions: Sequence[Mention]) -> list[Mention]:
    values = {value.name for value in bound.result.statement.tree.find_all(exp.Literal)}
    return [mention for mention in mentions if not values.isdisjoint(map(str, mention.terms))]


def _has_another_name(used: Sequence[Mention]) -> bool:
    """As when the question says "Red Lion", and the graph has only a "White Lion"."""
    exact = {term for mention in used if not mention.rivals for term in mention.terms}
    return any(mention.rivals and exact.isdisjoint(mention.terms) for mention in used)


def _settled(
    best: Bound, option: Option, view: TableView, question: Question
) -> Generator[Event, None, Answer]:
    yield Chosen(1, (option,), " ".join(best.mends))
    return settled_answer(view, best.result, question.text, best.answer, best.notes)
