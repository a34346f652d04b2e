"""Node and edge tables with Gremlin (`~id`) or neo4j-admin (`:ID`) headers."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from factwalk.formats.tables import Row, Table
from factwalk.formats.triples import UNTYPED_RELATION
from factwalk.formats.values import Column
from factwalk.graphs.records import FactRecord, NodeRecord, Record, Ref
from factwalk.graphs.terms import Kind, Literal

_GREMLIN_ROLES = {"~id": "id", "~label": "label", "~from": "start_id", "~to": "end_id"}
_ROLES = {"id": "id", "label": "label", "type": "label", "start_id": "start_id", "end_id": "end_id"}
_KINDS = {
    **dict.fromkeys(("byte", "short", "int", "integer", "long", "float", "double"), Kind.NUMBER),
    **dict.fromkeys(("date", "datetime", "localdatetime"), Kind.DATE),
    **dict.fromkeys(("bool", "boolean"), Kind.BOOLEAN),
    **dict.fromkeys(("string", "char", "time", "localtime", "duration", "point"), Kind.TEXT),
}
_HEADER = re.compile(r"(.*?)(?<!\\):\s*+(\w++)\s*+(?:\(([^)]*+)\))?\s*+(?:\{[^}]*+\})?\s*+(\[\])?", re.S)
_ARRAY_SEPARATOR = re.compile(r"(?<!\\);")


@dataclass(frozen=True)
class _Field:
    """One header cell, such as `born:int`, `tags:string[]` or `code:ID(Airport)`."""

    name: str
    role: str = ""
    kind: Kind | None = None
    space: str = ""
    array: bool = False

    @classmethod
    def parse(cls, cell: str) -> "_Field":
        if role := _GREMLIN_ROLES.get(cell.lower()):
            return cls("", role)
        if match := _HEADER.fullmatch(cell):
            name, word = match[1].strip().replace("\\:", ":"), match[2].lower()
            if word == "ignore":
                return cls(name, "ignore")
            if word in _KINDS:
                return cls(name, kind=_KINDS[word], array=bool(match[4]))
            # "dc:type" is a property with a prefix, while "kind:TYPE" and ":type" are the role.
            if word in _ROLES and (word not in ("label", "type") or not name or match[2].isupper()):
                return cls(name if word == "id" else "", _ROLES[word], Kind.TEXT, (match[3] or "").strip())
        return cls(cell.replace("\\:", ":"))

    def values(self, cell: str) -> list[str]:
        return _split(cell) if self.array else [cell] if cell else []


def _split(cell: str) -> list[str]:
    parts = (part.strip().replace("\\;", ";") for part in _ARRAY_SEPARATOR.split(cell))
    return [part for part in parts if part]


def is_property_header(cells: list[str]) -> bool:
    return any(_Field.parse(cell).role in ("id", "start_id", "end_id") for cell in cells)


class PropertyTable:
    """A file of nodes or of edges."""

    def __init__(self, table: Table) -> None:
        self.file = table.file
        self._table = table
        self._fields = [_Field.parse(cell) for cell in table.header]
        self._columns: dict[int, Column] = {}
        self.holds_edges = bool(self._with("start_id") or self._with("end_id"))
        self._keys = [self._only(role) for role in (("start_id", "end_id") if self.holds_edges else ("id",))]
        self.space = self._fields[self._keys[0]].space

    def _with(self, role: str) -> list[int]:
        return [at for at, field in enumerate(self._fields) if field.role == role]

    def _only(self, role: str) -> int:
        if len(found := self._with(role)) != 1:
            gremlin = next(name for name, meaning in _GREMLIN_ROLES.items() if meaning == role)
            problem = (
                f"the header has {len(found)} {gremlin} or :{role.upper()} columns. Give it exactly one."
            )
            raise self.file.error(problem, self._table.skip)
        return found[0]

    def scope(self, space: str) -> str:
        return hashlib.sha256(f"{self.file.scope} {space}".encode()).hexdigest()[:12]

    def survey(self) -> set[str]:
        """The first pass, which settles the columns' kinds. Returns the node ids."""
        ids: set[str] = set()

        def look(rows: Iterator[Row]) -> None:
            ids.clear()
            self._columns = {
                at: Column(self.file, field.name, field.kind, decimal_commas=self._table.decimal_commas)
                for at, field in enumerate(self._fields)
                if not field.role or (field.role == "id" and field.name)
            }
            for line, cells in rows:
                self._see(cells, line)
                if not self.holds_edges:
                    if (node := cells[self._keys[0]]) in ids and self._table.header[self._keys[0]][0] != "~":
                        problem = f"the id {node!r} is used twice. Give each node an id of its own."
                        raise self.file.error(problem, line)
                    ids.add(node)

        self._table.survey(look)
        for column in self._columns.values():
            column.settle()
        return ids

    def _see(self, cells: list[str], line: int) -> None:
        for at in self._keys:
            if not cells[at]:
                raise self.file.error(
                    f"{self._table.header[at]} is empty. Fill it in or remove the row.", line
                )
        for at, column in self._columns.items():
            if cells[at] and not column.name:
                raise self.file.error(
                    f"column {at + 1} has a value but no name. Name it in the header.", line
                )
            for value in self._fields[at].values(cells[at]):
                column.see(value, line)

    def _properties(self, cells: list[str]) -> list[tuple[str, Literal]]:
        return [
            (column.name, column.literal(value))
            for at, column in self._columns.items()
            for value in self._fields[at].values(cells[at])
        ]

    def nodes(self) -> Iterator[Record]:
        labels, scope = self._with("label"), self.scope(self.space)
        for line, cells in self._table.rows():
            node = Ref(cells[self._keys[0]], True, scope)
            yield NodeRecord(node, tuple(dict.fromkeys(t for at in labels for t in _split(cells[at]))), line)
            for name, value in self._properties(cells):
                yield FactRecord(node, name, value, (), line)

    def edges(self, declared: "DeclaredNodes") -> Iterator[Record]:
        labels = self._with("label")
        start_at, end_at = self._keys
        start, end = (_Endpoints(self, declared, self._fields[at].space) for at in self._keys)
        for line, cells in self._table.rows():
            relation = (cells[labels[0]] if labels else "") or UNTYPED_RELATION
            qualifiers = tuple(sorted(self._properties(cells), key=lambda pair: pair[0]))
            yield FactRecord(
                start.ref(cells[start_at], line), relation, end.ref(cells[end_at], line), qualifiers, line
            )


