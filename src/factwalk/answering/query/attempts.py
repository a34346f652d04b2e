"""Has the model write several queries for a question, and binds each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache

from factwalk.answering.choices import chosen
from factwalk.answering.intent import Intent
from factwalk.answering.mentions import Mention
from factwalk.answering.periods import Period
from factwalk.answering.query import judgements, prompts
from factwalk.answering.query.binding import Binding, Bound, Lacking, Unsound, bind
from factwalk.answering.query.clues import Clue, clue_lines, find_clues
from factwalk.answering.query.outline import by_names
from factwalk.answering.query.shortlist import likeness, shortlist
from factwalk.answering.query.votes import readings
from factwalk.answering.question import Question
from factwalk.answering.tables import settled_reading
from factwalk.errors import InvalidReply
from factwalk.graphs.terms import Kind
from factwalk.graphs.view import QueryError, Table, TableView
from factwalk.models.base import Model

# The model's best guess and two drawn ones. Unless they agree, more are drawn.
_FIRST, _MORE = (0.0, 1.0, 1.0), (1.0, 1.0)
_MOST_TOKENS = 160
_TURNS_SHOWN = 2


@dataclass(frozen=True)
class Attempt:
    """A query as the model wrote it, with its result or with why it has none."""

    written: str
    outcome: Bound | QueryError


def attempts(
    question: Question,
    mentions: Sequence[Mention],
    view: TableView,
    model: Model,
    intent: Intent,
    expected: Sequence[str] = (),
) -> tuple[list[Attempt], Period | None]:
    """With the days that the question speaks of. No more are drawn once one gives the `expected` values."""
    history = question.history[-_TURNS_SHOWN:]
    clues = _likeliest_first(find_clues(view, mentions), question.text, model)
    about = " ".join([*(earlier.restated or earlier.question for earlier in history), question.text])
    shown = by_names(shortlist(view.schema, about, clues, model))
    dated = any(column.kind is Kind.DATE for columns in shown.values() for column in columns)
    period = intent.period if dated else None
    found = [*clue_lines(view, clues, shown), *([str(period)] if period else [])]
    prompt = prompts.write_query(
        view, shown, question.text, found, history, question.today if dated else None
    )
    if intent.is_closed:
        prompt = replace(prompt, reply_start=prompts.TEST_START)
    said = " ".join(
        [about, str(period or ""), *(earlier.query or " ".join(earlier.values[:10]) for earlier in history)]
    )

    @cache
    def counts_once(summed: Table, finer: Table) -> bool:
        if not (reply := chosen(model, *judgements.once_or_each(question.text, summed, finer))):
            raise Unsound(f"It is not clear how often a row of {summed} counts.")
        return reply == "once"

    @cache
    def attempt(written: str) -> Attempt:
        try:
            return Attempt(written, bind(written, Binding(view, said, clues, counts_once)))
        except QueryError as error:
            return Attempt(written, error)

    def sampled(temperatures: Sequence[float], seed: int) -> list[Attempt]:
        try:
            replies = model.sample(replace(prompt, seed=seed), temperatures, _MOST_TOKENS)
        except InvalidReply as error:
            return [Attempt("", QueryError(str(error)))]
        too_long = QueryError("The query is too long.")
        return [
            Attempt(r.text, too_long) if r.cut else attempt(prompts.query_in(r.text, prompt.reply_start))
            for r in replies
        ]

    if not model.profile.samples:
        return sampled(_FIRST[:1], 0), period
    tried = sampled(_FIRST, 0)
    if all(isinstance(one.outcome, Lacking) for one in tried):
        return tried, period
    agreed = readings(results(tried))
    given = (set(settled_reading(one.bound.result, one.bound.answer).values) for one in agreed)
    is_settled = (agreed and agreed[0].votes == len(tried)) or (expected and set(expected) in given)
    more = [] if is_settled else sampled(_MORE, len(tried))
    return tried + more, period


def _likeliest_first(clues: list[Clue], question: str, model: Model) -> list[Clue]:
    """A name may stand in many columns. Its own row comes first, then those that the question speaks of."""
    if not clues:
        return clues
    scores = dict(zip(clues, likeness(question, [clue.column for clue in clues], model), strict=True))
    return sorted(clues, key=lambda clue: (clue.column not in clue.column.table.naming, -scores[clue]))


def results(tried: Sequence[Attempt]) -> list[Bound]:
    return [attempt.outcome for attempt in tried if isinstance(attempt.outcome, Bound)]
