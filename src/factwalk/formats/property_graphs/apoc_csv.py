"""The one table of nodes and edges that APOC's `export.csv` procedures write."""

import json
from collections.abc import Iterator
from contextlib import suppress

from factwalk.formats.property_graphs.graphml_xml import Element, Key
from factwalk.formats.tables.rows import DelimitedTable

_ROLES = ("_id", "_labels", "_start", "_end", "_type")


def is_apoc_header(cells: list[str]) -> bool:
    return {"_id", "_labels"} <= {_name(cell).lower() for cell in cells}


def _name(cell: str) -> str:
    """With `useTypes`, APOC writes "_id:id" and "born:long"."""
    name, _, stated = cell.rpartition(":")
    types = ("id", "label", "int", "long", "short", "float", "double", "boolean", "string")
    return name if name and stated.lower() in types else cell


def read_apoc_table(table: DelimitedTable, start: float, end: float) -> Iterator[Element]:
    names = [_name(cell) for cell in table.header]
    places = {name.lower(): at for at, name in enumerate(names) if name.lower() in _ROLES}
    for line, cells in table.rows():
        node, labels, source, target, relation = (cells[places[r]] if r in places else "" for r in _ROLES)
        if source and target:
            element = Element("edge", {"source": source, "target": target, "label": relation}, line)
        elif node:
            element = Element("node", {"id": node, "labels": labels}, line)
        else:
            table.file.skip("the row has neither _id nor _start and _end. Complete or remove it.", line)
            continue
        for name, cell in zip(names, cells, strict=False):
            if cell and name.lower() not in _ROLES:
                element.data[Key(name, element.tag, name, is_list=_is_list(cell))] = cell
        yield element


def _is_list(cell: str) -> bool:
    with suppress(ValueError, RecursionError):
        return cell.startswith("[") and isinstance(json.loads(cell), list)
    return False
