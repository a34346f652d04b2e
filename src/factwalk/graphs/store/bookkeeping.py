"""The nodes in which a run keeps its state: they have notes, and no fact but a name."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

from factwalk.graphs.store.database import explained, open_store

# In anyone else's run, such a node may be what its tasks were written to find.
_OWN_KINDS = ("research", "matrix", "map", "extract")


def bookkeeping_types(store: Path) -> list[str]:
    with closing(open_store(store)) as db, explained(store):
        return _types(db)


def hidden_types(db: sqlite3.Connection) -> list[str]:
    """Those of factwalk's own jobs, which no answer, table or export shows."""
    kinds = db.execute("SELECT value FROM run WHERE key = 'kind'").fetchall()
    return _types(db) if any(json.loads(kind) in _OWN_KINDS for (kind,) in kinds) else []


def _types(db: sqlite3.Connection) -> list[str]:
    rows = db.execute(
        """SELECT name FROM types
        WHERE name IN (SELECT type FROM notes CROSS JOIN node_types USING (node))
        AND NOT EXISTS (SELECT 1 FROM node_types t WHERE t.type = types.name AND (
            EXISTS (SELECT 1 FROM facts WHERE object = t.node)
            OR EXISTS (SELECT 1 FROM facts f CROSS JOIN relations r ON r.id = f.relation
                WHERE f.subject = t.node AND r.key != 'name')))"""
    )
    return [name for (name,) in rows]
