"""The catalogue of imported tables, with one entry for each source that is a table or a part of one."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import NamedTuple

from factwalk.files.migrations import format_version
from factwalk.graphs.catalogue import ColumnEntry, TableEntry
from factwalk.graphs.store.schema import NODE
from factwalk.graphs.terms import Kind


class StoredRows(NamedTuple):
    """The nodes that a source declares. `values` has, by relation, each row's number and text."""

    source: int
    type: str
    scope: str
    ids: list[str]
    values: dict[str, list[tuple[int, str]]]


def note_table(db: sqlite3.Connection, source: int, table: TableEntry, cells: bytes | None) -> None:
    db.execute("INSERT OR REPLACE INTO tables VALUES (?, ?, ?)", (source, json.dumps(asdict(table)), cells))


def listed_tables(db: sqlite3.Connection) -> list[TableEntry]:
    """A table is left out if other sources add to its type, or if it links to one that is left out."""
    if format_version(db) < 4:  # read-only, so not upgraded
        return []
    nodes = dict(db.execute("SELECT name, nodes FROM types"))
    tables = dict.fromkeys(_entry(text) for (text,) in db.execute("SELECT entry FROM tables ORDER BY source"))
    listed = [table for table in tables if table.type and nodes.get(table.type, 0) == table.rows]
    while True:
        names = {"", *(table.name for table in listed)}
        whole = [table for table in listed if all(column.target in names for column in table.columns)]
        if len(whole) == len(listed):
            return listed
        listed = whole


def _entry(text: str) -> TableEntry:
    saved = json.loads(text)
    columns = tuple(
        ColumnEntry(**column | {"kind": Kind(column["kind"]), "aliases": ()}) for column in saved["columns"]
    )
    return TableEntry(
        **saved | {"columns": columns, "key": tuple(saved["key"]), "naming": tuple(saved["naming"])}
    )


def stored_rows(db: sqlite3.Connection, source: int) -> Iterator[StoredRows]:
    """Nothing, unless the source declares local nodes."""
    declared = db.execute(
        """SELECT d.node, t.text, d.type, s.key FROM declarations d CROSS JOIN terms t ON t.id = d.node
        CROSS JOIN scopes s ON s.id = t.scope WHERE d.source = ? AND d.position = 0 ORDER BY d.line""",
        (source,),
    ).fetchall()
    values = defaultdict(list)
    for row, (node, *_) in enumerate(declared):
        for relation, text in db.execute(
            f"""SELECT r.key, v.text FROM facts f CROSS JOIN relations r ON r.id = f.relation
            CROSS JOIN terms v ON v.id = f.object AND v.kind != {NODE} WHERE f.subject = ?""",
            (node,),
        ):
            values[relation].append((row, text))
    if values:
        _, _, type, scope = declared[0]
        yield StoredRows(source, type, scope, [id for _, id, _, _ in declared], values)
