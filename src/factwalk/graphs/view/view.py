"""A graph as tables: loads what a query names, and runs it."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

from sqlglot import exp

from factwalk.graphs.base import Graph
from factwalk.graphs.columns import Version
from factwalk.graphs.plans import Filter, OfType, Property
from factwalk.graphs.terms import Term
from factwalk.graphs.view.cells import Cell, Records, read_column, read_records
from factwalk.graphs.view.cures import cured
from factwalk.graphs.view.engine import FEW_ROWS, MOST_COLUMNS, Engine, Held
from factwalk.graphs.view.errors import OverLimit
from factwalk.graphs.view.figures import cell_texts
from factwalk.graphs.view.holders import Holder, holders
from factwalk.graphs.view.layout import schema_of
from factwalk.graphs.view.names import CheckedStatement, column_of, source_of, sources_of, sql_of
from factwalk.graphs.view.resolver import resolve
from factwalk.graphs.view.row_keys import trace_keys, with_keys
from factwalk.graphs.view.schema import Column, Schema, Table
from factwalk.settings import QUERY_ROWS, QUERY_SECONDS

_SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Rows:
    """A query's result. `complete` is false when there are more rows than these.

    `cut` lists the tables that the graph did not give whole, so that the rows prove nothing.
    """

    statement: CheckedStatement
    rows: list[tuple[Cell, ...]]
    complete: bool = True
    cut: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()
    # For each row, what tells which of the tables' rows it came from.
    keys: list[tuple[Cell, ...]] = field(default_factory=list, repr=False)
    # Whether a column that the query names has cells that could not be read.
    has_unread: bool = False

    @property
    def texts(self) -> list[list[str | None]]:
        """The rows as an answer spells them."""
        return cell_texts(self.rows, self.statement.outputs)


@dataclass
class _Kept:
    """What is kept for one shape of a graph. It must not refer to the graph, or neither would be freed."""

    # Where the facts have a version of their own, this only keeps two threads from making two schemas.
    engine: Engine = field(default_factory=Engine)
    schema: Schema | None = None
    samples: dict[Table, Records] = field(default_factory=dict)
    values: dict[Column, list[Cell]] = field(default_factory=dict)


_kept = WeakKeyDictionary[Version, _Kept]()
_kept_lock = threading.Lock()


class TableView:
    """Make one for each snapshot of a graph. Views of one version share what they have loaded."""

    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        version = graph.version()
        shape = version.shape or version
        with _kept_lock:
            self._kept = _kept.get(shape) or _kept.setdefault(shape, _Kept())
        self._engine = Engine() if version.shape else self._kept.engine

    @property
    def schema(self) -> Schema:
        if self._kept.schema is None:
            with self._kept.engine.locked():
                self._kept.schema = self._kept.schema or schema_of(self.graph)
        return self._kept.schema

    def resolve(self, query: str | exp.Expr) -> CheckedStatement:
        """Checks a query's names without running it."""
        return resolve(query, self.schema)

    def run(
        self,
        query: str | exp.Expr | CheckedStatement,
        limit: int = QUERY_ROWS,
        seconds: float = QUERY_SECONDS,
    ) -> Rows:
        """Runs one SELECT. `seconds` does not count the time to load its columns."""
        statement = query if isinstance(query, CheckedStatement) else self.resolve(query)
        width, named = len(statement.outputs), statement.columns
        with self.loaded(named) as held:
            self._index(statement)
            found = self.fetch(with_keys(statement.tree, trace_keys(statement.tree)), {}, limit + 1, seconds)
        used = [(column, held[table].columns[column]) for table in named for column in named[table]]
        cut = [t for t in named if held[t].records.cut] + [c.table for c, loaded in used if loaded.cut]
        notes = [*statement.notes, *(column.note for column, _ in used if column.note and not column.link)]
        notes += [
            f"{loaded.unread:,} of the values of {column} count as empty, since they are no {column.kind}."
            for column, loaded in used
            if loaded.unread
        ]
        notes += [
            f"Some cells of {column} have several values, which count as one text."
            for column, loaded in used
            if loaded.lists and not column.note
        ]
        return Rows(
            statement,
            [row[:width] for row in found[:limit]],
            len(found) <= limit,
            tuple(dict.fromkeys(cut)),
            tuple(notes),
            [row[width:] for row in found[:limit]],
            any(column.has_unread for column, _ in used),
        )

    def samples(self, column: Column, count: int = 3) -> list[Cell]:
        """A few different values from the first rows. It loads nothing."""
        kept, table = self._kept, column.table
        if column not in kept.values:
            if table not in kept.samples:
                kept.samples[table] = read_records(self.graph, table, _SAMPLED_ROWS)
            cells = read_column(self.graph, kept.samples[table], column).cells
            if table.rows > _SAMPLED_ROWS and column.relation and not table.relation and set(cells) <= {None}:
                filled = Filter(OfType(table.type), Property(column.relation), ())
                cells = read_column(
                    self.graph, read_records(self.graph, table, _SAMPLED_ROWS, filled), column
                ).cells
            kept.values[column] = [cell for cell in dict.fromkeys(cells) if cell is not None]
        return kept.values[column][:count]

    def holders(self, wanted: Term | str) -> list[Holder]:
        """The cells that hold a term, or a text in any case and with any accents. It loads nothing."""
        return holders(self.graph, self.schema, wanted)

    @contextmanager
    def loaded(self, named: Mapping[Table, Sequence[Column]]) -> Iterator[dict[Table, Held]]:
        """Keeps these columns in the engine, and the engine for this thread."""
        engine = self._engine
        with engine.locked():
            for table, columns in named.items():
                if len(columns) > MOST_COLUMNS:
                    raise OverLimit(
                        f"A query can name {MOST_COLUMNS:,} columns of {table} at most. Name fewer."
                    )
                if table in engine.tables and len({*engine.tables[table].columns, *columns}) > MOST_COLUMNS:
                    engine.drop(table)
                held = engine.tables.get(table)
                missing = [column for column in columns if not held or column not in held.columns]
                if missing or not held:
                    records = held.records if held else self._records(table)
                    engine.add(table, records, {c: read_column(self.graph, records, c) for c in missing})
            engine.make_room(list(named))
            yield {table: engine.tables[table] for table in named}

    def fetch(
        self, tree: exp.Expr, parameters: Mapping[str, Any], limit: int, seconds: float
    ) -> list[tuple[Any, ...]]:
        """Runs a resolved tree, within `loaded`."""
        return self._engine.fetch(sql_of(cured(tree)), parameters, limit, seconds)

    def _records(self, table: Table) -> Records:
        if table.rows > (most := self.graph.most_rows):
            raise OverLimit(
                f"The table {table.name} has {table.rows:,} rows, and at most {most:,} are loaded from this "
                "kind of graph. Ask about a named thing with `factwalk ask`, or import a part of the graph."
            )
        return read_records(self.graph, table, most)

    def _index(self, statement: CheckedStatement) -> None:
        """SQLite makes a passing index for each join, but scans anew for each row of an outer query."""
        for equal in statement.tree.find_all(exp.EQ):
            sides, select = (equal.this, equal.expression), equal.parent_select
            if select and all(map(column_of, sides)):
                inside = [side for side in sides if source_of(side) in sources_of(select)]
                if len(inside) == 1 and (column := column_of(inside[0])) and column.table.rows > FEW_ROWS:
                    self._engine.index(column)
