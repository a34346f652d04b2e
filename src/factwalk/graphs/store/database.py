"""Opening a store's file, and saying what SQLite's errors mean."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.files.migrations import backup_of, check_format, upgrade
from factwalk.files.sqlite import beside, connect
from factwalk.files.write_failures import no_room_advice, write_errors
from factwalk.graphs.store import schema
from factwalk.graphs.store.backlog import await_backlog
from factwalk.metering import current_meter

_STEPS_BETWEEN_CHECKS = 50_000


def is_other_database(path: Path) -> bool:
    """Whether this is a SQLite file that is no store."""
    # Opened as usual, one in WAL mode gets files beside it. Python's `open` would drop our locks on it.
    with suppress(OSError, ValueError, sqlite3.Error):
        if path.is_file() and path.stat().st_size:
            with closing(connect(path, "immutable=1")) as db:
                return bool(db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID)
    return False


def open_store(path: Path, *, writing: bool = False) -> sqlite3.Connection:
    """Connect to an existing store. An older format is upgraded, or read as it is if it is read-only."""
    if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises in a folder that cannot be read)
        cause = "is a folder, not a store" if os.path.isdir(path) else "does not exist"  # noqa: PTH112
        raise InputError(f"{path} {cause}. Make a store with: factwalk import FILE --graph NAME.db")
    await_backlog(path)
    with explained(path):
        # Readers of a write-ahead log need files beside the store, which a read-only place cannot hold.
        frozen = not _writable(path) and not beside(path.resolve(), "-wal").exists()
        db = connect(path, "immutable=1" if frozen else "mode=rw")
        try:
            version = _checked_version(db, path)
            if writing and not _writable(path):
                raise InputError(f"{path} or its folder is read-only. Allow writing, or copy it elsewhere.")
            if version < max(schema.MIGRATIONS) and _writable(path):
                begin_writing(db)
                with write_errors(backup_of(path, version)):
                    upgrade(db, path, schema.MIGRATIONS)
                db.execute("COMMIT")
            db.execute(f"PRAGMA query_only = {int(not writing)}")
        except BaseException:
            db.close()
            raise
    return db


def _writable(path: Path) -> bool:
    places = (path, path.resolve().parent)
    return bool(path.stat().st_mode & 0o222) and all(os.access(place, os.W_OK) for place in places)


def _has_log(path: Path) -> bool:
    try:
        return beside(path.resolve(), "-wal").stat().st_size > 0
    except OSError:
        return False


def _checked_version(db: sqlite3.Connection, path: Path) -> int:
    if db.execute("PRAGMA application_id").fetchone()[0] != schema.APPLICATION_ID:
        raise _not_a_store(path)
    version = check_format(db, path, schema.MIGRATIONS)
    # SQLite notices missing pages, but pads a last page that is only partly there. A full disk can leave
    # such a page too, and then the log still has it whole.
    if not _has_log(path) and path.stat().st_size % db.execute("PRAGMA page_size").fetchone()[0]:
        raise _damaged(path)
    db.execute("SELECT 1 FROM sqlite_master LIMIT 1").fetchall()
    return version


def begin_writing(db: sqlite3.Connection, on_wait: Callable[[], None] = lambda: None) -> None:
    """Wait for other writers, however long they take, in short spells so that the wait can be stopped."""
    db.execute("PRAGMA busy_timeout = 100")
    while not db.in_transaction:
        current_meter().check()
        try:
            db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                raise
            on_wait()
    db.execute("PRAGMA busy_timeout = 5000")


@contextmanager
def cancellable(db: sqlite3.Connection) -> Iterator[None]:
    """Let the current meter, or Ctrl-C, stop a statement that is running."""
    db.set_progress_handler(current_meter().cancel.is_set, _STEPS_BETWEEN_CHECKS)
    try:
        yield
    finally:
        db.set_progress_handler(None, 0)


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn SQLite's errors into ours."""
    try:
        yield
    except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
        raise
    except sqlite3.DatabaseError as error:
        if _code(error) == sqlite3.SQLITE_INTERRUPT:
            current_meter().check()
            # Ctrl-C was raised inside the progress handler, where sqlite3 swallows exceptions.
            raise KeyboardInterrupt from None
        raise _explanation(error, path) from error


def _code(error: sqlite3.Error) -> int:
    return int(getattr(error, "sqlite_errorcode", 0)) & 0xFF


def _explanation(error: sqlite3.Error, path: Path) -> FactwalkError:
    match _code(error):
        case sqlite3.SQLITE_NOTADB:
            return _not_a_store(path)
        case sqlite3.SQLITE_CORRUPT:
            return _damaged(path)
        case sqlite3.SQLITE_READONLY | sqlite3.SQLITE_CANTOPEN | sqlite3.SQLITE_PERM:
            return InputError(
                f"Cannot use {path}: {error}. Check the permissions of the file and its folder."
            )
        case sqlite3.SQLITE_FULL | sqlite3.SQLITE_IOERR:
            advice = no_room_advice("Check that there is room there and in the temporary folder.")
            return ServiceError(f"Cannot use {path}: {error}. Nothing was changed. {advice}")
    return ServiceError(f"The store {path} failed: {error}. Nothing was changed.")


def _not_a_store(path: Path) -> InputError:
    return InputError(f"{path} is not a factwalk store. Name a store, or a new file to import into.")


def _damaged(path: Path) -> InputError:
    return InputError(f"{path} is damaged or cut off. Restore it, or import its files into a new store.")
