"""GraphML out, and back in. Types, relations and lists are written as Neo4j writes them."""

import json
from collections.abc import Iterator, Mapping
from typing import BinaryIO
from xml.sax.saxutils import escape, quoteattr

from factwalk.formats.property_graphs.graphml_xml import Key, read_elements
from factwalk.formats.round_trip.cells import (
    EXTRA,
    KINDS,
    PropertyCells,
    PropertyColumn,
    shielded,
    unshielded,
)
from factwalk.formats.round_trip.property_graph import EdgeRow, NodeRow, PropertyGraph, RowReader
from factwalk.formats.textfile import TextFile
from factwalk.graphs.records import Record
from factwalk.graphs.store.contents import Contents
from factwalk.graphs.vocabulary import UNTYPED_RELATION

# A tool that rewrites the file drops this, and then it is read like any other GraphML.
MARKER = '<?xml version="1.0" encoding="UTF-8"?>\n<!-- factwalk export 1 -->\n'
_OWN_KEYS = {"node": ("labels", EXTRA), "edge": ("label", EXTRA)}
_GRAPHML_TYPES = ("long", "double", "boolean")


def _join(texts: list[str]) -> str:
    return json.dumps(texts, ensure_ascii=False)


def _split(cell: str) -> list[str]:
    try:
        items = json.loads(cell, parse_int=str, parse_float=str)
    except ValueError:
        return [cell]
    return list(map(str, items)) if isinstance(items, list) else [cell]


def write_graphml(graph: Contents, file: BinaryIO) -> None:
    file.writelines(line.encode() for line in _lines(graph))


def _lines(graph: Contents) -> Iterator[str]:
    rows = PropertyGraph(graph, _join, _split)
    yield f'{MARKER}<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    keys: dict[str, dict[str, str]] = {"node": {}, "edge": {}}
    for owner, cells in (("node", rows.node_cells), ("edge", rows.edge_cells)):
        for name in _OWN_KEYS[owner]:
            yield f'<key id="{owner}.{name}" for="{owner}" attr.name="{name}" attr.type="string"/>\n'
        for number, column in enumerate(cells.columns.values()):
            # GraphML has no dates and no lists, so the key's id tells of them.
            id = keys[owner][column.name] = f"{owner[0]}{number}.{column.type}{'.list' * column.is_list}"
            name = quoteattr(shielded(column.name, unless=column.name not in _OWN_KEYS[owner]))
            type = column.type if column.type in _GRAPHML_TYPES and not column.is_list else "string"
            listed = ' attr.list="string"' * column.is_list
            yield f'<key id="{id}" for="{owner}" attr.name={name} attr.type="{type}"{listed}/>\n'

    def data(owner: str, label: str, cells: Mapping[str, str], extra: str) -> str:
        first, last = (f"{owner}.{name}" for name in _OWN_KEYS[owner])
        values = [(first, label), *((keys[owner][name], cell) for name, cell in cells.items()), (last, extra)]
        return "".join(f'<data key="{key}">{escape(text)}</data>' for key, text in values if text)

    all_undirected = 0 < graph.edges == graph.undirected
    yield f'<graph edgedefault="{"undirected" if all_undirected else "directed"}">\n'
    for node in rows.nodes(":"):
        labels = "".join(f":{name}" for name in node.types)
        yield f"<node id={quoteattr(node.id)}>{data('node', labels, node.cells, node.extra)}</node>\n"
    for edge in rows.edges():
        ends = f"source={quoteattr(edge.start)} target={quoteattr(edge.end)}"
        direction = ' directed="false"' * (edge.undirected and not all_undirected)
        yield f"<edge {ends}{direction}>{data('edge', edge.relation, edge.cells, edge.extra)}</edge>\n"
    yield "</graph>\n</graphml>\n"


def read_graphml(file: TextFile) -> Iterator[Record]:
    reader = RowReader(file.scope)
    columns: dict[str, dict[str, PropertyColumn]] = {"node": {}, "edge": {}}
    tables = {owner: PropertyCells(columns[owner], _join, _split) for owner in columns}
    names: dict[Key, str] = {}
    for element in read_elements(file, 0.0, 1.0):
        tag, own, cells = element.tag, {}, {}
        for key, text in element.data.items():
            if key.name in _OWN_KEYS[tag]:
                own[key.name] = text
                continue
            if key not in names:
                names[key] = unshielded(key.name)
                type = next((part for part in key.id.split(".") if part in KINDS), key.type)
                columns[tag][names[key]] = PropertyColumn(names[key], type, key.is_list)
            cells[names[key]] = text
        ids, extra = element.attributes, own.get(EXTRA, "")
        if tag == "node":
            types = [name for name in own.get("labels", "").split(":") if name]
            yield from reader.node(file, element.line, NodeRow(ids["id"], types, cells, extra), tables[tag])
        else:
            relation = own.get("label", UNTYPED_RELATION)
            row = EdgeRow(ids["source"], ids["target"], relation, element.undirected, cells, extra)
            yield reader.edge(file, element.line, row, tables[tag])
