"""A parsed query, and what its names stand for once they are resolved."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass, field

from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError

from factwalk.graphs.view.errors import QueryError
from factwalk.graphs.view.schema import DIALECT, Column, Shared, Table, sql_name
from factwalk.text import shorten

_LONGEST_QUERY = 100_000
TOO_DEEP = "The query is nested too deeply. Simplify it, and write a long chain of OR as IN."
ONLY_SELECT = "Give one SELECT statement. The view can only be read."
# It would warn on stderr about each statement that it knows only as a command.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


@dataclass(eq=False)
class Output(Shared):
    """A column that a table or a subquery gives. `expression` computes it, where it is no stored `column`."""

    name: str
    column: Column | None = None
    expression: exp.Expr | None = None
    aliased: bool = False


@dataclass(eq=False)
class RowSource(Shared):
    """One entry of a FROM clause: a table of the view, or a subquery."""

    alias: str
    outputs: list[Output]
    table: Table | None = None
    query: exp.Expr | None = None
    # The outputs that USING merged with an earlier table's.
    merged: set[Output] = field(default_factory=set)

    def output(self, name: str) -> Output | None:
        if self.table:
            column = self.table.column(name)
            return next((output for output in self.outputs if output.column is column), None)
        spelled = [output for output in self.outputs if output.name.lower() == name.lower()]
        stored = (
            o for o in self.outputs if o.column and not o.aliased and o.column.table.column(name) is o.column
        )
        return spelled[0] if spelled else next(stored, None)


@dataclass(frozen=True)
class CheckedStatement:
    """A checked query. In `tree`, each `*` is spelled out and each column has its table's alias."""

    tree: exp.Query
    sql: str
    outputs: list[Output]
    notes: list[str]

    @property
    def columns(self) -> dict[Table, list[Column]]:
        """The tables that it reads, each with the columns that it names."""
        named: dict[Table, list[Column]] = {}
        for node in self.tree.find_all(exp.Table, exp.Column, bfs=False):
            if (source := source_of(node)) and source.table:
                columns = named.setdefault(source.table, [])
                columns += [column] if (column := column_of(node)) and column not in columns else []
        return named


def source_of(node: exp.Expr) -> RowSource | None:
    """The FROM entry that a resolved table is, or that a resolved column belongs to."""
    return node.meta.get("source")


def output_of(node: exp.Expr) -> Output | None:
    return node.meta.get("output") if isinstance(node, exp.Column) else None


def column_of(node: exp.Expr) -> Column | None:
    """The view's column that a resolved expression merely names, also through subqueries."""
    output = output_of(node.unalias().unnest())
    return output.column if output else None


def sources_of(select: exp.Expr) -> list[RowSource]:
    return [source for entry in entries(select) if (source := source_of(entry))]


def outputs_of(query: exp.Expr) -> list[Output]:
    return list(query.meta["outputs"])


def own_nodes(root: exp.Expr) -> Iterator[exp.Expr]:
    """The nodes under `root`. A subquery is among them, but not its parts."""
    return root.walk(bfs=False, prune=lambda node: node is not root and is_query(node))


def conjuncts(condition: exp.Expr) -> list[exp.Expr]:
    """The parts of a condition that must all hold."""
    condition = condition.unnest() if isinstance(condition, exp.Paren) else condition
    if isinstance(condition, exp.And):
        return conjuncts(condition.this) + conjuncts(condition.expression)
    return [condition]


def conditions_of(node: exp.Expr) -> list[exp.Expr]:
    """The conjuncts of a SELECT's WHERE, or of a join's ON."""
    if where := node.args.get("where"):
        return conjuncts(where.this)
    return conjuncts(node.args["on"]) if node.args.get("on") else []


def sql_of(tree: exp.Expr) -> str:
    try:
        return DIALECT.generate(tree, comments=False, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError as error:
        raise QueryError(f"The query cannot run in SQLite: {error}.") from None


def parse(sql: str) -> exp.Query:
    """The tree of one SELECT."""
    if len(sql) > _LONGEST_QUERY:
        raise QueryError(f"The query has more than {_LONGEST_QUERY:,} characters. Shorten it.")
    try:
        trees = [tree for tree in DIALECT.parse(sql) if tree and not isinstance(tree, exp.Semicolon)]
    except ParseError as error:
        place = error.errors[0] if error.errors else {}
        near = f" near {shorten(place['highlight'], 40)!r}, in line {place['line']}" if place else ""
        raise QueryError(
            f"The query is not valid SQL{near}. Give one SELECT statement in SQLite's dialect."
        ) from None
    except SqlglotError:
        raise QueryError("The query is not valid SQL. Check that each quote and comment is closed.") from None
    except RecursionError:
        raise QueryError(TOO_DEEP) from None
    if len(trees) != 1 or not isinstance(trees[0], exp.Query):
        raise QueryError(ONLY_SELECT)
    return trees[0]


def reference(source: RowSource, output: Output) -> exp.Column:
    node = exp.Column(this=identifier(output.name), table=identifier(source.alias))
    node.meta.update(source=source, output=output)
    return node


def is_query(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.Select | exp.SetOperation)


def entries(select: exp.Expr) -> list[exp.Expr]:
    clauses = [select.args.get("from_"), *(select.args.get("joins") or ())]
    return [clause.this for clause in clauses if clause]


def identifier(name: str) -> exp.Identifier:
    return exp.to_identifier(name, quoted=name != sql_name(name, ()))
