"""Carries out a steering model's move on the graph. A move that cannot be made gets advice."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from sqlglot import exp

from factwalk.answering.paths.path import Path
from factwalk.answering.paths.starts import start_at, type_start
from factwalk.answering.query.binding import Binding, bind
from factwalk.answering.query.clues import find_clues
from factwalk.answering.steering.board import Board, QueryResult
from factwalk.answering.steering.prompts import Action, Move
from factwalk.graphs import plans
from factwalk.graphs.plans import Comparison, Condition, Follow, Measure, SetPlan
from factwalk.graphs.terms import Kind, Literal, Node
from factwalk.graphs.view import QueryError
from factwalk.text import search_key

_MOST_FOUND = 5
_TEST = re.compile(r"\s*(<=|>=|<|>|=)\s*(?:(\d{4}-\d\d(?:-\d\d)?)|(-?\d+(?:\.\d+)?))\s*")
_COMBINED: dict[Action, Callable[[SetPlan, SetPlan], SetPlan]] = {
    Action.BOTH: plans.Intersect,
    Action.EITHER: plans.Unite,
    Action.WITHOUT: plans.Subtract,
}


class Misstep(Exception):
    """The message tells the model what the move lacked."""


def make(move: Move, board: Board) -> Sequence[Path | QueryResult]:
    match move.action:
        case Action.QUERY:
            return [_query(move.text, board)]
        case Action.SEARCH:
            return _search(move.text, board)
        case Action.LOOK:
            return sets(move, board, 1)
        case Action.FOLLOW | Action.REPEAT:
            return [_follow(step, move, board) for step in _steps(move, board)]
        case Action.BOTH | Action.EITHER | Action.WITHOUT:
            one, other = sets(move, board, 2)[:2]
            plan = _COMBINED[move.action](one.plan, other.plan)
            return [one.then(plan, hops=max(one.hops, other.hops), **one.using(other))]
        case Action.COUNT | Action.ANY:
            figure = plans.Count if move.action is Action.COUNT else plans.Exists
            return [path.then(path.plan, figure=figure(path.plan)) for path in sets(move, board, 1)]
    return [_measured(step, move) for step in _steps(move, board)]


def sets(move: Move, board: Board, least: int) -> list[Path]:
    found = [
        path for name in move.results if isinstance(path := board.results.get(name), Path) and not path.figure
    ]
    if len(found) < least:
        raise Misstep(f"`{move.action}` takes {least} of the results that are sets, and no table or figure.")
    return found


def _steps(move: Move, board: Board) -> list[Path]:
    if not (found := [board.steps[name] for name in move.steps if name in board.steps]):
        raise Misstep(f"`{move.action}` takes a step. `look` lists those of a result.")
    return found


def _plain(step: Path) -> SetPlan:
    """The step itself, with its start left in where it comes back to it."""
    return step.plan.left if isinstance(step.plan, plans.Subtract) else step.plan


def _follow(step: Path, move: Move, board: Board) -> Path:
    if not isinstance(plan := _plain(step), Follow):
        return step
    if move.action is Action.REPEAT:
        return replace(step, plan=plans.Reach(plan.source, plan.relation, plan.direction))
    # A model may also name the result that the step leaves from.
    if targets := [path for path in sets(move, board, 0) if path.plan != plan.source]:
        return replace(step, plan=replace(plan, target=targets[0].plan), **step.using(targets[0]))
    return step


def _measured(step: Path, move: Move) -> Path:
    source, plan, measure = step.parent or step, _plain(step), _measure(step)
    if move.action in (Action.SUM, Action.AVERAGE):
        return source.then(
            source.plan, figure=plans.Total(source.plan, measure, move.action is Action.AVERAGE)
        )
    if move.action is not Action.KEEP:
        n = int(move.text) if move.text.strip().isdecimal() and len(move.text) < 6 else 1
        return source.then(plans.Top(source.plan, measure, move.action is Action.LARGEST, max(n, 1)))
    if not (test := _TEST.fullmatch(move.text)):
        raise Misstep("`keep` takes one of < <= = >= > and a number or an ISO date. For a name, use `both`.")
    condition = Condition(
        Comparison(test[1]), Literal(test[2], Kind.DATE) if test[2] else Literal(test[3], Kind.NUMBER)
    )
    if isinstance(plan, plans.Qualifier):
        return source.then(replace(plan.source, where=(*plan.source.where, (plan.key, condition))))
    return source.then(plans.Filter(source.plan, measure, (condition,)))


def _measure(step: Path) -> Measure:
    plan, end = _plain(step), step.members[0]
    if isinstance(plan, plans.Qualifier):
        return plans.EdgeValue(plan.key)
    assert isinstance(plan, Follow)
    is_figure = isinstance(end, Literal) and end.magnitude is not None
    return plans.Property(plan.relation) if is_figure else plans.Degree(plan.relation, plan.direction)


def _search(text: str, board: Board) -> list[Path]:
    survey, found = board.scene.survey, []
    for name in survey.types:
        if search_key(name) == search_key(text) and (start := type_start(name, survey)):
            found.append(start)
    matches = survey.graph.search(text, _MOST_FOUND) if text.strip() else []
    for term in dict.fromkeys(match.term for match in matches):
        mention = next((mention for mention in board.scene.mentions if term in mention.terms), None)
        found.append(
            replace(
                start_at((term,), "", board.scene),
                used=tuple((i, 1.0) for i in mention.span) if mention else (),
            )
        )
    if not found:
        raise Misstep("Nothing of that name was found.")
    return sorted(found, key=lambda path: not isinstance(path.members[0], Node))


def _query(sql: str, board: Board) -> QueryResult:
    """Binding mends what it can. What it only doubts runs as written, with the doubt as advice."""
    if not (view := board.scene.survey.view):
        raise Misstep("This graph has no tables.")
    binding = Binding(view, f"{board.seen()} {sql}", find_clues(view, board.scene.mentions), lambda *_: False)
    try:
        bound = bind(sql, binding)
        table = QueryResult(bound.result, bound.answer, (*bound.mends, *bound.notes), bound.notes)
    except QueryError as doubt:
        try:
            table = QueryResult(view.run(sql), advice=(str(doubt),))
        except QueryError as error:
            raise Misstep(str(error)) from error
    statement = table.rows.statement
    if not statement.columns or all(_is_typed(output.expression) for output in statement.outputs[:1]):
        raise Misstep("The first column must come from the tables, and not from the query's own text.")
    return table


def _is_typed(node: exp.Expr | None) -> bool:
    return node is not None and not node.find(exp.Column, exp.AggFunc, exp.Select)
