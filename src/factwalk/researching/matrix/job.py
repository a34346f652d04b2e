"""Builds a matrix, or reads one from its run."""

import os
from collections.abc import Iterator, Sequence
from functools import partial

from factwalk.models.base import Model
from factwalk.researching.matrix import board
from factwalk.researching.matrix.claims import claims_from
from factwalk.researching.matrix.result import Matrix, matrix_of
from factwalk.researching.matrix.search import Look, PageSearch, Select
from factwalk.researching.matrix.work import ReadPage, Reread, Tabulate
from factwalk.researching.names import name_key
from factwalk.researching.pace import Ahead, Course, noted
from factwalk.researching.runs import (
    OnEvent,
    ResearchJob,
    RunOptions,
    checked_topic,
    open_job_run,
    refuse_empty_failure,
    run_job,
)
from factwalk.sources import Source
from factwalk.tasks import Nodes, UnitDone, View

KIND = "matrix"

_USUAL_FEATURES = 12


def build_matrix(
    topic: str,
    source: Source,
    model: Model,
    options: RunOptions | None = None,
    *,
    solutions: Sequence[str] = (),
    features: Sequence[str] = (),
    on_event: OnEvent | None = None,
) -> Matrix:
    """Solutions against features, each discovered unless given. The same call again resumes."""
    request = board.MatrixRequest(
        checked_topic(topic), checked_names(solutions, "solution"), checked_names(features, "feature")
    )
    tasks = [
        PageSearch(request.topic, source),
        Look(request),
        Select(request),
        ReadPage(request),
        Reread(request.topic),
        Tabulate(),
    ]
    identity = {"solutions": list(request.solutions), "features": list(request.features)}
    course = Course(partial(_ahead, request), _results)
    job = ResearchJob(KIND, request.topic, tasks, board.start(request), course, identity)
    status = run_job(job, source, model, options or RunOptions(), on_event)
    matrix = read_matrix(status.path)
    if all(cell.value is None for cell in matrix.cells):
        refuse_empty_failure(status)
    return matrix


def read_matrix(run: str | os.PathLike[str]) -> Matrix:
    """The matrix of a run as it stands. Any thread or process may call this while the run goes on."""
    with open_job_run(run, KIND) as graph:
        return matrix_of(graph)


def checked_names(names: Sequence[str], what: str) -> tuple[str, ...]:
    """Each name once, in the spelling given first."""
    distinct: dict[str, str] = {}
    for name in [names] if isinstance(names, str) else names:
        name = checked_topic(name, what)
        distinct.setdefault(name_key(name), name)
    return tuple(distinct.values())


def _ahead(request: board.MatrixRequest, graph: View) -> list[Ahead]:
    """Until the rows and columns are settled, they are guessed from the pages surveyed so far."""
    pages, chosen = list(graph.find(Nodes(board.PAGE))), board.selection(graph)
    surveys = [page["_about"] for page in pages if "_about" in page]
    unsurveyed = sum("_about" not in page and page.name not in chosen.get("pages", ()) for page in pages)
    named = {name_key(name) for survey in surveys for name in survey["solutions"]}
    guessed = len(request.solutions) or len(named) * len(pages) / (len(surveys) or 1)
    rows = len(chosen["solutions"]) if chosen else guessed
    readings = graph.count(Nodes(board.READING).lacking("_claims")) if chosen else rows
    cells: float = graph.count(Nodes(board.GAP).having("_cell").lacking("_claims"))
    if "_table" not in board.board(graph):
        cells = rows * (len(request.features) or _USUAL_FEATURES)
    return [
        Ahead(Look.name, unsurveyed),
        Ahead(ReadPage.name, readings, 0 if request.features else 3),
        Ahead(Reread.name, cells),
    ]


def _results(done: UnitDone) -> Iterator[str]:
    for claim in claims_from(noted(done, "_claims") or ()):
        if not claim.hint:
            yield f"{claim.solution}, {claim.label}: {claim.value}"
