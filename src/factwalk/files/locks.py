"""Locks between processes."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from factwalk.metering import current_meter


@contextmanager
def taking_turns(lock_file: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """Hold a lock between processes. `on_wait` hears once of a wait, which can be cancelled."""
    from filelock import FileLock, Timeout

    lock_file.parent.mkdir(parents=True, exist_ok=True)
    lock, on_wait = FileLock(lock_file), cache(on_wait)
    while not lock.is_locked:
        current_meter().check()
        try:
            lock.acquire(timeout=0.1)
        except Timeout:
            on_wait()
    try:
        yield
    finally:
        lock.release()
