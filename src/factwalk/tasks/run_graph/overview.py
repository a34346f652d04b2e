"""The growing edge of any run: its newest nodes, and its latest units."""

import json
from typing import Any

from factwalk.tasks.run_graph.items import Item
from factwalk.tasks.run_graph.values import as_text
from factwalk.tasks.run_graph.view import View
from factwalk.text import shorten

_NODES, _EDGES, _UNITS, _PROPERTIES = 150, 600, 200, 40
_LONGEST_VALUE = 20_000


def newest_nodes(graph: View) -> dict[str, Any]:
    """With the edges among them, and for each node some of the units that wrote to it."""
    rows = [row for (row,) in graph._run("SELECT id FROM nodes ORDER BY id DESC LIMIT ?", _NODES)][::-1]
    items = {row: item for row in rows if (item := graph._item(row))}
    edges = graph._run(
        """SELECT f.subject, r.key, f.object FROM json_each(?1) j CROSS JOIN facts f ON f.subject = j.value
        CROSS JOIN relations r ON r.id = f.relation
        WHERE +f.object IN (SELECT value FROM json_each(?1)) LIMIT ?2""",
        json.dumps(rows),
        _EDGES,
    )
    return {
        "node_count": graph._run("SELECT count(*) FROM nodes").fetchone()[0],
        "edges": [{"source": items[a].id, "relation": key, "target": items[b].id} for a, key, b in edges],
        "nodes": [_node(graph, row, item) for row, item in items.items()],
    }


def latest_units(graph: View) -> list[dict[str, Any]]:
    """Those that have failed, and then the newest."""
    select = "SELECT task, key, attempts, error FROM units WHERE error IS {} ORDER BY id DESC LIMIT ?"
    rows = [row for test in ("NOT NULL", "NULL") for row in graph._run(select.format(test), _UNITS)]
    return [dict(zip(("task", "key", "attempts", "error"), row, strict=True)) for row in rows[:_UNITS]]


def _node(graph: View, row: int, item: Item) -> dict[str, Any]:
    writers = graph._run("SELECT DISTINCT unit FROM claims WHERE node = ? LIMIT 10", row)
    shown = [(key, values) for key, values in item.properties.items() if key != "name"][:_PROPERTIES]
    return {
        "id": item.id,
        "name": shorten(item.name, 200),
        "types": item.types,
        "properties": {key: ", ".join(map(as_text, values))[:_LONGEST_VALUE] for key, values in shown},
        "units": [dict(zip(("task", "key"), unit.split(":", 1), strict=True)) for (unit,) in writers],
    }
