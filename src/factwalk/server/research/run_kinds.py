"""The three kinds of research behind one face."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from factwalk.models.base import Model
from factwalk.researching import tree
from factwalk.researching.concept_map import build_map, map_report, read_map
from factwalk.researching.matrix import build_matrix, matrix_report, read_matrix
from factwalk.researching.runs import RunOptions
from factwalk.server.failures import Json
from factwalk.server.served.places import without_paths
from factwalk.sources import Source
from factwalk.tasks import Budget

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
    if kind == "tree":
        tree.investigate(question, source, model, options, budget=budget)
    else:
        build: Callable[..., object] = build_matrix if kind == "matrix" else build_map
        limited = replace(options, budget=Budget(units=budget)) if budget else options
        build(question, source, model, limited)


def view(kind: str, path: Path) -> Json:
    if kind == "tree":
        found = tree.view(path)
    else:
        found = (read_matrix(path) if kind == "matrix" else read_map(path)).to_json()
    return dict(without_paths(found))


def report(kind: str, path: Path, format: str) -> bytes:
    if kind == "matrix":
        return matrix_report(read_matrix(path), format)
    return tree.report(path, format) if kind == "tree" else map_report(read_map(path), format)
