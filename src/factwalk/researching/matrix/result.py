"""A matrix as its user sees it, read from the run."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from factwalk.events import Citation
from factwalk.researching.citations import Citer
from factwalk.researching.matrix import board
from factwalk.researching.matrix.table import MOST_FEATURES
from factwalk.researching.outcome import RunOutcome, outcome_of
from factwalk.tasks import Nodes, View


@dataclass(frozen=True)
class CellValue:
    """A value, and where it is given."""

    value: str
    citations: list[Citation]


@dataclass(frozen=True)
class Cell:
    """`value` is in the source's own words, or "yes" or "no". It is None where no passage gives one."""

    solution: str
    feature: str
    value: str | None = None
    citations: list[Citation] = field(default_factory=list)
    # What sources that disagree give instead.
    others: list[CellValue] = field(default_factory=list)

    @property
    def findings(self) -> list[CellValue]:
        return [CellValue(self.value, self.citations), *self.others] if self.value else []


@dataclass(frozen=True)
class Matrix:
    """`cells` holds every pair, row by row. `aliases` has other spellings of "solutions" and "features"."""

    topic: str
    solutions: list[str]
    features: list[str]
    cells: list[Cell]
    aliases: Mapping[str, Mapping[str, list[str]]]
    outcome: RunOutcome

    def row(self, solution: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.solution == solution]

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": "matrix",
            "topic": self.topic,
            "solutions": self.solutions,
            "features": self.features,
            "cells": [asdict(cell) for cell in self.cells],
            "aliases": self.aliases,
            **self.outcome.to_json(),
        }


def matrix_of(graph: View) -> Matrix:
    """Of a run that is under way or was stopped, the table is worked out from what has been read."""
    notes = board.board(graph)
    table = notes.get("_table", {})
    if table.get("version") != board.version(graph):
        found = board.findings(graph)
        table = board.table_json(board.table_of(found, board.columns_of(found)))
    cite, filled = Citer(graph), {}
    for solution, feature, entries in table["cells"]:
        best, *others = (CellValue(value, cite(quotes)) for value, quotes in entries)
        filled[solution, feature] = Cell(solution, feature, best.value, best.citations, others)
    solutions, features = table["solutions"], [name for name, _ in table["features"]]
    cells = [filled.get((s, f)) or Cell(s, f) for s in solutions for f in features]
    spellings = notes.get("_selection", {}).get("solutions", {})
    aliases = {
        "solutions": {name: [s for s in spellings.get(name, ()) if s != name] for name in solutions},
        "features": {
            name: [s for s in labels if s.lower() != name.lower()] for name, labels in table["features"]
        },
    }
    outcome = outcome_of(graph, _notes(graph, table))
    return Matrix(outcome.status.title, solutions, features, cells, aliases, outcome)


def _notes(graph: View, table: Mapping[str, Any]) -> list[str]:
    notes = []
    if graph.status().complete:
        if not table["solutions"]:
            notes.append(
                f"Of the {graph.count(Nodes(board.PAGE)):,} pages looked at, none is about a solution to "
                "this topic. Put the topic in the pages' own words, or name the solutions."
            )
        described = {solution for solution, _, _ in table["cells"]}
        if blank := [solution for solution in table["solutions"] if solution not in described]:
            notes.append(f"No passage gives a value for: {', '.join(blank)}.")
    if table["left_out"]:
        notes.append(
            f"Only the {MOST_FEATURES} fullest features are shown, and not {table['left_out']:,} others. "
            "Name those that you want."
        )
    return notes
