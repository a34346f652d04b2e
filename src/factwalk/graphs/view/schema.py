"""A graph's tables and columns, as data."""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self, TypeVar

from sqlglot.dialects.sqlite import SQLite
from sqlglot.parser import Parser

from factwalk.graphs.terms import Kind, Relation
from factwalk.text import VOWEL_SIGNS, composed, fold, spoken

_PLAIN = re.compile(rf"[^\W\d_][\w{VOWEL_SIGNS}]*")
_PART = re.compile(rf"(?:[^\W_]|[{VOWEL_SIGNS}])+")
# The words that SQLite or the parser refuses as a bare name.
_RESERVED = re.compile(
    """add|all|alter|and|any|as|autoincrement|between|case|cast|check|collate|commit|constraint|create|cross
    |current_date|current_time|current_timestamp|default|deferrable|delete|distinct|drop|else|escape|except
    |exists|false|fetch|for|foreign|from|full|glob|grant|group|having|if|ilike|in|index|inner|insert|intersect
    |into|is|isnull|join|lateral|left|like|limit|natural|not|nothing|notnull|null|offset|on|or|order|outer
    |primary|qualify|raise|references|regexp|returning|revoke|right|rollback|select|set|table|then|to
    |transaction|true|union|unique|update|using|values|when|where|window|with|xor|sqlite_.*""",
    re.IGNORECASE | re.VERBOSE,
)


class _Dialect(SQLite):
    class Tokenizer(SQLite.Tokenizer):
        # SQLite has no nested types, so `object < 5` is a comparison and not the start of one.
        KEYWORDS = {  # noqa: RUF012
            word: token
            for word, token in SQLite.Tokenizer.KEYWORDS.items()
            if token not in Parser.NESTED_TYPE_TOKENS or _RESERVED.fullmatch(word)
        }


DIALECT = _Dialect()


class Shared:
    """Copies of a query's tree go on pointing at the same object."""

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Shown(StrEnum):
    """What a cell shows of a node."""

    NAME = "name"
    ID = "id"
    # The value that the link's target column has for the node, or else the node's name.
    KEY = "key"


@dataclass(eq=False)
class Column(Shared):
    """`name` has no spaces. It, `header` and `aliases` all resolve in a query, in any letter case."""

    table: "Table" = field(repr=False)
    name: str
    header: str
    kind: Kind = Kind.TEXT
    unit: str = ""
    # The relation whose facts the cells are. None for what a node is called, and for qualifiers.
    relation: Relation | None = None
    # What the overlay or the graph also calls it.
    aliases: tuple[str, ...] = ()
    # For a relation's `subject` or `object`: an alias that says what stands there, such as `engineer`.
    role: str = ""
    # The column that this one joins to.
    link: "Column | None" = field(default=None, repr=False)
    # For a column that shows a linked node's name: the column beside it that holds the node's id.
    twin: "Column | None" = field(default=None, repr=False)
    # For a column whose cells list several values: the column of another table that has them one a row.
    listed: "Column | None" = field(default=None, repr=False)
    # False for what was added to an imported table so that it can be joined. `*` leaves that out.
    starred: bool = True
    note: str = ""
    # Whether the import left out cells that it could not read, and whether the amounts differ in their unit.
    has_unread: bool = False
    mixes_units: bool = False
    # Where a cell comes from: the row's node, its fact's far end, or the qualifier under this key.
    own: bool = field(default=False, repr=False)
    qualifier: str | None = field(default=None, repr=False)
    shown: Shown = field(default=Shown.NAME, repr=False)

    def __str__(self) -> str:
        return f"{self.table.name}.{self.name}"

    @property
    def is_key(self) -> bool:
        return self.table.key == (self,)

    @property
    def label(self) -> str:
        """The name that tells a reader most, of those that resolve in a query."""
        return self.role or self.name

    @property
    def named_in(self) -> "Column | None":
        """Where the names in this column stand as their own rows' names, in a table that was derived."""
        table = self.twin.link.table if self.twin and self.twin.link else None
        return table.naming[0] if table and not table.imported else None

    @property
    def wording(self) -> str:
        """The column in plain words."""
        if self.relation and (self.relation.wording or self.table.relation):
            words = self.relation.wording or self.table.wording
            return f"{words} id" if self.link else words
        return spoken(self.header)


@dataclass(eq=False)
class Table(Shared):
    """The nodes of `type`, or with `relation`, that relation's facts: all, or those about `type`."""

    name: str
    header: str
    rows: int
    type: str = ""
    relation: Relation | None = None
    imported: bool = False
    columns: list[Column] = field(default_factory=list, repr=False)
    key: tuple[Column, ...] = field(default=(), repr=False)
    # The columns that name a row: one, a first and a last name, or none.
    naming: tuple[Column, ...] = field(default=(), repr=False)
    aliases: tuple[str, ...] = ()
    # An undirected relation has each pair both ways round.
    undirected: bool = False

    def __str__(self) -> str:
        return self.name

    @property
    def wording(self) -> str:
        return self.relation.wording if self.relation and self.relation.wording else spoken(self.header)

    @property
    def note(self) -> str:
        return "Each pair is listed both ways round." if self.undirected else ""

    def column(self, name: str) -> Column | None:
        return called(name, self.columns)


@dataclass(frozen=True)
class Schema:
    tables: tuple[Table, ...]

    def table(self, name: str) -> Table | None:
        return called(name, self.tables)

    @property
    def columns(self) -> list[Column]:
        return [column for table in self.tables for column in table.columns]

    @property
    def links(self) -> list[tuple[Column, Column]]:
        """Each column that refers to another, with that other."""
        return [(column, column.link) for column in self.columns if column.link]

    def to_json(self) -> dict[str, Any]:
        return {"tables": [_table_json(table) for table in self.tables]}


_Named = TypeVar("_Named", Table, Column)


def called(name: str, among: Iterable[_Named]) -> _Named | None:
    """The one with this name or header, else the only one that differs in spacing or has it as an alias."""
    parts, bare = list(among), _bare(name)
    exact = [p for p in parts if p.name.lower() == name.lower()] or [p for p in parts if p.header == name]
    found = (
        exact
        or [part for part in parts if bare in (_bare(part.name), _bare(part.header))]
        or [part for part in parts if bare in map(_bare, part.aliases)]
    )
    return found[0] if exact or len(found) == 1 else None


def _bare(name: str) -> str:
    return fold(re.sub(r"[\s_-]", "", name))


def sql_name(header: str, taken: Container[str]) -> str:
    """The header itself if SQL takes it bare, else its words joined by `_`. `taken` is in lower case."""
    name = header
    if not _PLAIN.fullmatch(header):
        name = "_".join(_PART.findall(composed(header.replace("%", " percent ").lower()))) or "column"
    if not _PLAIN.fullmatch(name) or name.lower().startswith("sqlite_"):
        name = f"n_{name}"
    if _RESERVED.fullmatch(name):
        name += "_"
    stem, number = name.rstrip("_"), 1
    while name.lower() in taken:
        name = f"{stem}_{(number := number + 1)}"
    return name


def _table_json(table: Table) -> dict[str, Any]:
    return {
        "name": table.name,
        "header": table.header,
        "rows": table.rows,
        "key": [column.name for column in table.key],
        "named_by": [column.name for column in table.naming],
        "note": table.note,
        "columns": [
            {
                "name": column.name,
                "header": column.header,
                "kind": column.kind.value,
                "unit": column.unit,
                "link": str(column.link) if column.link else None,
                "aliases": list(column.aliases),
                "note": column.note,
            }
            for column in table.columns
        ],
    }
