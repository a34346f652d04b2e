"""Recognises our own GraphML and CSV exports, whose readers restore what the formats cannot say."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from factwalk.formats.round_trip import graphml, neo4j_csv
from factwalk.formats.round_trip.property_graph import RowReader
from factwalk.formats.text_checks import check_text
from factwalk.formats.textfile import TextFile
from factwalk.graphs.blocks import FactBlock
from factwalk.graphs.records import Record

_NODE_START, _EDGE_START = ",".join(neo4j_csv.NODE_HEADER), ",".join(neo4j_csv.EDGE_HEADER)


def export_reader(file: TextFile) -> Callable[[], Iterator[Record | FactBlock]] | None:
    """None for any other file."""
    if file.head.startswith(graphml.MARKER):
        return partial(graphml.read_graphml, file)
    if file.head.startswith(_NODE_START):
        return lambda: neo4j_csv.read_nodes(file, RowReader(file.scope))
    if file.head.startswith(_EDGE_START) and (nodes := _node_file(file.path)):
        return partial(_edges, file, nodes)
    return None


def with_edge_files(paths: Sequence[Path]) -> list[Path]:
    """The paths, with the other half of any CSV export of which they name only one."""
    halves = []
    for path in paths:
        if _starts(path, _NODE_START) and _starts(edges := neo4j_csv.edge_file(path), _EDGE_START):
            halves.append(edges)
        elif _starts(path, _EDGE_START) and (nodes := _node_file(path)):
            halves.append(nodes)
    given = {path.absolute() for path in paths}
    return [*paths, *(half for half in halves if half.absolute() not in given)]


def _edges(file: TextFile, node_path: Path) -> Iterator[Record | FactBlock]:
    nodes = check_text(node_path)
    reader = RowReader(nodes.scope)
    deque(neo4j_csv.read_nodes(nodes, reader), maxlen=0)
    # A graph may have no edges, and that is no fault of this file.
    yield FactBlock((), (), ())
    yield from neo4j_csv.read_edges(file, reader)


def _node_file(edges: Path) -> Path | None:
    """The one that it was written with, or the only one beside it if they have been renamed."""
    beside = [path for path in edges.parent.glob(f"*{edges.suffix}") if _starts(path, _NODE_START)]
    named = [path for path in beside if neo4j_csv.edge_file(path).name == edges.name]
    return (named or beside)[0] if named or len(beside) == 1 else None


def _starts(path: Path, start: str) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(len(start)) == start
    except OSError:
        return False
