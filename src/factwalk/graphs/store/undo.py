"""Takes the last import back. The store as it was before lies beside it, as X.db.undo."""

import hashlib
import json
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from factwalk.errors import InputError
from factwalk.files.migrations import migrate
from factwalk.files.sqlite import back_up, beside, connect
from factwalk.files.write_failures import write_errors
from factwalk.graphs.store import schema
from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.database import explained, open_store


def state_mark(db: sqlite3.Connection) -> str:
    """What changes with any write to the graph or its sources."""
    tables = ("sources", "kept_sources", "sqlite_sequence", "relations", "types", "run_tasks")
    rows = [db.execute(f"SELECT * FROM {table}").fetchall() for table in tables]
    return hashlib.sha256(ascii(rows).encode()).hexdigest()


def prepare_undo(db: sqlite3.Connection, path: Path, names: Sequence[str], *, was_empty: bool) -> None:
    """Call it last in the import's transaction, while other connections still see the store as it was."""
    if was_empty:
        forget_undo(path)
    else:
        with write_errors(_copy_of(path)):
            back_up(path, _copy_of(path))
    db.execute("DELETE FROM last_import")
    db.execute("INSERT INTO last_import VALUES (?, ?, ?)", (json.dumps(names), state_mark(db), was_empty))


def forget_undo(path: Path) -> None:
    with write_errors(_copy_of(path)):
        _copy_of(path).unlink(missing_ok=True)


def undo_import(path: Path) -> list[str]:
    """Gives the names of the files that had been imported."""
    with closing(open_store(path, writing=True)) as db, explained(path):
        names, mark, was_empty = db.execute("SELECT * FROM last_import").fetchone() or ("", "", False)
        if not (was_empty or (mark and _copy_of(path).is_file())):
            raise InputError(f"{path} has no import to undo. `factwalk sources --remove` takes a file out.")
        if mark != state_mark(db):
            raise InputError(
                f"{path} has changed since its last import, and undoing that would lose the change. "
                "`factwalk sources --remove` takes a file out."
            )
        with closing(_empty_like(db) if was_empty else connect(_copy_of(path), "immutable=1")) as before:
            before.backup(db)
    forget_undo(path)
    return list(json.loads(names))


def _copy_of(path: Path) -> Path:
    return beside(path.resolve(), ".undo")


def _empty_like(db: sqlite3.Connection) -> sqlite3.Connection:
    empty = sqlite3.connect(":memory:", isolation_level=None)
    empty.execute(f"PRAGMA page_size = {number(db, 'PRAGMA page_size')}")
    migrate(empty, schema.MIGRATIONS)
    return empty
