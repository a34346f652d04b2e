"""The steering loop: the model moves until it names the answer, is unsure, or declines."""

from collections.abc import Generator, Sequence
from functools import reduce

from factwalk.answering.connections import connection
from factwalk.answering.fact_text import name_of
from factwalk.answering.overviews import overview
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.search import explore
from factwalk.answering.plan_answers import plan_alternative, plan_answer
from factwalk.answering.query.clues import clue_lines, find_clues
from factwalk.answering.query.outline import outline
from factwalk.answering.query.shortlist import shortlist
from factwalk.answering.replies import framed
from factwalk.answering.small_talk import small_talk
from factwalk.answering.steering import prompts
from factwalk.answering.steering.board import Board, QueryResult
from factwalk.answering.steering.moves import Misstep, make, sets
from factwalk.answering.steering.prompts import Action, Move
from factwalk.answering.stock import unsure
from factwalk.answering.tables import alternative, settled_answer
from factwalk.errors import InvalidReply
from factwalk.events import Answer, Chosen, Event, Offered, Remark
from factwalk.graphs.plans import Unite
from factwalk.models.base import Prompt

_MOVE_TOKENS = 800
_MOST_STARTS = 6
_SHORTLIST_DEPTH = 2
_TELLING = (Action.CHAT, Action.DESCRIBE, Action.CONNECT)


def by_steering(beam: Beam) -> Generator[Event, None, Answer | str | None]:
    """The answer, grounded or unsure; or why there is none; or None if this model cannot steer here."""
    board, question = Board(beam.scene), beam.scene.question
    starts = board.add(beam.starts[:_MOST_STARTS])
    if not beam.scene.survey.is_all_tables:
        paths = yield from explore(beam, min(question.depth, _SHORTLIST_DEPTH))
        board.add(beam.best(paths, 2 * question.width))
    board.open(starts[: question.width])
    model, (system, found) = beam.scene.model, _system(board)
    actions = [action for action in Action if action is not Action.QUERY or system != prompts.TASK]
    log: list[str] = []
    failed: set[str] = set()
    budget = 2 * question.depth + 3
    for turn in range(1, budget + 1):
        lines = [f"Today: {question.today:%A, %Y-%m-%d}", f"Question: {name_of(question.text, 2000)}", *found]
        user = "\n".join([*lines, "", board.text(), "", *log, f"Moves left: {budget - turn + 1}"])
        if model.count_tokens(system + user) + _MOVE_TOKENS // 2 > model.context_size:
            return None
        allowed = actions if turn < budget else prompts.ENDINGS
        schema = prompts.move_schema(allowed, list(board.results), list(board.steps), question.width)
        try:
            reply = model.fill(Prompt(user, system), schema, _MOVE_TOKENS)
        except InvalidReply:  # which has been counted as an instruction error
            return None
        move = Move(**reply | {"action": Action(reply["action"])})
        try:
            if move.action in (*prompts.ENDINGS, *_TELLING):
                return (yield from _ended(move, board, turn))
            offered = tuple(step.option() for step in board.steps.values())
            made = board.add(make(move, board))
        except Misstep as misstep:
            if _told(move) + str(move.steps) in failed:  # It takes no advice.
                return None
            failed.add(_told(move) + str(move.steps))
            log.append(f"Move {turn}, {_told(move)}, failed: {name_of(str(misstep), 400)}")
            yield Remark(f"{move.reason} {misstep}")
            continue
        if move.steps:
            yield Offered(turn, offered)
        yield Chosen(turn, tuple(map(board.option, made)), move.reason)
        board.open(made, move.text if move.action is Action.LOOK else "")
        log.append(
            f"Move {turn}, {_told(move)}, gave {', '.join(made)}. Its reason: {name_of(move.reason, 300)}"
        )
    return "The model found no answer within its moves."


def _system(board: Board) -> tuple[str, list[str]]:
    """The fixed part of each prompt, and where in the tables the question's names stand."""
    scene = board.scene
    if not (view := scene.survey.view):
        return prompts.TASK, []
    clues = find_clues(view, scene.mentions)
    shown = shortlist(view.schema, scene.question.text, clues, scene.model)
    found = [f"Found: {line}" for line in clue_lines(view, clues, shown)]
    system = f"{prompts.TASK}\n{prompts.QUERIES}{outline(view, shown)}"
    # On a graph, the results need the room more than the tables do.
    fits = 2 * scene.model.count_tokens(system) < scene.model.context_size
    return (system, found) if fits or scene.survey.is_all_tables else (prompts.TASK, [])


def _told(move: Move) -> str:
    return " ".join([move.action, *move.results, *([name_of(move.text, 1500)] if move.text else [])])


def _ended(move: Move, board: Board, turn: int) -> Generator[Event, None, Answer | str]:
    scene = board.scene
    question, survey, model = scene.question, scene.survey, scene.model
    chosen = {name: board.results[name] for name in move.results if name in board.results}
    if move.action is Action.CHAT:
        return small_talk(question, survey, model)
    if move.action is Action.DECLINE:
        yield Chosen(turn, (), move.reason)
        return f"The graph lacks this: {name_of(move.text or move.reason, 200).rstrip('.')}."
    if not chosen:
        raise Misstep(f"`{move.action}` takes a result.")
    if move.action is Action.DESCRIBE:
        about = sets(move, board, 1)[0]
        if len(members := survey.result(about.plan).terms) != 1:
            raise Misstep("`describe` takes a result of just one node.")
        return (yield from overview(question, members[0], about, survey, model))
    if move.action is Action.CONNECT:
        first, second = sets(move, board, 2)[:2]
        return (
            yield from connection(question, first, second, survey, model)
        ) or "No chain of facts joins them."
    if move.action is Action.UNSURE:
        yield Chosen(turn, (), move.reason)
        readings = [
            plan_alternative(one.program, survey.graph)
            if isinstance(one, Path)
            else alternative(one.rows, one.answer)
            for one in chosen.values()
        ]
        return unsure(question.text, readings)
    # A middling model also names the results on the way to its answer.
    passed = {earlier for one in chosen.values() if isinstance(one, Path) for earlier in one.earlier()}
    ends = {
        k: one
        for k, one in chosen.items()
        if isinstance(one, QueryResult) or not (one in passed or _is_bare(one))
    }
    if not ends:
        raise Misstep("That result is only a name, with no fact behind it.")
    answer = _answer([*ends.values()], move._replace(results=[*ends]), board)
    yield Offered(turn, tuple(map(board.option, board.results)), final=True)
    yield Chosen(turn, tuple(map(board.option, ends)), move.reason)
    return framed(answer, model)


def _is_bare(path: Path) -> bool:
    return bool(path.origin) and not path.parent


def _answer(chosen: Sequence[Path | QueryResult], move: Move, board: Board) -> Answer:
    question, survey, first = board.scene.question.text, board.scene.survey, chosen[0]
    if isinstance(first, QueryResult) and survey.view and not chosen[1:]:
        return settled_answer(survey.view, first.rows, question, first.answer, first.notes)
    if chosen[1:]:
        parts = sets(move, board, len(chosen))
        first = reduce(lambda one, other: one.then(Unite(one.plan, other.plan), **one.using(other)), parts)
    assert isinstance(first, Path)
    return plan_answer(question, first.program, survey.graph, first.premises, first.notes)
