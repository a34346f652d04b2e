"""Where the synchronous core meets the event loop: a job runs on a thread, and waits in line for one."""

import asyncio
import bisect
import math
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from factwalk.errors import Cancelled, FactwalkError, ServiceError
from factwalk.metering import Meter
from factwalk.server.failures import INTERRUPTED, Busy, Json, problem

_SECONDS_TO_WIND_UP = 3.0
_ALWAYS_TOLD = 3
_SECONDS_BETWEEN_PLACES = 1.0


class Job(ABC):
    """One request's work and its events. The last is what `work` returns, or an error.

    Jobs with the same `key` run one after the other.
    """

    def __init__(self, loop: asyncio.AbstractEventLoop, key: str | None = None) -> None:
        self.key = key
        self.cancel = threading.Event()
        self.ending: FactwalkError | None = None
        # The place in the line that its client last heard of, and when.
        self.position, self.placed = 0, -math.inf
        # Whose it is, and in which round of the line it is due.
        self.party: str | None = None
        self.round = 0
        self.leave_line: Callable[[Job], None] | None = None
        self._loop = loop
        self._events = asyncio.Queue[Json]()

    @abstractmethod
    def work(self) -> Json: ...

    def emit(self, event: Json) -> None:
        # The loop is closed once the server has stopped.
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._events.put_nowait, event)

    def run(self) -> Json:
        try:
            with Meter(cancel=self.cancel).running():
                return self.work()
        except (Exception, SystemExit) as error:
            return {"event": "error", **problem(error)}

    def stop(self, ending: FactwalkError | None = None) -> None:
        """The client hears of it at once, even if a back end is slow to let go."""
        if not self.cancel.is_set():
            self.ending = ending or Cancelled("Stopped.")
            self.cancel.set()
            self.emit({"event": "error", **problem(self.ending)})
            if self.leave_line:
                self.leave_line(self)

    def interrupt(self) -> None:
        """A stop that the user did not ask for."""
        self.stop(ServiceError(INTERRUPTED))

    def dropped(self) -> None:  # noqa: B027 (most jobs have nothing to undo)
        """Called in place of `run` if it is stopped while it waits."""

    async def events(self) -> AsyncIterator[Json]:
        while True:
            event = await self._events.get()
            yield event
            if event["event"] in ("answer", "error"):
                return

    async def outcome(self) -> Json:
        """The last event. If the wait is cancelled, so is the work."""
        try:
            return [event async for event in self.events()][-1]
        finally:
            self.interrupt()


class WaitingLine:
    """Runs `capacity()` jobs at once, and lets `length` more wait.

    Parties take turns, and none gets more places than it leaves free. Otherwise the first to come is first.
    """

    def __init__(self, length: int, capacity: Callable[[], int]) -> None:
        self._length, self._capacity = length, capacity
        self._door, self._lock = threading.Lock(), threading.Lock()
        self._waiting: list[Job] = []
        self._running: dict[Job, threading.Thread] = {}
        self._usual_seconds = 3.0
        self._round = 0
        self._closed = False

    @property
    def running(self) -> int:
        return len(self._running)

    @property
    def waiting(self) -> int:
        return len(self._waiting)

    def admit(self, make_job: Callable[[], Job], party: str | None = None) -> Job:
        """`make_job` is called only if there is room, so that a refused request leaves no trace."""
        with self._door:
            with self._lock:
                if self._closed:
                    raise ServiceError("The server is shutting down.")
                free = self._length + self._capacity() - self.waiting - self.running
                if free <= sum(job.party == party for job in self._waiting if party):
                    seconds = min(math.ceil(self._usual_seconds), 60)
                    raise Busy(f"The model is busy and its queue is full. Try again in {seconds} s.", seconds)
            job = make_job()
            with self._lock:
                job.leave_line, job.party = self._leave, party
                present = (*self._running, *self._waiting)
                later = [other.round + 1 for other in present if party and other.party == party]
                later += [other.round for other in present if job.key and other.key == job.key]
                job.round = max([self._round, *later])
                bisect.insort(self._waiting, job, key=lambda one: one.round)
                self._advance()
        return job

    def jobs(self, key: str) -> list[Job]:
        with self._lock:
            return [job for job in (*self._running, *self._waiting) if job.key == key]

    def close(self) -> bool:
        """Stop every job, and tell whether they all ended."""
        with self._lock:
            self._closed = True
            jobs, threads = [*self._waiting, *self._running], list(self._running.values())
        for job in jobs:
            job.interrupt()
        deadline = time.monotonic() + _SECONDS_TO_WIND_UP
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        return not self._running

    def _leave(self, job: Job) -> None:
        with self._lock:
            if job not in self._waiting:
                return
            self._waiting.remove(job)
            self._advance()
        job.dropped()

    def _advance(self) -> None:
        for job in list(self._waiting):
            if self.running >= self._capacity():
                break
            if job.key is None or all(job.key != other.key for other in self._running):
                self._waiting.remove(job)
                self._round = max(self._round, job.round)
                _place(job, 0)
                thread = threading.Thread(target=self._run, args=(job,), name="factwalk-job", daemon=True)
                self._running[job] = thread
                thread.start()
        for position, job in enumerate(self._waiting, 1):
            _place(job, position)

    def _run(self, job: Job) -> None:
        began = time.monotonic()
        last = job.run()
        with self._lock:
            del self._running[job]
            self._usual_seconds += (time.monotonic() - began - self._usual_seconds) / 4
            self._advance()
        # Only now, so that a client that asks again at once finds its place free.
        job.emit(last)


def _place(job: Job, position: int) -> None:
    """Those far back hear of fewer moves: in a long, fast line the events would hold up the server."""
    now = time.monotonic()
    is_due = position <= _ALWAYS_TOLD or now - job.placed >= _SECONDS_BETWEEN_PLACES
    if job.position != position and is_due:
        job.position, job.placed = position, now
        job.emit({"event": "queued", "position": position})
