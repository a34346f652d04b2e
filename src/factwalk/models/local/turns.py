"""Gives a model to one call at a time, without letting an abandoned stream keep it."""

import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager

from factwalk.metering import current_meter

# Seconds that a stream may sit unread before another thread's call goes ahead.
_PATIENCE = 0.5
_POLL = 0.01


class Turns:
    """A call is a series of steps. Steps never overlap, and an active call's steps stay together."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._call: object | None = None
        self._thread = 0
        self._last_step = 0.0

    @contextmanager
    def step(self, call: object) -> Iterator[None]:
        while True:
            current_meter().check()
            if self._lock.acquire(timeout=_POLL):
                try:
                    if self._is_free_for(call):
                        self._call, self._thread = call, threading.get_ident()
                        yield
                        self._last_step = time.monotonic()
                        return
                finally:
                    self._lock.release()
                time.sleep(_POLL)

    def finish(self, call: object) -> None:
        # Takes no lock, because the garbage collector may close a stream anywhere.
        if self._call is call:
            self._call = None

    def exclusive(self) -> AbstractContextManager[bool]:
        """A lock that waits for the step in progress."""
        return self._lock

    def _is_free_for(self, call: object) -> bool:
        return (
            self._call is None
            or self._call is call
            or self._thread == threading.get_ident()
            or time.monotonic() - self._last_step > _PATIENCE
        )
