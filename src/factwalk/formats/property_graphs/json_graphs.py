"""Graphs in JSON: node-link (NetworkX, D3, Cytoscape, Graphology, vis.js) and APOC's exports."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from factwalk.formats.cells import Number, Several, cell_text
from factwalk.formats.graph_file import GraphFile
from factwalk.formats.json_text import flattened
from factwalk.formats.property_graphs.graphml import GraphMLReader
from factwalk.formats.property_graphs.graphml_xml import Element, Key
from factwalk.formats.property_graphs.neo4j_results import graph_items
from factwalk.formats.textfile import TextFile
from factwalk.text import composed

_EDGE_LISTS = ("links", "edges", "rels", "relationships")
_ENDS = (("source", "target"), ("start", "end"), ("from", "to"), ("startnode", "endnode"))
_WRAPPERS = ("properties", "data", "attributes", "metadata")
_DRAWING = ("position", "group", "selected", "selectable", "locked", "grabbable", "removed", "classes")

_Items = list[tuple[int, Any]]  # each with its line or number


def json_graph(file: TextFile, values: _Items) -> GraphFile | None:
    """None if the JSON is no graph."""
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, dict) and (found := _node_link(whole)):
        nodes, edges, undirected = found
        file = replace(file, counting="item")
    else:
        items = list(enumerate(whole, 1)) if isinstance(whole, list) else values
        if not all(_apoc_kind(item) for _, item in items):
            items = graph_items(items) if '"properties"' in file.head else []
        if not items:
            return None
        file = replace(file, counting="item") if isinstance(whole, list) else file
        nodes, edges = ([i for i in items if _apoc_kind(i[1]) == kind] for kind in ("node", "relationship"))
        undirected = False
    elements = list(_elements(file, nodes, edges, undirected))
    return GraphFile.of(file, GraphMLReader(file, lambda start, end: iter(elements)).records)


def _lowered(item: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in item.items()}


def _apoc_kind(item: Any) -> str:
    fields = _lowered(item) if isinstance(item, dict) else {}
    if fields.get("type") == "node" and "id" in fields and {"labels", "properties"} & fields.keys():
        return "node"
    return "relationship" if fields.get("type") == "relationship" and "start" in fields else ""


def _node_link(whole: dict[str, Any]) -> tuple[_Items, _Items, bool] | None:
    fields = _lowered(whole)
    inner: dict[str, Any] = next(
        (fields[key] for key in ("elements", "graph") if isinstance(fields.get(key), dict)), {}
    )
    if isinstance(mixed := fields.get("elements"), list) and all(
        isinstance(i, dict) and "data" in i for i in mixed
    ):
        links = [item for item in mixed if _Parts(item).has("source")]  # Cytoscape's one list
        fields = {"nodes": [item for item in mixed if not _Parts(item).has("source")], "edges": links}
    if "nodes" not in fields:
        fields = {**fields, **_lowered(inner)}
    lists = [key for key in _EDGE_LISTS if key in fields]
    if not (isinstance(fields.get("nodes"), list | dict) and (lists or inner or "directed" in fields)):
        return None
    options = fields.get("options")
    undirected = fields.get("directed") is False or (
        isinstance(options, dict) and options.get("type") == "undirected"
    )
    edges = [edge for key in lists for edge in _listed(fields[key])]
    for node, around in zip(_listed(fields["nodes"]), _listed(fields.get("adjacency")), strict=False):
        edges += [{**end, "source": node, "target": end} for end in _listed(around) if isinstance(end, dict)]
    return list(enumerate(_listed(fields["nodes"]), 1)), list(enumerate(edges, 1)), undirected


def _listed(items: Any) -> list[Any]:
    if isinstance(items, dict):  # keyed by id
        return [{"id": key, **item} if isinstance(item, dict) else item for key, item in items.items()]
    return items if isinstance(items, list) else []


class _Parts:
    """A node's or an edge's fields, from which the structural ones are taken until its data is left."""

    def __init__(self, item: dict[str, Any]) -> None:
        self._outer = dict(item)
        wrapper = next((k for k in item if k.lower() in _WRAPPERS and isinstance(item[k], dict)), None)
        self._inner: dict[str, Any] = {} if wrapper is None else self._outer.pop(wrapper)
        if wrapper == "data" and not {"id", "source"} & item.keys():  # Cytoscape has all of it in there
            self._outer, self._inner = (
                {**{k: v for k, v in self._outer.items() if k not in _DRAWING}, **self._inner},
                {},
            )

    def take(self, *names: str) -> Any:
        key = next((key for name in names for key in self._outer if key.strip().lower() == name), None)
        return None if key is None else self._outer.pop(key)

    def has(self, name: str) -> bool:
        return name in _lowered(self._outer)

    def data(self, owner: str) -> dict[Key, str]:
        data = {}
        for name, value in flattened({**self._outer, **self._inner}).items():
            if text := cell_text(value):
                sample = value[0] if isinstance(value, list) else value
                stated = "string" if isinstance(sample, str) and not isinstance(sample, Number) else ""
                key = Key(name, owner, composed(name) or "value", stated, isinstance(text, Several))
                data[key] = json.dumps(text.items) if isinstance(text, Several) else text
        return data


def _elements(file: TextFile, nodes: _Items, edges: _Items, undirected: bool) -> Iterator[Element]:
    ids: list[str] = []
    for line, item in nodes:
        parts = _Parts(item if isinstance(item, dict) else {"id": item})
        if _apoc_kind(item):
            parts.take("type")
        # D3's nodes may have only a name, and its links then give their names or positions.
        node = _id(parts.take("id", "key")) or _id(
            _lowered(item).get("name") if isinstance(item, dict) else None
        )
        ids.append(node or str(len(ids)))
        yield Element("node", {"id": ids[-1]}, line, data=parts.data("node"))
    known = set(ids)
    by_position = {} if any(map(str.isdigit, ids)) else {str(at): node for at, node in enumerate(ids)}
    for line, item in edges:
        parts = _Parts(item if isinstance(item, dict) else dict(zip(_ENDS[0], _listed(item), strict=False)))
        ends = [parts.take(name) for name in next((pair for pair in _ENDS if all(map(parts.has, pair))), ())]
        if not ends or not all(map(_id, ends)):
            file.skip("the edge has no source and target. Give it both, or remove it.", line)
            continue
        if _apoc_kind(item):
            parts.take("type")
            yield from _nodes_within(ends, known, line)
        source, target = (by_position.get(_id(end), _id(end)) for end in ends)
        parts.take("id"), parts.take("key")
        own, directed = parts.take("undirected"), parts.take("directed")
        both_ways = own is True or directed is False or (undirected and directed is not True)
        label = cell_text(parts.take("label")) if _apoc_kind(item) else ""
        attributes = {"source": source, "target": target, "label": label}
        yield Element("edge", attributes, line, both_ways, parts.data("edge"))


def _nodes_within(ends: list[Any], known: set[str], line: int) -> Iterator[Element]:
    """APOC repeats a relationship's nodes inside it, and an export of relationships has no others."""
    for end in ends:
        if isinstance(end, dict) and end.get("properties") and (node := _id(end)) not in known:
            known.add(node)
            parts = _Parts(end)
            parts.take("id")
            yield Element("node", {"id": node}, line, data=parts.data("node"))


def _id(value: Any) -> str:
    return str(cell_text(_lowered(value).get("id") if isinstance(value, dict) else value))
