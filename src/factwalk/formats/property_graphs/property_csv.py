"""Node and edge tables with Gremlin (`~id`) or neo4j-admin (`:ID`) headers."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property, partial
from pathlib import Path

from factwalk.formats.cells import Several
from factwalk.formats.graph_file import GraphFile
from factwalk.formats.property_graphs.property_headers import GREMLIN_ROLES, HeaderCell
from factwalk.formats.tables.rows import DelimitedTable, Row
from factwalk.formats.tables.rules import TableRules
from factwalk.formats.values import ValueColumn
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal
from factwalk.graphs.vocabulary import UNTYPED_RELATION


def read_property_tables(sources: Sequence[DelimitedTable]) -> list[GraphFile]:
    """The node tables, and then the edge tables that join their nodes."""
    tables = [PropertyTable(source) for source in sources]
    node_tables = [table for table in tables if not table.holds_edges]
    edge_tables = [table for table in tables if table.holds_edges]
    if edge_tables and not node_tables:
        raise edge_tables[0].file.error(
            "this file holds edges, whose ids mean nothing without their nodes. "
            "Pass the node file and the edge file together, or the folder that holds both."
        )
    declared: DeclaredNodes = {table.space: {} for table in node_tables}

    @cache
    def declare(table: PropertyTable) -> None:
        known, own = declared[table.space], (table,)
        for id in table.survey():
            known[id] = known[id] + own if id in known else own

    def nodes(table: PropertyTable) -> Iterator[Record]:
        declare(table)
        return table.nodes()

    def edges(table: PropertyTable) -> Iterator[Record]:
        for other in node_tables:
            declare(other)
        table.survey()
        return table.edges(node_tables, declared)

    context = sorted({table.file.digest for table in node_tables})
    return [GraphFile.of(t.file, partial(nodes, t), [t.given_mark]) for t in node_tables] + [
        GraphFile.of(t.file, partial(edges, t), [*context, t.given_mark]) for t in edge_tables
    ]


class PropertyTable:
    """A file of nodes or of edges."""

    def __init__(self, table: DelimitedTable) -> None:
        self.file = table.file
        self.folder = str(table.file.path.absolute().parent)
        self._table = table
        self._fields = [HeaderCell.parse(cell) for cell in table.header]
        self._columns: dict[int, ValueColumn] = {}
        self.holds_edges = bool(self._with("start_id") or self._with("end_id"))
        self._keys = [self._key(role) for role in (("start_id", "end_id") if self.holds_edges else ("id",))]
        self.space = self._fields[self._keys[0][0]].space
        self.given_mark = TableRules(table.file).setting("arrays").replace("tab", "\t")
        self._mark = self.given_mark or self._array_mark()
        self._parting = re.compile(rf"(?<!\\){re.escape(self._mark)}")

    def _with(self, role: str) -> list[int]:
        return [at for at, field in enumerate(self._fields) if field.role == role]

    def _key(self, role: str) -> list[int]:
        """The columns of one id. neo4j-admin allows several."""
        found = self._with(role)
        if not found or (len(found) > 1 and self._table.header[found[0]].startswith("~")):
            gremlin = next(name for name, meaning in GREMLIN_ROLES.items() if meaning == role)
            problem = (
                f"the header has {len(found)} {gremlin} or :{role.upper()} columns. Give it exactly one."
            )
            raise self.file.error(problem, self._table.skip)
        return found

    def _array_mark(self) -> str:
        """What parts the items of an array: ";", unless no array has one and some have another mark."""
        labels = [] if self.holds_edges else self._with("label")
        arrays = [*labels, *(at for at, field in enumerate(self._fields) if field.array)]
        cells = [(at, row[at]) for row in self._table.sample for at in arrays if at < len(row)]
        if any(";" in cell for _, cell in cells):
            return ";"
        # A text may well hold a comma, but a label or a number hardly does.
        strict = [cell for at, cell in cells if at in labels or self._fields[at].kind is not Kind.TEXT]
        if any(re.search(r"\S\|\S", cell) for _, cell in cells):
            return "|"
        if any(re.search(r"\w,\w", cell) for cell in strict) and not self._table.decimal_commas:
            return ","
        return ";"

    def _split(self, cell: str) -> list[str]:
        if isinstance(cell, Several):
            return list(cell.items)
        parts = (part.strip().replace("\\" + self._mark, self._mark) for part in self._parting.split(cell))
        return [part for part in parts if part]

    def _values(self, at: int, cell: str) -> list[str]:
        if self._fields[at].kind is Kind.NUMBER and cell.lower() == "nan":
            return []
        return self._split(cell) if self._fields[at].array else [cell] if cell else []

    def _id(self, cells: list[str], end: int = 0) -> str:
        key = self._keys[end]
        return str(cells[key[0]]) if len(key) == 1 else " ".join(cells[at] for at in key)

    @cached_property
    def scope(self) -> str:
        return hashlib.sha256(f"{self.file.scope} {self.space}".encode()).hexdigest()[:12]

    def survey(self) -> set[str]:
        """The first pass, which settles the columns' kinds. Returns the node ids."""
        ids: set[str] = set()
        may_repeat = self._table.header[self._keys[0][0]].startswith("~")

        def look(rows: Iterator[Row]) -> None:
            ids.clear()
            self._columns = {
                at: ValueColumn(self.file, field.name, field.kind, decimal_commas=self._table.decimal_commas)
                for at, field in enumerate(self._fields)
                if not field.role or (field.role == "id" and field.name)
            }
            for line, cells in self._with_ids(rows):
                self._see(cells, line)
                if not self.holds_edges:
                    if (node := self._id(cells)) in ids and not may_repeat:
                        problem = f"the id {node!r} is used twice. Give each node an id of its own."
                        raise self.file.error(problem, line)
                    ids.add(node)

        self._table.survey(look)
        if self._mark not in (";", self.given_mark):
            rule = f"--map '{TableRules(self.file).table}=arrays:MARK'"
            self.file.notice(
                f"arrays and labels are parted at {self._mark!r}. For another mark, give {rule}."
            )
        for column in self._columns.values():
            column.settle()
        return ids

    def _with_ids(self, rows: Iterator[Row]) -> Iterator[Row]:
        return self._table.with_cells(rows, [at for key in self._keys for at in key])

    def _see(self, cells: list[str], line: int) -> None:
        for at, column in self._columns.items():
            if cells[at] and not column.name:
                raise self.file.error(
                    f"column {at + 1} has a value but no name. Name it in the header.", line
                )
            for value in self._values(at, cells[at]):
                column.see(value, line)

    def _properties(self, cells: list[str]) -> list[tuple[str, Literal]]:
        return [
            (column.name, column.literal(value))
            for at, column in self._columns.items()
            for value in self._values(at, cells[at])
        ]

    def nodes(self) -> Iterator[Record]:
        labels, scope = self._with("label"), self.scope
        common = [field.label for field in self._fields if field.label]
        for line, cells in self._with_ids(self._table.rows()):
            node = Ref(self._id(cells), True, scope)
            types = [*common, *(label for at in labels for label in self._split(cells[at]))]
            yield NodeRecord(node, tuple(dict.fromkeys(types)), line)
            for name, value in self._properties(cells):
                yield FactRecord(node, name, value, (), line)

    def edges(self, tables: "Sequence[PropertyTable]", declared: "DeclaredNodes") -> Iterator[Record]:
        labels = self._with("label")
        start, end = (_Endpoints(self, tables, declared, self._fields[key[0]].space) for key in self._keys)
        for line, cells in self._with_ids(self._table.rows()):
            relation = (cells[labels[0]] if labels else "") or UNTYPED_RELATION
            qualifiers = tuple(sorted(self._properties(cells), key=lambda pair: pair[0]))
            subject, target = start.ref(self._id(cells), line), end.ref(self._id(cells, 1), line)
            yield FactRecord(subject, relation, target, qualifiers, line)


