"""What the stages of binding share."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from factwalk.answering.query.clues import Clue
from factwalk.answering.query.links import LinkHop
from factwalk.graphs.view import Cell, Column, QueryError, Rows, RowSource, Table, TableView, reference


class Unsound(QueryError):
    """The query would run, but its result would mean nothing."""


class Lacking(QueryError):
    """The query needs a column or a value that the graph does not have."""


@dataclass
class Binding:
    """One query on its way. `said` is all that the user has written, with the queries of earlier answers."""

    view: TableView
    said: str
    clues: Sequence[Clue]
    # Asked where a join repeats a table's rows: does the question count each of them once?
    counts_once: Callable[[Table, Table], bool]
    # What was mended, for those who watch, and what the reader of the answer should know.
    mends: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    # The values that the question gives and no row has.
    absent: list[str] = field(default_factory=list)

    def rows(self, query: exp.Expr, limit: int = 1) -> list[tuple[Cell, ...]]:
        return self.view.run(query, limit).rows


@dataclass(frozen=True, eq=False)
class Bound:
    """The model selected the result's first `asked` columns, and the column `answer` gives `values`."""

    result: Rows
    asked: int
    answer: int | None
    mends: tuple[str, ...]
    notes: tuple[str, ...]


def selects(tree: exp.Expr) -> list[exp.Select]:
    """The innermost first."""
    return list(tree.find_all(exp.Select))[::-1]


def joins_of(select: exp.Select) -> list[exp.Join]:
    return list(select.args.get("joins") or ())


def entries(select: exp.Select) -> Iterator[exp.Expr]:
    """What follows FROM and each JOIN."""
    return (clause.this for clause in [select.args.get("from_"), *joins_of(select)] if clause)


def column_in(source: RowSource, column: Column) -> exp.Column:
    return reference(source, next(output for output in source.outputs if output.column is column))


def cell_node(cell: Any) -> exp.Expr:
    return exp.Literal.string(cell) if isinstance(cell, str) else exp.Literal.number(cell)


def from_column(column: Column) -> exp.Select:
    return exp.select(exp.column(column.name)).from_(exp.table_(column.table.name))


def joined(select: exp.Select, near: str, hop: LinkHop, side: str = "") -> tuple[exp.Join, str]:
    """A join of the hop's table to the entry called `near`, and the name that the table gets."""
    table = hop.far.table
    taken = {entry.alias_or_name.lower() for entry in select.root().find_all(exp.Table, exp.Subquery)}
    names = (table.name if n == 1 else f"{table.name}_{n}" for n in range(1, len(taken) + 2))
    name = next(name for name in names if name.lower() not in taken)
    entry = exp.table_(table.name, alias=None if name == table.name else name)
    on = exp.column(hop.near.name, near).eq(exp.column(hop.far.name, name))
    return exp.Join(this=entry, on=on, side=side or None), name
