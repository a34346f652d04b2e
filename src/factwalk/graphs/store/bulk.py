"""Many rows to a statement, which is several times faster than a statement to a row."""

import sqlite3
from collections.abc import Sequence
from typing import Any

# Few shapes of statement, so that they stay prepared.
_ROWS = (256, 16, 1)
_SORTING_KIB = 2000


def with_rows(
    db: sqlite3.Connection, sql: str, row: str, values: Sequence[object], first: Sequence[object] = ()
) -> list[Any]:
    """Run `sql` for all of `values`, with copies of `row`, such as "(?, 0, ?)", in place of its `{rows}`.

    `first` are the values of the parameters before those.
    """
    found: list[Any] = []
    done = 0
    for rows in _ROWS:
        step = rows * row.count("?")
        statement = sql.format(rows=",".join([row] * rows)) if len(values) - done >= step else ""
        while len(values) - done >= step:
            found += db.execute(
                statement, [*first, *values[done : done + step]] if first else values[done : done + step]
            )
            done += step
    return found


def interleaved(*columns: Sequence[Any]) -> list[Any]:
    """The values of the columns, row after row."""
    values: list[Any] = [None] * (len(columns) * len(columns[0]))
    for at, column in enumerate(columns):
        values[at :: len(columns)] = column
    return values


class DeferredIndexes:
    """Sorting once at the end is much faster than inserting all over an index."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self._definitions: list[str] = []

    def defer(self, name: str) -> None:
        for (definition,) in self._db.execute(
            "SELECT sql FROM sqlite_master WHERE name = ?", (name,)
        ).fetchall():
            self._definitions.append(definition)
            self._db.execute(f"DROP INDEX {name}")

    def build(self) -> None:
        cache_size = number(self._db, "PRAGMA cache_size")
        # SQLite sorts in runs as large as its cache. Small ones fit the processor's, and go to other threads.
        self._db.execute(f"PRAGMA cache_size = -{_SORTING_KIB}")
        while self._definitions:
            self._db.execute(self._definitions.pop())
        self._db.execute(f"PRAGMA cache_size = {cache_size}")


def number(db: sqlite3.Connection, sql: str, *parameters: object) -> int:
    """The one value that a query gives, with 0 for none."""
    rows = db.execute(sql, parameters).fetchall()
    return int(rows[0][0] or 0) if rows else 0
