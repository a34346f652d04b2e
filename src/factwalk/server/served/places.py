"""Keeps the layout of the server's disk out of what research shows to clients."""

from typing import Any

from factwalk.server.failures import without_folders
from factwalk.server.served.graphs import opaque_id
from factwalk.sources.places import short_source

# The keys under which a map refers to its documents, whose ids are their paths.
_IDS = ("id", "document", "documents")
_MESSAGES = ("notes", "message", "error", "errors", "reason", "remarks", "task", "skipped", "failures")


def without_paths(value: Any, key: str = "") -> Any:
    """An answer or a run's view, with each file under its short name and no word of where the run is kept."""
    match value:
        case _ if key in ("evidence", "program"):
            return value  # Facts stay as the graph spells them.
        case {"source": source, "target": target, **rest}:
            ends = {"source": without_paths(source, "id"), "target": without_paths(target, "id")}
            return ends | without_paths(rest)
        case dict():
            return {name: without_paths(item, name) for name, item in value.items() if name != "run"}
        case list():
            return [without_paths(item, key) for item in value]
        case str() if key in _MESSAGES:
            return without_folders(value)
        case str() if key == "source":
            return short_source(value)
        case str() if key in _IDS and short_source(value) != value:
            return opaque_id(value)
    return value
