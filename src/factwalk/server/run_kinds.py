"""The three kinds of research behind one face. They are imported on first use, so a server starts sooner."""

from dataclasses import replace
from pathlib import Path

from factwalk.errors import InputError
from factwalk.models.base import Model
from factwalk.progress import Progress
from factwalk.researching.runs import RunOptions
from factwalk.server.failures import Json
from factwalk.sources import Source
from factwalk.tasks import Budget, Progressed, RunEvent

# By the name that a run's store gives its kind.
KINDS = {"research": "tree", "matrix": "matrix", "map": "map"}

MEDIA_TYPES = {
    "md": "text/markdown",
    "html": "text/html",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def work(
    kind: str, question: str, source: Source, model: Model, options: RunOptions, budget: int | None
) -> None:
    """A tree's budget counts questions, and the others' units of work."""

    def count_units(event: RunEvent) -> None:
        if isinstance(event, Progressed):
            options.progress(Progress("Reading", event.status.done, budget, "units"))

    limited = replace(options, budget=Budget(units=budget)) if budget else options
    if kind == "tree":
        _part("tree:investigate")(question, source, model, options, budget=budget)
    else:
        build = _part("matrix:build_matrix" if kind == "matrix" else "concept_map:build_map")
        build(question, source, model, limited, on_event=count_units)


def view(kind: str, path: Path) -> Json:
    found = _part("tree:view")(path) if kind == "tree" else _read(kind, path).to_json()
    return {key: value for key, value in found.items() if key != "run"}


def report(kind: str, path: Path, format: str) -> bytes:
    if kind != "matrix" and format not in ("md", "html"):
        raise InputError(f"Only a matrix has a report in {format}. Ask for md or html.")
    if kind == "tree":
        return _part("tree:report")(path, format)
    return _part("matrix:matrix_report" if kind == "matrix" else "concept_map:map_report")(
        _read(kind, path), format
    )


def _read(kind, path):
    return _part("matrix:read_matrix" if kind == "matrix" else "concept_map:read_map")(path)


def _part(name):
    # TODO: plain imports once all three exist
    from pkgutil import resolve_name

    return resolve_name("factwalk.researching." + name)
