"""Replies kept on disk until they expire."""

import hashlib
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any


class DiskCache:
    """Processes may share it. A cache that cannot be read or written only makes questions slower."""

    def __init__(self, path: Path, seconds: float) -> None:
        self._path, self._seconds = path, seconds
        self._run("DELETE FROM replies WHERE fetched < ?", time.time() - seconds)

    def get(self, key: str) -> str | None:
        sql = "SELECT reply FROM replies WHERE key = ? AND fetched >= ?"
        rows = self._run(sql, _digest(key), time.time() - self._seconds)
        return str(rows[0][0]) if rows else None

    def put(self, key: str, value: str) -> None:
        self._run("INSERT OR REPLACE INTO replies VALUES (?, ?, ?)", _digest(key), time.time(), value)

    def _run(self, sql: str, *parameters: object) -> list[Any]:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=1, isolation_level=None)) as db:
                db.execute("PRAGMA synchronous = OFF")
                db.execute(
                    "CREATE TABLE IF NOT EXISTS replies (key BLOB PRIMARY KEY, fetched REAL, reply TEXT)"
                )
                return db.execute(sql, parameters).fetchall()
        except (OSError, sqlite3.Error):
            return []


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
