"""A store as nodes and edges with cells, and back: what GraphML and neo4j-admin CSV share."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from factwalk.formats.round_trip.cells import (
    ColumnSurvey,
    PropertyCells,
    PropertyColumn,
    of_qualifiers,
    shielded,
    unshielded,
)
from factwalk.formats.textfile import TextFile
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.store.contents import Contents
from factwalk.graphs.terms import Literal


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


class PropertyGraph:
    """The columns are found in a pass of their own, since both formats declare them first."""

    def __init__(
        self,
        graph: Contents,
        join: Callable[[PropertyColumn, list[str]], str],
        split: Callable[[str], list[str]],
    ) -> None:
        self._graph = graph
        nodes, edges = ColumnSurvey(), ColumnSurvey()
        for _, statements in graph.describe(edges=True, properties=True):
            properties = []
            for statement in statements:
                if isinstance(statement.object, Literal):
                    properties.append(statement)
                elif statement.qualifiers:
                    edges.see(of_qualifiers(statement))
            nodes.see(properties)
        self.node_cells, self.edge_cells = (
            PropertyCells({column.name: column for column in survey.columns()}, join, split)
            for survey in (nodes, edges)
        )

    def nodes(self, separator: str) -> Iterator[NodeRow]:
        """`separator` is what the format puts between types."""
        for about, statements in self._graph.describe(edges=False, properties=True):
            types = [shielded(name, unless=separator not in name) for name in about.types]
            yield NodeRow(
                shielded(about.node.id), types, *self.node_cells.write(statements, local=about.node.local)
            )

    def edges(self) -> Iterator[EdgeRow]:
        for about, statements in self._graph.describe(edges=True, properties=False):
            start = shielded(about.node.id)
            for edge in statements:
                assert isinstance(edge.object, Ref)
                cells, extra = self.edge_cells.write(of_qualifiers(edge)) if edge.qualifiers else ({}, "")
                yield EdgeRow(
                    start, shielded(edge.object.id), shielded(edge.relation), edge.undirected, cells, extra
                )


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
            return [NodeRecord(node, tuple(map(unshielded, row.types)), line)] + [
                FactRecord(node, value.relation, value.object, value.qualifiers, line, tag=tag)
                for value in cells.read(row.cells, extra)
                for tag in value.tags
            ]

    def edge(self, file: TextFile, line: int, row: EdgeRow, cells: PropertyCells) -> FactRecord:
        with _readable(file, line):
            values = cells.read(row.cells, json.loads(row.extra) if row.extra else {})
        qualifiers = tuple((v.relation, v.object) for v in values if isinstance(v.object, Literal))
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
