"""Properties and qualifiers as the typed cells of a property graph, and back.

A cell is what other tools read. Where it cannot tell all (a language, a qualifier on a property, a character
that XML forbids), the exact values go into the element's `factwalk` cell as JSON.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, unquote

from factwalk.formats.rdf.iris import datatype_of
from factwalk.graphs.store.contents import StoredStatement
from factwalk.graphs.terms import Kind, Literal
from factwalk.text import composed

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
_UNTAGGED = ("",)

# As the `factwalk` cell lists it: the text, the kind, the tags, and each qualifier's name, text and kind.
CellValue = tuple[str, Kind, tuple[str, ...], tuple[tuple[str, str, Kind], ...]]
ValuesByName = dict[str, list[CellValue]]


def legible(text: str) -> str:
    """The nearest text that comes through XML, CSV and their readers unchanged."""
    if text.isascii() and text.isprintable():  # a short cut for most values
        return text.strip()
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

    _types: dict[str, Sequence[tuple[Kind, str, re.Pattern[str]]]] = field(default_factory=dict)
    _lists: set[str] = field(default_factory=set)

    def see(self, found: ValuesByName) -> None:
        for name, values in found.items():
            if len(values) > 1:
                self._lists.add(name)
            fitting = self._types.setdefault(name, _TYPES)
            for text, kind, _, _ in values if fitting else ():
                fitting = [type for type in fitting if type[0] is kind and type[2].fullmatch(text)]
            self._types[name] = fitting

    def columns(self) -> dict[str, PropertyColumn]:
        return {
            name: PropertyColumn(name, types[0][1] if types else "string", name in self._lists)
            for name, types in self._types.items()
        }


@dataclass(frozen=True)
class PropertyCells:
    """The columns of the nodes or of the edges, and how a format writes a list in one cell."""

    columns: Mapping[str, PropertyColumn]
    join: Callable[[list[str]], str]
    split: Callable[[str], list[str]]

    def write(self, found: ValuesByName, *, local: bool = False) -> tuple[dict[str, str], str]:
        """The cells by name, and the extra cell, which also tells whether a node's id is `local`."""
        cells, exact = {}, {}
        for name, values in found.items():
            column = self.columns[name]
            cells[name] = self._cell(column, values)
            if self._plain(column, cells[name]) != values:
                exact[name] = values
        if not exact:
            return cells, '{"local":true}' if local else ""
        extra = {"local": True, "exact": exact} if local else {"exact": exact}
        return cells, json.dumps(extra, separators=(",", ":"))

    def read(self, cells: Mapping[str, str], extra: Mapping[str, Any]) -> Iterator[tuple[str, CellValue]]:
        """Each value, with its name."""
        exact = {name: list(map(_from_json, values)) for name, values in extra.get("exact", {}).items()}
        for name in dict.fromkeys([*cells, *exact]):
            column, cell = self.columns.get(name, PropertyColumn(name)), cells.get(name, "")
            # Someone may have corrected the cell since.
            unedited = name in exact and self._cell(column, exact[name]) == cell
            for value in exact[name] if unedited else self._plain(column, cell):
                yield name, value

    def _cell(self, column: PropertyColumn, values: Sequence[CellValue]) -> str:
        if column.is_list:
            return legible(self.join([legible(text) for text, _, _, _ in values]))
        return legible(values[0][0])

    def _plain(self, column: PropertyColumn, cell: str) -> list[CellValue]:
        """What a cell says by itself."""
        kind = KINDS.get(column.type, Kind.TEXT)
        if cell and column.is_list:
            return [(text, kind, _UNTAGGED, ()) for text in self.split(cell)]
        return [(cell, kind, _UNTAGGED, ())] if cell else []


def by_name(statements: Iterable[StoredStatement]) -> ValuesByName:
    """The values among a node's statements."""
    found: ValuesByName = {}
    for name, value, qualifiers, _, tags in statements:
        if isinstance(value, Literal):
            # The datatype that the value would be given anyway need not be written down.
            tags = _UNTAGGED if tags == _UNTAGGED or tags == (datatype_of(value),) else tags
            further = tuple((key, v.text, v.kind) for key, v in qualifiers) if qualifiers else ()
            found.setdefault(name, []).append((value.text, value.kind, tags, further))
    return found


def _from_json(value: list[Any]) -> CellValue:
    text, kind, tags, qualifiers = value
    further = tuple((str(key), str(text), Kind(kind)) for key, text, kind in qualifiers)
    return str(text), Kind(kind), tuple(map(str, tags)), further
