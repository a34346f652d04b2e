"""Builds a matrix, or reads one from its run."""

import os
from collections.abc import Sequence
from pathlib import Path

from factwalk.models.base import Model
from factwalk.researching.matrix import board
from factwalk.researching.matrix.result import Matrix, matrix_of
from factwalk.researching.matrix.search import Look, Search, Select
from factwalk.researching.matrix.work import Read, Reread, Tabulate
from factwalk.researching.names import name_key
from factwalk.researching.outcome import OnEvent, refuse_empty_failure, require_kind, run_to_end
from factwalk.researching.reader.judge import judge_for
from factwalk.researching.runs import RunOptions, checked_topic, orchestrate
from factwalk.sources import Source
from factwalk.tasks import open_run

KIND = "matrix"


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
    request = board.Request(
        checked_topic(topic), checked_names(solutions, "solution"), checked_names(features, "feature")
    )
    tasks = [
        Search(request.topic, source),
        Look(request),
        Select(request),
        Read(request),
        Reread(request.topic),
        Tabulate(),
    ]
    identity = {"solutions": list(request.solutions), "features": list(request.features)}
    orchestrator = orchestrate(
        KIND,
        request.topic,
        tasks,
        source,
        model,
        options or RunOptions(),
        start=board.start(request),
        identity=identity,
    )
    judge_for(model, request.topic, (options or RunOptions()).progress)
    run_to_end(orchestrator, on_event)
    with open_run(orchestrator.path) as graph:
        matrix = matrix_of(graph)
        if all(cell.value is None for cell in matrix.cells):
            refuse_empty_failure(graph)
    return matrix


def read_matrix(run: str | os.PathLike[str]) -> Matrix:
    """The matrix of a run as it stands. Any thread or process may call this while the run goes on."""
    with open_run(Path(run)) as graph:
        require_kind(graph, KIND, Path(run))
        return matrix_of(graph)


def checked_names(names: Sequence[str], what: str) -> tuple[str, ...]:
    """Each name once, in the spelling given first."""
    distinct: dict[str, str] = {}
    for name in [names] if isinstance(names, str) else names:
        name = checked_topic(name, what)
        distinct.setdefault(name_key(name), name)
    return tuple(distinct.values())
