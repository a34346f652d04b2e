"""The server's own database: conversations, and the research that was started from the page."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from factwalk.errors import InputError, ServiceError
from factwalk.files.migrations import Migrations, upgrade
from factwalk.files.write_failures import no_room_advice

_APPLICATION_ID = int.from_bytes(b"fwch", "big")
_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)


def _create_tables(db: sqlite3.Connection) -> None:
    db.execute("CREATE TABLE conversations (id TEXT PRIMARY KEY, title TEXT NOT NULL, updated TEXT NOT NULL)")
    db.execute("CREATE INDEX conversations_by_time ON conversations (updated)")
    db.execute(
        """CREATE TABLE turns (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            conversation TEXT NOT NULL REFERENCES conversations ON DELETE CASCADE,
            graph TEXT NOT NULL,
            replaces INTEGER,  -- the turn that goes once this one has an answer
            request TEXT NOT NULL,  -- this and the rest are JSON
            error TEXT, memory TEXT, events TEXT, answer TEXT
        )"""
    )
    db.execute("CREATE INDEX turns_by_conversation ON turns (conversation, graph)")
    db.execute("CREATE TABLE runs (id TEXT PRIMARY KEY, record TEXT NOT NULL)")


def _add_visitors(db: sqlite3.Connection) -> None:
    # The operator's conversations have no owner, and do not expire.
    for column in ("owner TEXT", "expires REAL"):
        db.execute(f"ALTER TABLE conversations ADD {column}")
    db.execute("DROP INDEX conversations_by_time")
    db.execute("CREATE INDEX conversations_by_owner ON conversations (owner, updated)")
    db.execute("CREATE INDEX conversations_by_expiry ON conversations (expires) WHERE expires NOTNULL")
    # `wording` is the whole question, and `picked` the number of the reading that its asker chose.
    for column in (
        "wording TEXT",
        "outcome TEXT",
        "rating TEXT",
        "picked INTEGER",
        "handled NOT NULL DEFAULT 0",
    ):
        db.execute(f"ALTER TABLE turns ADD {column}")
    # So that the review reads no answers but those that it shows.
    db.execute("CREATE INDEX turns_for_review ON turns (graph, outcome, wording, rating, picked, handled)")
    db.create_function("outcome_of", 1, lambda answer: outcome_of(json.loads(answer)))
    # From now on, a turn without events is one whose end was never recorded.
    db.execute(
        """UPDATE turns SET wording = json_extract(request, '$.question'), events = coalesce(events, '[]'),
        outcome = CASE WHEN answer NOTNULL THEN outcome_of(answer) WHEN error NOTNULL THEN 'failed' END"""
    )
    db.execute("CREATE TABLE run_titles (id TEXT PRIMARY KEY, title TEXT NOT NULL)")


def outcome_of(answer: dict[str, Any]) -> str:
    if answer["grounded"]:
        return "answered"
    if answer["values"]:
        return "from memory"
    return "unsure" if answer.get("alternatives") else "unanswered" if answer["notes"] else "small talk"


# Never edit one: add another.
MIGRATIONS: Migrations = {1: _create_tables, 2: _add_visitors}


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


class _Unwritable(ServiceError):
    """The disk is full or read-only."""


class Database:
    """Threads and processes may share it. It has no write-ahead log, since a home may be on NFS.

    Where the file cannot be written from the start, it is left alone, an empty database in memory takes its
    place, and `unsaved` says why.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self.unsaved: str | None = None
        try:
            with self._explained():
                path.parent.mkdir(parents=True, exist_ok=True)
                path.touch(0o600)
            self._connect(path)
        except _Unwritable as error:
            self.unsaved = str(error)
            self._connect(":memory:")

    @contextmanager
    def transaction(self, *, writing: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            yield self._db

    def close(self) -> None:
        with self._lock:
            self._db.close()

    def _connect(self, place: Path | str) -> None:
        with self._explained():
            self._db = sqlite3.connect(place, timeout=10, isolation_level=None, check_same_thread=False)
        try:
            with self._explained():
                self._db.row_factory = sqlite3.Row
                # SQLite's own `lower` knows only ASCII.
                self._db.create_function("casefold", 1, lambda text: text and text.casefold())
                self._db.execute("PRAGMA foreign_keys = ON")
                self._db.execute("PRAGMA secure_delete = ON")
            with self.transaction(writing=True) as db:
                self._migrate(db)
        except BaseException:
            self._db.close()
            raise

    def _migrate(self, db: sqlite3.Connection) -> None:
        is_ours = db.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID
        if not is_ours and db.execute("SELECT 1 FROM sqlite_master").fetchone():
            raise InputError(f"{self._path} does not hold factwalk's conversations. Move it away.")
        upgrade(db, self._path, MIGRATIONS)
        # Written even when it stays the same, which shows now whether the file can be written at all.
        db.execute(f"PRAGMA application_id = {_APPLICATION_ID}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise _failure(self._path, error) from error


def _failure(path: Path, error: sqlite3.Error | OSError) -> ServiceError:
    cause = getattr(error, "strerror", None) or error
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if isinstance(error, OSError) or code in _CANNOT_WRITE:
        advice = no_room_advice("Check the disk's free space and permissions, or set FACTWALK_HOME.")
        return _Unwritable(f"Cannot write {path}: {cause}. {advice}")
    damaged = code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
    advice = "Move it away to start afresh." if damaged else "Try again, or set FACTWALK_HOME."
    return ServiceError(f"Cannot use the conversations in {path}: {cause}. {advice}")