# By id space and id: the files that declare a node.
DeclaredNodes = dict[str, dict[str, tuple[PropertyTable, ...]]]


class _Endpoints:
    """Finds the node file that declares an edge's end, so that a node's scope depends on that file alone."""

    def __init__(
        self, edges: PropertyTable, tables: Sequence[PropertyTable], declared: DeclaredNodes, space: str
    ) -> None:
        self._file, self._folder = edges.file, edges.folder
        if space not in declared:
            which = f"the id space {space!r}" if space else "ids that have no id space"
            advice = "Pass the node and edge files together, with matching headers."
            raise self._file.error(f"no node file declares {which}. {advice}")
        self._declared = declared[space]
        self._undeclared = min(self._nearest([table for table in tables if table.space == space]))

    def ref(self, node: str, line: int) -> Ref:
        found = self._nearest(self._declared.get(node, ()))
        if len(found) > 1:
            files = " and ".join(map(str, found.values()))
            advice = "Import each node file with its own edges in a separate command, or use id spaces."
            raise self._file.error(f"the id {node!r} is declared in {files}. {advice}", line)
        return Ref(node, True, next(iter(found), self._undeclared))

    def _nearest(self, tables: Sequence[PropertyTable]) -> dict[str, Path]:
        """The scopes and paths of those beside the edge file, or else of all."""
        beside = [table for table in tables if table.folder == self._folder]
        return {table.scope: table.file.path for table in beside or tables}
