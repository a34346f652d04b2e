"""What Wikidata's services allow one client in a minute."""

import threading
import time
from collections import deque

from factwalk.external.retries import pause

_MINUTE = 60


class Requests:
    """At most so many requests in any minute."""

    def __init__(self, per_minute: int) -> None:
        self._starts = deque[float](maxlen=per_minute)
        self._lock = threading.Lock()

    def wait(self) -> None:
        with self._lock:
            now = time.monotonic()
            start = max(now, self._starts[0] + _MINUTE) if len(self._starts) == self._starts.maxlen else now
            self._starts.append(start)
        pause(start - now)


class Processing:
    """A minute of the server's time in any minute, which only several threads together can exceed."""

    def __init__(self) -> None:
        self._paid_off_at = 0.0
        self._lock = threading.Lock()

    def spend(self, seconds: float) -> None:
        with self._lock:
            self._paid_off_at = max(self._paid_off_at, time.monotonic() - seconds) + seconds

    def wait(self) -> None:
        pause(self._paid_off_at - time.monotonic() - _MINUTE / 2)
