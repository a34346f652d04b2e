"""Connecting to a SQLite file, and copying one that is in use."""

import sqlite3
from contextlib import closing
from pathlib import Path


def connect(path: Path, options: str = "mode=rw") -> sqlite3.Connection:
    uri = f"{path.absolute().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, check_same_thread=False)


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def back_up(path: Path, backup: Path) -> None:
    """The copy is whole or absent, and holds what has been committed."""
    draft = beside(backup, ".partial")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(path.stat().st_mode & 0o777 | 0o600)
        with closing(connect(path)) as old, closing(connect(draft, "mode=rwc")) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            old.backup(copy)
        draft.replace(backup)
    finally:
        draft.unlink(missing_ok=True)
