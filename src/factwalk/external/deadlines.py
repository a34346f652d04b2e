"""Waits that end in time and can be cancelled, which a call on a socket cannot."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from typing import TypeVar

from factwalk.metering import current_meter

_T = TypeVar("_T")

_POLL_SECONDS = 0.05


class Overdue(Exception):
    """The deadline has passed."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    def wait_until(self, ready: Callable[[float], object]) -> None:
        """`ready` is given the seconds for which it may block."""
        while not ready(_POLL_SECONDS):
            current_meter().check()
            if time.monotonic() > self._end:
                raise Overdue

    def run(self, work: Callable[[], _T]) -> Future[_T]:
        """The outcome of `work`. It runs in a thread, which is left behind if the wait ends first."""
        outcome = Future[_T]()

        def settle() -> None:
            try:
                outcome.set_result(work())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=settle, daemon=True).start()
        self.wait_until(lambda seconds: wait([outcome], seconds).done)
        return outcome
