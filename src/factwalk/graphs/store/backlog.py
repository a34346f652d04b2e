"""Lets a reader wait for the units that a run has saved beside its store, and is about to commit."""

import threading
import time
from collections.abc import Callable
from pathlib import Path

# A run commits far sooner, so an older backlog is that of a run that was killed.
_SECONDS_OF_PATIENCE = 1.0

# A thread that is running an orchestrator cannot wait for itself, and commits instead.
committers: dict[int, Callable[[], None]] = {}


def backlog_file(store: Path) -> Path:
    real = store.resolve()
    return real.with_name(f"{real.name}-units")


def await_backlog(store: Path) -> None:
    if commit := committers.get(threading.get_ident()):
        commit()
    file = backlog_file(store)
    try:
        patience = min(file.stat().st_mtime - time.time(), 0) + _SECONDS_OF_PATIENCE
        deadline, first = time.monotonic() + patience, _heading(file)
        while first and time.monotonic() < deadline and _heading(file) == first:
            time.sleep(0.001)
    except OSError:
        return


def _heading(file: Path) -> bytes:
    """Each backlog starts with a line of its own, and the file is emptied once that is committed."""
    with file.open("rb") as lines:
        return lines.readline()