DeclaredNodes = Sequence[tuple[PropertyTable, set[str]]]


class _Endpoints:
    """Finds the node file that declares an edge's end, so that a node's scope depends on that file alone."""

    def __init__(self, edges: PropertyTable, declared: DeclaredNodes, space: str) -> None:
        self._file = edges.file
        tables = [(table, ids) for table, ids in declared if table.space == space]
        if not tables:
            which = f"the id space {space!r}" if space else "ids that have no id space"
            advice = "Pass the node and edge files together, with matching headers."
            raise self._file.error(f"no node file declares {which}. {advice}")
        folder = self._file.path.absolute().parent
        self._tiers = [
            [
                (ids, table.scope(space), table.file.path)
                for table, ids in tables
                if (table.file.path.absolute().parent == folder) is beside
            ]
            for beside in (True, False)
        ]
        self._undeclared = min(scope for _, scope, _ in self._tiers[0] or self._tiers[1])

    def ref(self, node: str, line: int) -> Ref:
        for tier in self._tiers:
            if found := {scope: path for ids, scope, path in tier if node in ids}:
                if len(found) > 1:
                    files = " and ".join(map(str, found.values()))
                    advice = (
                        "Import each node file with its own edges in a separate command, or use id spaces."
                    )
                    raise self._file.error(f"the id {node!r} is declared in {files}. {advice}", line)
                return Ref(node, True, next(iter(found)))
        return Ref(node, True, self._undeclared)
