"""What a graph remembers of the tables that it was made from."""

from dataclasses import dataclass

from factwalk.graphs.terms import Kind


@dataclass(frozen=True)
class ColumnEntry:
    """A column under its own header. Its cells are the facts of the relation whose id is `relation`."""

    name: str
    relation: str
    kind: Kind = Kind.TEXT
    unit: str = ""
    # For a link: the other table's name, and its column whose values the cells held.
    target: str = ""
    target_column: str = ""


@dataclass(frozen=True)
class TableEntry:
    """A table under its own name. Its rows are the nodes of `type`, and `key` names the key's columns."""

    name: str
    type: str
    columns: tuple[ColumnEntry, ...]
    key: tuple[str, ...] = ()
