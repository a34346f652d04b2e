"""Properties and qualifiers as the typed cells of a property graph, and back.

A cell is what other tools read. Where it cannot tell all (a language, a qualifier on a property, a character
that XML forbids), the exact values go into the element's `factwalk` cell as JSON.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from factwalk.formats.rdf.iris import datatype_of
from factwalk.formats.textfile import composed
from factwalk.graphs.store.contents import StoredStatement
from factwalk.graphs.terms import Kind, Literal

EXTRA = "factwalk"
_SHIELD = "factwalk~"
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")
_TYPES = (
    (Kind.NUMBER, "long", re.compile(r"-?\d{1,18}", re.ASCII)),
    (Kind.NUMBER, "double", re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)),
    (Kind.BOOLEAN, "boolean", re.compile("true|false")),
    (Kind.DATE, "date", re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)),
    (
        Kind.DATE,
        "datetime",
        re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?", re.ASCII),
    ),
)
KINDS = {name: kind for kind, name, _ in _TYPES}


def legible(text: str) -> str:
    """The nearest text that comes through XML, CSV and their readers unchanged."""
    return composed(_UNWRITABLE.sub("\ufffd", text.replace("\r\n", "\n")).strip())


def shielded(name: str, *, unless: bool = True) -> str:
    """An id, type or name as it is written: as it stands if that is safe, and else encoded."""
    if unless and name and name == legible(name) and not name.startswith(_SHIELD):
        return name
    return _SHIELD + quote(name, safe="")


def unshielded(written: str) -> str:
    return unquote(written.removeprefix(_SHIELD)) if written.startswith(_SHIELD) else written


@dataclass(frozen=True)
class PropertyColumn:
    name: str
    type: str = "string"
    is_list: bool = False


@dataclass
class ColumnSurvey:
    """Finds the narrowest type that holds all values of each name."""

    _types: dict[str, list[tuple[Kind, str, re.Pattern[str]]]] = field(default_factory=dict)
    _lists: set[str] = field(default_factory=set)

    def see(self, statements: Iterable[StoredStatement]) -> None:
        for name, values in _by_name(statements).items():
            if len(values) > 1:
                self._lists.add(name)
            self._types[name] = [
                (kind, type, spelling)
                for kind, type, spelling in self._types.get(name, _TYPES)
                if all((v := _value(s)).kind is kind and spelling.fullmatch(v.text) for s in values)
            ]

    def columns(self) -> list[PropertyColumn]:
        return [
            PropertyColumn(name, types[0][1] if types else "string", name in self._lists)
            for name, types in self._types.items()
        ]


@dataclass(frozen=True)
class PropertyCells:
    """The columns of the nodes or of the edges, and how a format writes a list in one cell."""

    columns: Mapping[str, PropertyColumn]
    join: Callable[[PropertyColumn, list[str]], str]
    split: Callable[[str], list[str]]

    def write(self, statements: Iterable[StoredStatement], **extra: object) -> tuple[dict[str, str], str]:
        """The cells by name, and the extra cell, which also carries `extra`."""
        cells, exact = {}, {}
        for name, values in _by_name(statements).items():
            cells[name] = self._cell(self.columns[name], values)
            if self._plain(self.columns[name], cells[name]) != values:
                exact[name] = list(map(_to_json, values))
        extra = {key: value for key, value in {**extra, "exact": exact}.items() if value}
        return cells, json.dumps(extra, separators=(",", ":")) if extra else ""

    def read(self, cells: Mapping[str, str], extra: Mapping[str, Any]) -> list[StoredStatement]:
        exact = {
            name: [_from_json(name, v) for v in values] for name, values in extra.get("exact", {}).items()
        }
        statements = []
        for name in dict.fromkeys([*cells, *exact]):
            column, cell = self.columns.get(name, PropertyColumn(name)), cells.get(name, "")
            # Someone may have corrected the cell since.
            unedited = name in exact and self._cell(column, exact[name]) == cell
            statements += exact[name] if unedited else self._plain(column, cell)
        return statements

    def _cell(self, column: PropertyColumn, values: Sequence[StoredStatement]) -> str:
        texts = [legible(_value(statement).text) for statement in values]
        return legible(self.join(column, texts)) if column.is_list else texts[0]

    def _plain(self, column: PropertyColumn, cell: str) -> list[StoredStatement]:
        texts = (self.split(cell) if column.is_list else [cell]) if cell else []
        return [
            StoredStatement(column.name, Literal(text, KINDS.get(column.type, Kind.TEXT))) for text in texts
        ]


def of_qualifiers(statement: StoredStatement) -> list[StoredStatement]:
    """An edge's qualifiers, in the form of a node's properties."""
    return [StoredStatement(key, value) for key, value in statement.qualifiers]


def _value(statement: StoredStatement) -> Literal:
    assert isinstance(statement.object, Literal)
    return statement.object


def _by_name(statements: Iterable[StoredStatement]) -> dict[str, list[StoredStatement]]:
    groups = defaultdict(list)
    for statement in statements:
        # The datatype that the value would be given anyway need not be written down.
        usual = statement.tags != ("",) and statement.tags == (datatype_of(_value(statement)),)
        groups[statement.relation].append(statement._replace(tags=("",)) if usual else statement)
    return groups


def _to_json(statement: StoredStatement) -> list[object]:
    value = _value(statement)
    return [value.text, value.kind, statement.tags, [(k, v.text, v.kind) for k, v in statement.qualifiers]]


def _from_json(name: str, value: list[Any]) -> StoredStatement:
    text, kind, tags, qualifiers = value
    pairs = tuple((str(key), Literal(str(text), Kind(kind))) for key, text, kind in qualifiers)
    return StoredStatement(name, Literal(str(text), Kind(kind)), pairs, False, tuple(map(str, tags)))
