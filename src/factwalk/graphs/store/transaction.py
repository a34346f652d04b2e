"""An import takes effect whole or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from factwalk.errors import InputError, ServiceError
from factwalk.graphs.store import schema
from factwalk.graphs.store.database import begin_writing, beside, cancellable, connect, explained, open_store
from factwalk.graphs.store.writer import Batch
from factwalk.metering import current_meter

_CACHE_KIB = 128 * 1024


@contextmanager
def importing(path: Path, scope: str, name_property: str | None = None) -> Iterator[Batch]:
    """Add files to the store at `path` in one transaction, making the store if there is none.

    with importing(Path("films.db"), scope="3fa9c1") as batch:
        batch.add("films.csv", digest, records)
    print(batch.added.edges)

    Local ids mean the same node wherever they share a `scope`. A second import waits for the first.
    """
    with (
        explained(path),
        _writing(path) as db,
        cancellable(db),
        closing(Batch(db, path, scope, name_property)) as batch,
    ):
        yield batch
        batch.finish()


@contextmanager
def _writing(path: Path) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        if _vacant(path):
            stack.enter_context(_creation_lock(path))
        if _vacant(path):
            db = stack.enter_context(_draft(path))
        else:
            db = stack.enter_context(closing(open_store(path, writing=True)))
            # Closing alone would keep the lock for as long as a traceback holds one of the cursors.
            stack.callback(db.rollback)
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        db.execute(f"PRAGMA temp.cache_size = -{_CACHE_KIB // 4}")
        db.execute("PRAGMA temp.secure_delete = OFF")
        db.execute("PRAGMA threads = 2")
        begin_writing(db)
        if schema.format_version(db) == 0:
            schema.migrate(db)
        yield db
        db.execute("COMMIT")


def _vacant(path: Path) -> bool:
    with _file_errors(path):
        return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def _creation_lock(path: Path) -> Iterator[None]:
    """Makes imports take turns until there is a store, whose own lock then does."""
    from filelock import FileLock, Timeout

    lock_file = beside(path.resolve(), ".lock")
    lock = FileLock(lock_file)
    with _file_errors(path):
        lock_file.parent.mkdir(parents=True, exist_ok=True)
        while not lock.is_locked:
            current_meter().check()
            with suppress(Timeout):
                lock.acquire(timeout=0.1)
    try:
        yield
    finally:
        with suppress(OSError):
            lock_file.unlink()
        lock.release()


@contextmanager
def _draft(path: Path) -> Iterator[sqlite3.Connection]:
    """A new store grows under another name, so that not even a kill leaves half of one."""
    target = path.resolve()
    draft = beside(target, ".partial")
    try:
        with _file_errors(path):
            draft.unlink(missing_ok=True)
        with closing(connect(draft, "mode=rwc")) as db:
            db.execute("PRAGMA journal_mode = OFF")
            yield db
            db.execute("PRAGMA journal_mode = WAL")
        with _file_errors(path):
            # The log of a deleted store would be replayed into this one.
            for suffix in ("-wal", "-shm"):
                beside(target, suffix).unlink(missing_ok=True)
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place for it.") from error
    except OSError as error:
        raise ServiceError(f"Cannot write {path}: {error.strerror}. Check the disk and try again.") from error
