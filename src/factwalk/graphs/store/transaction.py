"""An import takes effect whole or not at all."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from factwalk.files.locks import taking_turns
from factwalk.files.migrations import format_version, migrate
from factwalk.files.permissions import PRIVATE, restrict
from factwalk.files.sqlite import beside, connect
from factwalk.files.write_failures import write_errors
from factwalk.graphs.store import schema
from factwalk.graphs.store.bulk import number
from factwalk.graphs.store.database import begin_writing, cancellable, explained, open_store
from factwalk.graphs.store.undo import prepare_undo, state_mark
from factwalk.progress import OnProgress, Progress, ignore_progress

if TYPE_CHECKING:
    from factwalk.graphs.store.writer import Batch

_USUAL_PAGE, _SMALL_PAGE = 8192, 1024
_CACHE_KIB = 64 * 1024


@contextmanager
def importing(
    path: Path,
    scope: str,
    name_property: str | None = None,
    progress: OnProgress = ignore_progress,
    undo_as: Sequence[str] = (),
    mode: int = 0o666,
) -> Iterator["Batch"]:
    """Add files to the store at `path` in one transaction, making the store if there is none.

    with importing(Path("films.db"), scope="3fa9c1") as batch:
        batch.add("films.csv", digest, records)
    print(batch.added.edges)

    Local ids mean the same node wherever they share a `scope`. A second import waits for the first.
    With the names of its files in `undo_as`, an import that changes something can be undone.
    The store ends up no more readable than `mode`.
    """
    from factwalk.graphs.store.writer import Batch  # it loads NumPy, which a run of tasks does without

    # Cached, so that it is said once.
    on_wait = cache(lambda: progress(Progress(f"Waiting for another process that is writing to {path}")))
    with (
        explained(path),
        _writing(path, on_wait, mode) as db,
        cancellable(db),
        closing(Batch(db, path, scope, name_property)) as batch,
    ):
        before, was_empty = state_mark(db), not number(db, "SELECT count(*) FROM sources")
        yield batch
        if any([restrict(beside(path.resolve(), end), mode) for end in ("", "-wal", "-shm")]):  # noqa: C419 (each must run)
            progress(Progress(f"{path} is now closed to those who cannot read what was imported."))
        batch.finish()
        if undo_as and state_mark(db) != before:
            prepare_undo(db, path, undo_as, was_empty=was_empty)


def create_for_small_writes(path: Path) -> None:
    """Make an empty store if there is none. A commit rewrites a page of each index, so pages are small.

    It is private, since a run keeps whatever its tasks have read.
    """
    if _vacant(path):
        with explained(path), _writing(path, lambda: None, PRIVATE, _SMALL_PAGE):
            pass


@contextmanager
def _writing(
    path: Path, on_wait: Callable[[], None], mode: int, page_size: int = _USUAL_PAGE
) -> Iterator[sqlite3.Connection]:
    with ExitStack() as stack:
        if _vacant(path):
            stack.enter_context(_creation_lock(path, on_wait))
        if _vacant(path):
            db = stack.enter_context(_draft(path, mode, page_size))
        else:
            db = stack.enter_context(closing(open_store(path, writing=True)))
            # Closing alone would keep the lock for as long as a traceback holds one of the cursors.
            stack.callback(db.rollback)
        db.execute(f"PRAGMA cache_size = -{_CACHE_KIB}")
        db.execute(f"PRAGMA temp.cache_size = -{_CACHE_KIB // 4}")
        db.execute("PRAGMA temp.secure_delete = OFF")
        db.execute("PRAGMA threads = 2")
        begin_writing(db, on_wait)
        if format_version(db) == 0:
            migrate(db, schema.MIGRATIONS)
        yield db
        db.execute("COMMIT")


def _vacant(path: Path) -> bool:
    with write_errors(path):
        return not path.exists() or (path.is_file() and path.stat().st_size == 0)


@contextmanager
def _creation_lock(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Makes imports take turns until there is a store, whose own lock then does."""
    lock_file = beside(path.resolve(), ".lock")
    with ExitStack() as stack:
        with write_errors(path):
            stack.enter_context(taking_turns(lock_file, on_wait))
        try:
            yield
        finally:
            with suppress(OSError):
                lock_file.unlink()


@contextmanager
def _draft(path: Path, mode: int, page_size: int) -> Iterator[sqlite3.Connection]:
    """A new store grows under another name, so that not even a kill leaves half of one."""
    target = path.resolve()
    draft = beside(target, ".partial")
    try:
        with write_errors(path):
            draft.unlink(missing_ok=True)
            draft.touch(mode & 0o644)
        with closing(connect(draft, "mode=rwc")) as db:
            db.execute(f"PRAGMA page_size = {page_size}")
            db.execute("PRAGMA journal_mode = OFF")
            yield db
            db.execute("PRAGMA journal_mode = WAL")
        with write_errors(path):
            # The log of a deleted store would be replayed into this one.
            for suffix in ("-wal", "-shm"):
                beside(target, suffix).unlink(missing_ok=True)
            draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()
