"""Where a matrix keeps its work in the run's graph, and how it is read back. All of it is notes."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from factwalk.researching.matrix.claims import claims_from
from factwalk.researching.matrix.columns import FeatureColumn, with_labels
from factwalk.researching.matrix.table import FeatureTable, tabulate
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Item, Nodes, View

QUERY, PAGE, READING, GAP = "MatrixQuery", "MatrixPage", "MatrixReading", "MatrixGap"
_BOARD = "MatrixBoard"
BOARD_ID = f"{_BOARD}/{digest_of(_BOARD)}"


@dataclass(frozen=True)
class MatrixRequest:
    """What the user asked for. Without `solutions` or `features`, those are discovered."""

    topic: str
    solutions: tuple[str, ...] = ()
    features: tuple[str, ...] = ()


def start(request: MatrixRequest) -> Changes:
    changes = Changes()
    changes.node(_BOARD, digest_of(_BOARD), _request=asdict(request))
    changes.node(QUERY, digest_of(request.topic), _query={"text": request.topic, "wide": True})
    for solution in request.solutions:
        add_query(changes, solution)
    return changes


def add_query(changes: Changes, text: str, *, wide: bool = False) -> None:
    changes.node(QUERY, digest_of("further", text, wide), _query={"text": text, "wide": wide})


def board(graph: View) -> Item:
    return graph.get(BOARD_ID) or Item(BOARD_ID)


def selection(graph: View) -> dict[str, Any]:
    return dict(board(graph).get("_selection", {}))


def version(graph: View) -> int:
    """Grows with everything that the table is made from."""
    done = graph.count(Nodes(READING).having("_claims")) + graph.count(Nodes(GAP).having("_claims"))
    return done + int(selection(graph).get("version", 0))


def findings(graph: View) -> dict[str, Any]:
    """All that `table_of` needs, as JSON."""
    notes, chosen = board(graph), selection(graph)
    readings = [item for id in chosen.get("readings", ()) if (item := graph.get(id))]
    cells = sorted(graph.find(Nodes(GAP).having("_claims")), key=lambda item: item.id)
    return {
        "request": notes.get("_request", {"topic": ""}),
        "selection": chosen,
        "columns": notes.get("_columns"),
        "claims": [claim for item in [*readings, *cells] for claim in item.get("_claims", ())],
    }


def columns_of(found: Mapping[str, Any]) -> list[FeatureColumn]:
    if found["columns"]:
        return [FeatureColumn(**column | {"labels": [*column["labels"]]}) for column in found["columns"]]
    return [FeatureColumn(name, given=True) for name in MatrixRequest(**found["request"]).features]


def table_of(found: Mapping[str, Any], columns: list[FeatureColumn]) -> FeatureTable:
    request, chosen, claims = (
        MatrixRequest(**found["request"]),
        found["selection"],
        claims_from(found["claims"]),
    )
    with_labels(columns, claims, None)
    rows = list(request.solutions) or sorted(chosen.get("solutions", ()), key=str.casefold)
    return tabulate(claims, rows, columns, chosen.get("pages", {}))


def table_json(table: FeatureTable) -> dict[str, Any]:
    return {
        "solutions": table.solutions,
        "features": [[column.name, sorted(column.labels)] for column in table.columns],
        "cells": [
            [*place, [[entry.value, [[c.passage, c.quote] for c in entry.claims]] for entry in entries]]
            for place, entries in table.cells.items()
        ],
        "left_out": table.left_out,
    }
