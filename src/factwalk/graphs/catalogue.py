"""What a graph remembers of the tables that it was made from."""

from dataclasses import dataclass, field

from factwalk.graphs.terms import Kind


@dataclass(frozen=True)
class ColumnEntry:
    """A column under its own header. Its cells are the facts of the relation whose id is `relation`.

    `kind` overrules that of the literals: whole-number ids are stored as text, so that search finds them.
    A column without a value has no facts, so the graph may not know its relation.
    """

    name: str
    relation: str
    kind: Kind = Kind.TEXT
    unit: str = ""
    # For a link: the other table's name, and its column whose values the cells held. That column may be a
    # link in turn. Where there is no such column, or no row had the value, the cell is the node's name.
    target: str = ""
    target_column: str = ""
    # How many cells could not be read as `kind`, so that a figure leaves them out, and a sentence on them.
    unread: int = 0
    note: str = ""
    # Whether its text is amounts in different units, which must not be added up.
    mixes_units: bool = False
    # What people call it, as an overlay says.
    aliases: tuple[str, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class TableEntry:
    """A table under its own name. Its rows are the nodes of `type`, and `key` names the key's columns."""

    name: str
    type: str
    columns: tuple[ColumnEntry, ...]
    key: tuple[str, ...] = ()
    rows: int = 0
    naming: tuple[str, ...] = ()  # the columns that the rows' names are made from
