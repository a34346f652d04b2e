"""Many rows to a statement, which is several times faster than a statement to a row."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

_ROWS = 250


def with_rows(db: sqlite3.Connection, sql: str, row: str, values: Sequence[object]) -> list[Any]:
    """Run `sql` for all of `values`, with copies of `row`, such as "(?, 0, ?)", in place of its `{rows}`."""
    width = row.count("?")
    whole = len(values) - len(values) % (_ROWS * width)
    found = []
    # Two shapes of statement, so that both stay prepared.
    for start, end, rows in ((0, whole, _ROWS), (whole, len(values), 1)):
        statement, step = sql.format(rows=",".join([row] * rows)), rows * width
        for at in range(start, end, step):
            found += db.execute(statement, values[at : at + step])
    return found


def interleaved(*columns: Sequence[Any]) -> list[Any]:
    """The values of the columns, row after row."""
    values: list[Any] = [None] * (len(columns) * len(columns[0]))
    for at, column in enumerate(columns):
        values[at :: len(columns)] = column
    return values


@contextmanager
def without_index(db: sqlite3.Connection, name: str, *, when: bool) -> Iterator[None]:
    """Sorting once at the end is much faster than inserting all over an index."""
    definition = drop_index(db, name) if when else None
    yield
    if definition:
        db.execute(definition)


def drop_index(db: sqlite3.Connection, name: str) -> str:
    """Returns the statement that makes it again."""
    [(definition,)] = db.execute("SELECT sql FROM sqlite_master WHERE name = ?", (name,))
    db.execute(f"DROP INDEX {name}")
    return str(definition)


def number(db: sqlite3.Connection, sql: str, *parameters: object) -> int:
    """The one value that a query gives, with 0 for none."""
    rows = db.execute(sql, parameters).fetchall()
    return int(rows[0][0] or 0) if rows else 0
