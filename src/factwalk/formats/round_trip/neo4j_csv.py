"""A node file and an edge file with neo4j-admin's headers, out and back in."""

import codecs
import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from factwalk.formats.round_trip.cells import EXTRA, PropertyCells, PropertyColumn, shielded, unshielded
from factwalk.formats.round_trip.property_graph import EdgeRow, NodeRow, PropertyGraph, RowReader
from factwalk.formats.textfile import MAX_LINE, TextFile
from factwalk.graphs.records import Record
from factwalk.graphs.store.contents import Contents
from factwalk.graphs.vocabulary import UNTYPED_RELATION

NODE_HEADER = ("factwalk_id:ID", ":LABEL", f"{EXTRA}:IGNORE")
EDGE_HEADER = (":START_ID", ":END_ID", ":TYPE", f"{EXTRA}:IGNORE", "factwalk_undirected:boolean")
_SEPARATOR = ";"


def edge_file(node_file: Path) -> Path:
    return node_file.with_name(f"{node_file.stem}.edges{node_file.suffix}")


def _split(cell: str) -> list[str]:
    return [part for part in cell.split(_SEPARATOR) if part]


def write_csv(graph: Contents, node_file: BinaryIO, edge_file: BinaryIO) -> None:
    rows = PropertyGraph(graph, _SEPARATOR.join, _split)
    nodes, edges = (
        csv.writer(codecs.getwriter("utf-8")(f), lineterminator="\n") for f in (node_file, edge_file)
    )
    names = rows.node_cells.columns
    nodes.writerow([*NODE_HEADER, *map(_heading, names.values())])
    for node in rows.nodes(_SEPARATOR):
        nodes.writerow([node.id, _SEPARATOR.join(node.types), node.extra, *map(node.cells.get, names)])
    names = rows.edge_cells.columns
    edges.writerow([*EDGE_HEADER, *map(_heading, names.values())])
    for edge in rows.edges():
        edges.writerow([*edge[:3], edge.extra, "true" * edge.undirected, *map(edge.cells.get, names)])


def _heading(column: PropertyColumn) -> str:
    # neo4j-admin takes the type from after the last colon, and brackets for a group or options.
    plain = not column.name.startswith(EXTRA) and set(column.name).isdisjoint("(){}\n")
    return f"{shielded(column.name, unless=plain)}:{column.type}{'[]' * column.is_list}"


def _column(heading: str) -> PropertyColumn:
    name, colon, type = heading.rpartition(":")
    return (
        PropertyColumn(unshielded(name), type.removesuffix("[]"), type.endswith("[]"))
        if colon
        else PropertyColumn(heading)
    )


def read_nodes(file: TextFile, reader: RowReader) -> Iterator[Record]:
    for line, (id, types, extra), cells, table in _rows(file, NODE_HEADER):
        yield from reader.node(file, line, NodeRow(id, _split(types), cells, extra), table)


def read_edges(file: TextFile, reader: RowReader) -> Iterator[Record]:
    for line, (start, end, relation, extra, undirected), cells, table in _rows(file, EDGE_HEADER):
        row = EdgeRow(start, end, relation or UNTYPED_RELATION, undirected.lower() == "true", cells, extra)
        yield reader.edge(file, line, row, table)


def _rows(
    file: TextFile, own: Sequence[str]
) -> Iterator[tuple[int, list[str], dict[str, str], PropertyCells]]:
    """Each row's line, its cells under our own headings, and the others by name."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    ids = sum(heading.endswith("ID") for heading in own)
    with file.open() as stream:
        rows, line = csv.reader(stream, strict=True), 1
        try:
            columns = [_column(heading) for heading in next(rows)[len(own) :]]
            table, width = (
                PropertyCells({c.name: c for c in columns}, _SEPARATOR.join, _split),
                len(own) + len(columns),
            )
            line = rows.line_num + 1
            for row in rows:
                if any(row):
                    if len(row) != width or not all(row[:ids]):
                        problem = (
                            f"the row has {len(row)} of {width} cells" if all(row[:ids]) else "an id is empty"
                        )
                        raise file.error(f"{problem}. Correct it, or export the graph again.", line)
                    cells = {c.name: cell for c, cell in zip(columns, row[len(own) :], strict=True) if cell}
                    yield line, row[: len(own)], cells, table
                line = rows.line_num + 1
        except csv.Error as error:
            raise file.error(f"the quotes do not match ({error}). Export the graph again.", line) from error
