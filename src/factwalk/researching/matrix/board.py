"""Where a matrix keeps its work in the run's graph, and how it is read back. All of it is notes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from factwalk.models.embedder import Embedder
from factwalk.researching.likeness import stems
from factwalk.researching.matrix.attribution import Claim
from factwalk.researching.matrix.table import Table, tabulate
from factwalk.sources.base import digest_of
from factwalk.tasks import Changes, Item, Nodes, View

QUERY, PAGE, READING, GAP = "MatrixQuery", "MatrixPage", "MatrixReading", "MatrixGap"
_BOARD = "MatrixBoard"
BOARD_ID = f"{_BOARD}/{digest_of(_BOARD)}"


@dataclass(frozen=True)
class Request:
    """What the user asked for. Without `solutions` or `features`, those are discovered."""

    topic: str
    solutions: tuple[str, ...] = ()
    features: tuple[str, ...] = ()


def start(request: Request) -> Changes:
    changes = Changes()
    changes.node(_BOARD, digest_of(_BOARD), _request=asdict(request))
    changes.node(QUERY, digest_of(request.topic), _query={"text": request.topic, "wide": True})
    for solution in request.solutions:
        add_query(changes, solution)
    return changes


def add_query(changes: Changes, text: str, *, wide: bool = False, link: str | None = None) -> None:
    changes.node(QUERY, digest_of("further", text, wide), _query={"text": text, "wide": wide, "link": link})


def board(graph: View) -> Item:
    return graph.get(BOARD_ID) or Item(BOARD_ID)


def version(graph: View) -> int:
    """Grows with everything that the table is made from."""
    done = graph.count(Nodes(READING).having("_claims")) + graph.count(Nodes(GAP).having("_claims"))
    return done + int(board(graph).get("_selection", {}).get("version", 0))


def findings(graph: View) -> dict[str, Any]:
    """All that `table_of` needs, as JSON."""
    notes = board(graph)
    selection = notes.get("_selection", {})
    readings = [item for id in selection.get("readings", ()) if (item := graph.get(id))]
    claims = [claim for item in readings for claim in item.get("_claims", ())]
    current = {(claim["solution"], claim["quote"]) for claim in claims}
    reread = sorted(graph.find(Nodes(GAP).having("_claims")), key=lambda item: item.id)
    claims += [c for item in reread for c in item["_claims"] if (c["solution"], c["quote"]) in current]
    return {"request": notes.get("_request", {"topic": ""}), "selection": selection, "claims": claims}


def table_of(found: Mapping[str, Any], embedder: Embedder | None) -> Table:
    request, selection = Request(**found["request"]), found["selection"]
    rows = list(request.solutions) or sorted(selection.get("solutions", ()), key=str.casefold)
    certain = list(request.solutions) or selection.get("certain", [])
    # "Type: camping stove" tells no camping stove from another.
    topic = stems(request.topic) or None
    claims = [claim for claim in claims_from(found["claims"]) if stems(claim.value) != topic]
    return tabulate(claims, rows, certain, selection.get("pages", {}), request.features, embedder)


def claims_from(notes: Sequence[Mapping[str, Any]]) -> list[Claim]:
    return [Claim(**note) for note in notes]


def table_json(table: Table) -> dict[str, Any]:
    return {
        "solutions": table.solutions,
        "features": [[column.name, sorted({c.label for c in column.claims})] for column in table.columns],
        "cells": [
            [*place, [[entry.value, [[c.passage, c.quote] for c in entry.claims]] for entry in entries]]
            for place, entries in table.cells.items()
        ],
        "left_out": table.left_out,
    }
