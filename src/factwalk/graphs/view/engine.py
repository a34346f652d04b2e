"""The SQLite database in memory that holds the columns loaded so far, and runs queries within limits."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Any

from factwalk.graphs.batches import batches
from factwalk.graphs.view import functions
from factwalk.graphs.view.cells import Loaded, Records
from factwalk.graphs.view.errors import OverLimit, QueryError
from factwalk.graphs.view.schema import Column, Table
from factwalk.metering import current_meter

# For all the graphs of a process together.
MOST_BYTES_KEPT = 2**30
# Up to here a table needs no index, which would only change the order of its rows.
FEW_ROWS = 2000
# SQLite's own limit for a table.
MOST_COLUMNS = 2000
_BYTES_A_RECORD = 40
_LONGEST_VALUE = 16 * 2**20
_MOST_BYTES_RETURNED = 128 * 2**20
_STEPS_BETWEEN_CHECKS = 2000
_VALUES_AT_ONCE = 2000
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE, sqlite3.SQLITE_FUNCTION)
_REFUSED_FUNCTIONS = ("load_extension", "fts3_tokenizer")
_engines = weakref.WeakSet["Engine"]()
_engines_lock = threading.Lock()


@dataclass
class Held:
    """A loaded table. A row's `_rowid_` is its place in `records`, from 1."""

    records: Records
    columns: dict[Column, Loaded] = field(default_factory=dict)


