"""The nodes and relationships in a query's result, as Neo4j's Browser, drivers and HTTP routes save it."""

from collections.abc import Iterator
from typing import Any

from factwalk.formats.cells import Number

_IDS = ("elementId", "identity", "id")
_ENDS = (("startNodeElementId", "endNodeElementId"), ("start", "end"), ("startNode", "endNode"))


def graph_items(values: list[tuple[int, Any]]) -> list[tuple[int, Any]]:
    """Each once, however many rows repeat it, in the shape that APOC exports."""
    found: dict[tuple[str, str], tuple[int, Any]] = {}
    for number, value in values:
        for item in _items(value):
            found.setdefault((item["type"], str(item["id"])), (number, item))
    return list(found.values())


def _items(value: Any) -> Iterator[dict[str, Any]]:
    if isinstance(value, dict) and isinstance(value.get("properties"), dict):
        common = {"id": _plain(next((value[key] for key in _IDS if key in value), None))}
        common["properties"] = _plain(value["properties"])
        ends = next((pair for pair in _ENDS if pair[0] in value and pair[1] in value), None)
        if common["id"] is not None and isinstance(value.get("labels"), list):
            yield {"type": "node", "labels": value["labels"], **common}
        elif common["id"] is not None and ends and "type" in value:
            start, end = (_plain(value[key]) for key in ends)
            yield {"type": "relationship", "label": value["type"], "start": start, "end": end, **common}
    elif isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _items(inner)


def _plain(value: Any) -> Any:
    """The JavaScript driver writes an integer as two halves, and a date as its parts."""
    if isinstance(value, list):
        return list(map(_plain, value))
    if not isinstance(value, dict):
        return value
    parts = {key: _plain(inner) for key, inner in value.items()}
    if all(
        isinstance(part, Number) and part.lstrip("-").isdigit() and len(part) < 12 for part in parts.values()
    ):
        if parts.keys() == {"low", "high"}:
            return Number((int(parts["high"]) << 32) + int(parts["low"]) % 2**32)
        if parts.keys() == {"year", "month", "day"}:
            return f"{parts['year']:0>4}-{parts['month']:0>2}-{parts['day']:0>2}"
    return parts
