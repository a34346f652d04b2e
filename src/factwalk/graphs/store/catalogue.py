"""The catalogue of imported tables, with one entry for each source that is a table."""

import json
import sqlite3
from dataclasses import asdict

from factwalk.graphs.catalogue import ColumnEntry, TableEntry
from factwalk.graphs.store.schema import format_version
from factwalk.graphs.terms import Kind


def note_table(db: sqlite3.Connection, source: int, table: TableEntry) -> None:
    db.execute(
        "INSERT OR IGNORE INTO tables (source, entry) VALUES (?, ?)", (source, json.dumps(asdict(table)))
    )


def listed_tables(db: sqlite3.Connection) -> list[TableEntry]:
    """A table is left out once other sources add to its type, since its nodes are then not just its rows."""
    if format_version(db) < 4:  # read-only, so not upgraded
        return []
    nodes = dict(db.execute("SELECT name, nodes FROM types"))
    tables = dict.fromkeys(_entry(text) for (text,) in db.execute("SELECT entry FROM tables ORDER BY source"))
    return [table for table in tables if nodes.get(table.type, 0) == table.rows]


def _entry(text: str) -> TableEntry:
    saved = json.loads(text)
    columns = tuple(ColumnEntry(**column | {"kind": Kind(column["kind"])}) for column in saved["columns"])
    return TableEntry(**saved | {"columns": columns, "key": tuple(saved["key"])})
