"""A store as nodes and edges with cells, and back: what GraphML and neo4j-admin CSV share."""

import json
import pickle
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from factwalk.formats.round_trip.cells import (
    ColumnSurvey,
    PropertyCells,
    by_name,
    shielded,
    unshielded,
)
from factwalk.formats.textfile import TextFile
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.store.contents import Contents, StoredStatement
from factwalk.graphs.terms import Literal

_ROWS_AT_ONCE = 2000


class NodeRow(NamedTuple):
    """Ids, types and relations are as written. Cells go by the name of their property."""

    id: str
    types: list[str]
    cells: Mapping[str, str]
    extra: str


class EdgeRow(NamedTuple):
    start: str
    end: str
    relation: str
    undirected: bool
    cells: Mapping[str, str]
    extra: str


class _Backlog:
    """Rows that wait to be written. Packed, they take a small part of the memory."""

    def __init__(self) -> None:
        self._packed: list[bytes] = []
        self._latest: list[tuple[Any, ...]] = []

    def add(self, *row: object) -> None:
        self._latest.append(row)
        if len(self._latest) == _ROWS_AT_ONCE:
            self._packed.append(zlib.compress(pickle.dumps(self._latest), 1))
            self._latest = []

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        for packed in self._packed:
            yield from pickle.loads(zlib.decompress(packed))
        yield from self._latest


class PropertyGraph:
    """Both formats declare their columns first, so the rows wait until all have been seen."""

    def __init__(
        self, graph: Contents, join: Callable[[list[str]], str], split: Callable[[str], list[str]]
    ) -> None:
        self._nodes, self._edges = _Backlog(), _Backlog()
        node_columns, edge_columns = ColumnSurvey(), ColumnSurvey()
        for about, described in graph.describe():
            id, statements = shielded(about.node.id), list(described)
            node_columns.see(values := by_name(statements))
            self._nodes.add(id, about.node.local, about.types, values)
            for relation, end, qualifiers, undirected, _ in statements:
                if isinstance(end, Ref):
                    edge_columns.see(values := by_name(StoredStatement(*pair) for pair in qualifiers))
                    self._edges.add(id, shielded(end.id), shielded(relation), undirected, values)
        self.node_cells = PropertyCells(node_columns.columns(), join, split)
        self.edge_cells = PropertyCells(edge_columns.columns(), join, split)

    def nodes(self, separator: str) -> Iterator[NodeRow]:
        """`separator` is what the format puts between types."""
        for id, local, types, values in self._nodes:
            written = [shielded(name, unless=separator not in name) for name in types]
            yield NodeRow(id, written, *self.node_cells.write(values, local=local))

    def edges(self) -> Iterator[EdgeRow]:
        for start, end, relation, undirected, values in self._edges:
            yield EdgeRow(start, end, relation, undirected, *self.edge_cells.write(values))


class RowReader:
    """Turns rows back into records. Nodes come first, since they tell which ids are local."""

    def __init__(self, scope: str) -> None:
        self._scope = scope
        self._local: set[str] = set()

    def node(self, file: TextFile, line: int, row: NodeRow, cells: PropertyCells) -> list[Record]:
        with _readable(file, line):
            extra = json.loads(row.extra or "{}")
            if extra.get("local"):
                self._local.add(row.id)
            node = self._ref(row.id)
            records: list[Record] = [NodeRecord(node, tuple(map(unshielded, row.types)), line)]
            for name, (text, kind, tags, further) in cells.read(row.cells, extra):
                qualifiers = tuple((key, Literal(text, kind)) for key, text, kind in further)
                records += [
                    FactRecord(node, name, Literal(text, kind), qualifiers, line, tag=t) for t in tags
                ]
            return records

    def edge(self, file: TextFile, line: int, row: EdgeRow, cells: PropertyCells) -> FactRecord:
        with _readable(file, line):
            values = cells.read(row.cells, json.loads(row.extra) if row.extra else {})
            qualifiers = tuple((name, Literal(text, kind)) for name, (text, kind, _, _) in values)
        start, end = self._ref(row.start), self._ref(row.end)
        return FactRecord(start, unshielded(row.relation), end, qualifiers, line, row.undirected)

    def _ref(self, id: str) -> Ref:
        return Ref(unshielded(id), True, self._scope) if id in self._local else Ref(unshielded(id))


@contextmanager
def _readable(file: TextFile, line: int) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, AttributeError, IndexError, RecursionError) as error:
        problem = "the factwalk cell is not as it was exported. Correct it, or export the graph again."
        raise file.error(problem, line) from error