class Engine:
    """Use it only within `locked`."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        weakref.finalize(self, self._db.close)
        # Large sorts spill to disk. With the default cache their runs are short, which is twice as fast.
        self._db.executescript("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = FULL")
        functions.register(self._db)
        self._lock = threading.RLock()
        # The table that was used last comes last.
        self.tables: dict[Table, Held] = {}
        self._bytes, self._used = 0, 0.0
        with _engines_lock:
            _engines.add(self)

    @contextmanager
    def locked(self) -> Iterator[None]:
        while not self._lock.acquire(timeout=0.1):
            current_meter().check()
        try:
            self._used = time.monotonic()
            yield
        finally:
            self._lock.release()

    def add(self, table: Table, records: Records, new: Mapping[Column, Loaded]) -> None:
        """Rebuilds the table with more columns, which is faster than updating each row."""
        held = self.tables.get(table, Held(records))
        columns = {**held.columns, **{column: replace(loaded, cells=[]) for column, loaded in new.items()}}
        db, name = self._db, f'"{table.name}"'
        with db:
            db.execute("BEGIN")
            db.execute(f"CREATE TABLE _new ({_declared(new)})")
            self._insert([loaded.cells for loaded in new.values()] or [[None] * len(records.nodes)])
            if held.columns:
                db.execute(f"CREATE TABLE _both ({_declared(columns)})")
                db.execute(f"""INSERT INTO _both SELECT o.*, n.* FROM {name} o
                    CROSS JOIN _new n ON n._rowid_ = o._rowid_ ORDER BY o._rowid_""")
                db.execute("DROP TABLE _new")
            db.execute(f"DROP TABLE IF EXISTS {name}")
            db.execute(f"ALTER TABLE {'_both' if held.columns else '_new'} RENAME TO {name}")
        self.tables[table] = Held(records, columns)
        if any(len(other.records.nodes) > FEW_ROWS for other in self.tables.values()):
            # So that a join puts its passing index on the smaller table.
            db.executescript("PRAGMA analysis_limit = 1000; ANALYZE")

    def index(self, column: Column) -> None:
        self._db.execute(f'CREATE INDEX IF NOT EXISTS "{column}" ON "{column.table.name}" ("{column.name}")')

    def _insert(self, columns: list[list[Any]]) -> None:
        width, row = len(columns), f"({', '.join('?' * len(columns))})"
        values = chain.from_iterable(zip(*columns, strict=True))
        for some in batches(values, max(_VALUES_AT_ONCE // width, 1) * width):
            current_meter().check()
            self._db.execute(f"INSERT INTO _new VALUES {', '.join([row] * (len(some) // width))}", some)

    def make_room(self, needed: list[Table]) -> None:
        """Drops the tables that were used longest ago, of any graph, until the rest fit under the cap."""
        self.tables |= {table: self.tables.pop(table) for table in needed}
        self._measure()
        with _engines_lock:
            engines = sorted(_engines, key=lambda engine: (engine is self, engine._used))
        for engine in engines:
            if sum(other._bytes for other in engines) > MOST_BYTES_KEPT and engine._lock.acquire(
                blocking=False
            ):
                try:
                    for table in [t for t in engine.tables if engine is not self or t not in needed]:
                        if sum(other._bytes for other in engines) > MOST_BYTES_KEPT:
                            engine.drop(table)
                finally:
                    engine._lock.release()
        if self._bytes > MOST_BYTES_KEPT:
            for table in needed:
                self.drop(table)
            raise OverLimit(
                f"The query's columns need more than {MOST_BYTES_KEPT >> 20:,} MB of memory. Name fewer."
            )

    def drop(self, table: Table) -> None:
        self._db.execute(f'DROP TABLE "{table.name}"')
        del self.tables[table]
        self._measure()

    def _measure(self) -> None:
        pages, size = (self._db.execute(f"PRAGMA page_{of}").fetchone()[0] for of in ("count", "size"))
        self._bytes = pages * size + _BYTES_A_RECORD * sum(len(t.records.nodes) for t in self.tables.values())

    def fetch(
        self, sql: str, parameters: Mapping[str, Any], limit: int, seconds: float
    ) -> list[tuple[Any, ...]]:
        """The first `limit` rows. The statement can only read."""
        db, meter, end = self._db, current_meter(), time.monotonic() + seconds
        db.set_authorizer(_authorize)
        db.set_progress_handler(
            lambda: meter.cancel.is_set() or time.monotonic() > end, _STEPS_BETWEEN_CHECKS
        )
        usual = db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, _LONGEST_VALUE)
        try:
            rows, size = [], 0
            with closing(db.execute(sql, parameters)) as cursor:
                for row in islice(cursor, limit):
                    rows.append(row)
                    size += sum(len(cell) if isinstance(cell, str | bytes) else 16 for cell in row)
                    if size > _MOST_BYTES_RETURNED:
                        raise MemoryError
            return rows
        except (MemoryError, sqlite3.DataError):
            raise _too_large() from None
        except (sqlite3.Error, UnicodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise _too_large() from None
            if code != sqlite3.SQLITE_INTERRUPT:
                cause = (
                    "a function got arguments that it cannot use" if "user-defined" in str(error) else error
                )
                raise QueryError(f"The query cannot run: {cause}.") from None
            meter.check()
            if time.monotonic() <= end:
                # Ctrl-C was raised inside the progress handler, where sqlite3 swallows exceptions.
                raise KeyboardInterrupt from None
            raise OverLimit(
                f"The query was stopped at its time limit of {seconds:g} s. Check that each join has a "
                "condition, or ask for less."
            ) from None
        finally:
            db.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, usual)
            db.set_progress_handler(None, 0)
            db.set_authorizer(None)


def _too_large() -> OverLimit:
    return OverLimit("The query was stopped at its memory limit. Ask for fewer rows or shorter texts.")


def _declared(columns: Mapping[Column, Loaded]) -> str:
    return ", ".join(f'"{column.name}" {loaded.affinity}' for column, loaded in columns.items()) or "_none"


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    refused = (
        action not in _READING
        or (action == sqlite3.SQLITE_FUNCTION and second in _REFUSED_FUNCTIONS)
        or (action == sqlite3.SQLITE_READ and str(first).startswith("sqlite_"))
    )
    return sqlite3.SQLITE_DENY if refused else sqlite3.SQLITE_OK
