"""The orchestrator's loop: start what is due, wait, commit what has finished."""

import threading
import time
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import replace
from queue import Empty, SimpleQueue

from factwalk.errors import FactwalkError
from factwalk.tasks.budget import Budget
from factwalk.tasks.events import Progressed, RunEvent, UnitDone, UnitFailed, UnitStarted
from factwalk.tasks.lanes import Job, Lane, before
from factwalk.tasks.ledger import Ledger
from factwalk.tasks.pools import Pool
from factwalk.tasks.status import Status, add
from factwalk.tasks.task import Task, name_of
from factwalk.tasks.working import Attempt
from factwalk.tasks.writing import Writer

_SECONDS_BETWEEN_REPORTS = 0.2
# How long cancelled units get to stop, or to finish after all.
_SECONDS_OF_GRACE = 2.0


class _Stop(Exception):
    """Ends the loop. Its argument is `Status.reason`."""


class Dispatcher:
    def __init__(
        self,
        tasks: list[Task],
        pools: Mapping[str, Pool],
        ledger: Ledger,
        budget: Budget,
        cancel: threading.Event,
        retry_failed: bool,
    ) -> None:
        """`pools` says where each task runs, by its name."""
        self._pools, self._ledger, self._budget, self._cancel = pools, ledger, budget, cancel
        self._lanes = {name_of(task): Lane(task, ledger, self._check, retry_failed) for task in tasks}
        for lane in self._lanes.values():
            lane.after = [self._lanes[name] for name in before(lane.task)]
        self._running: dict[Future[Attempt], tuple[Lane, Job]] = {}
        self._finished: SimpleQueue[Future[Attempt]] = SimpleQueue()
        self._fatal: FactwalkError | None = None
        self._stopping = False
        self._refresh()

    def events(self) -> Generator[RunEvent, None, Status]:
        try:
            try:
                yield from self._loop()
            except _Stop as stop:
                late = self._wind_down()
                self._ledger.end("stopped", stop.args[0])
            else:
                late = []
                self._ledger.end("incomplete" if self._ledger.status().failed else "complete")
        except BaseException as error:
            # If the store is what failed, the first error says more than this one would.
            with suppress(Exception):
                self._wind_down()
                self._ledger.end("stopped", "error" if isinstance(error, Exception) else "cancelled")
            raise
        finally:
            for lane in self._lanes.values():
                lane.close()
        yield from late
        return self._ledger.status()

    def _loop(self) -> Iterator[RunEvent]:
        reported = float("-inf")
        while True:
            if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                yield Progressed(self._status())
            self._check()
            yield from self._start_due()
            if not self._running:
                if all(lane.idle() for lane in self._lanes.values()):
                    return
                if limit := self._limit(new=not any(lane.waiting for lane in self._lanes.values())):
                    raise _Stop(limit)
            yield from self._commit(self._collect(self._patience()))
            if self._fatal is not None:
                raise self._fatal

    def _check(self) -> None:
        if self._cancel.is_set():
            raise _Stop("cancelled")
        if self._budget.seconds is not None and self._ledger.seconds >= self._budget.seconds:
            raise _Stop("seconds")

    def _limit(self, *, new: bool) -> str | None:
        """The limit that keeps a new unit from starting, or else one that has been counted already."""
        return self._budget.reached(self._units() if new else -1, self._ledger.usage)

    def _units(self) -> int:
        return self._other_units + sum(lane.taken for lane in self._lanes.values())

    def _start_due(self) -> list[RunEvent]:
        events: list[RunEvent] = []
        if self._limit(new=False):
            return events
        room = {pool: pool.size for pool in self._pools.values()}
        lanes, units = list(self._lanes.values()), self._units()
        for lane in lanes:
            room[self._pools[lane.name]] -= lane.running
        while lanes:
            # Tasks of equal priority share the workers.
            lane = min(lanes, key=lambda lane: (-lane.task.priority, lane.running))
            pool = self._pools[lane.name]
            new = self._budget.units is None or units < self._budget.units
            if room[pool] <= 0 or (job := lane.take(new=new)) is None:
                lanes.remove(lane)
                continue
            room[pool] -= 1
            units += not job.attempts and not job.again
            job.attempts += 1
            future = pool.start(lane.task, job.copy_of_unit())
            self._running[future] = lane, job
            future.add_done_callback(self._finished.put)
            events.append(UnitStarted(lane.name, job.unit, job.attempts))
        return events

    def _patience(self) -> float:
        now = time.monotonic()
        waits = [lane.waiting[0].not_before - now for lane in self._lanes.values() if lane.waiting]
        # A retry that is overdue while units run is waiting for one of them, which wakes the loop anyway.
        waits = [max(wait, 0) for wait in waits if wait > 0 or not self._running]
        return min([_SECONDS_BETWEEN_REPORTS, *waits])

    def _collect(self, seconds: float) -> list[Future[Attempt]]:
        """Wait for one unit, and take along all others that are ready: they share a commit."""
        futures = []
        with suppress(Empty):
            futures.append(self._finished.get(timeout=seconds))
            while True:
                futures.append(self._finished.get_nowait())
        return futures

    def _commit(self, futures: list[Future[Attempt]]) -> list[RunEvent]:
        if not futures:
            return []
        results = []
        for future in futures:
            lane, job = self._running.pop(future)
            results.append((lane, job, self._pools[lane.name].outcome(future)))
        with self._ledger.transaction() as writer:
            events = [event for result in results if (event := self._settle(writer, *result))]
        self._refresh()
        return events

    def _settle(self, writer: Writer, lane: Lane, job: Job, attempt: Attempt) -> RunEvent | None:
        self._ledger.charge(lane.name, attempt.usage)
        add(job.usage, attempt.usage)
        unit = job.unit
        self._fatal = self._fatal or attempt.fatal
        if attempt.changes is None:
            if self._stopping or attempt.fatal:
                # It is not the unit's fault, so it stays due.
                return None
            if not attempt.permanent and job.attempts < lane.task.attempts:
                lane.retry(job, attempt.error if attempt.rejected else None)
                return UnitFailed(lane.name, unit, attempt.error, retrying=True)
        del lane.jobs[job.key]
        self._ledger.record(writer, lane.name, job, attempt.changes or attempt.error)
        if attempt.changes is None:
            return UnitFailed(lane.name, unit, attempt.error, retrying=False)
        return UnitDone(lane.name, unit, attempt.changes, job.usage)

    def _refresh(self) -> None:
        self._other_units = 0
        for name, tally in self._ledger.tallies.items():
            if lane := self._lanes.get(name):
                lane.finished = tally.done + tally.failed
                lane.graph_changed()
            else:
                self._other_units += tally.done + tally.failed

    def _status(self) -> Status:
        status, seconds = self._ledger.status(), self._ledger.seconds
        running = {name: lane.running for name, lane in self._lanes.items()}
        return replace(
            status,
            tasks=tuple(replace(task, running=running.get(task.name, 0)) for task in status.tasks),
            usage=replace(status.usage, seconds=status.usage.seconds - status.seconds + seconds),
            seconds=seconds,
        )

    def _wind_down(self) -> list[RunEvent]:
        """Cancel the units under way, and keep the results of those that finish all the same."""
        self._stopping = True
        for pool in self._pools.values():
            pool.cancel()
        events, deadline = [], time.monotonic() + _SECONDS_OF_GRACE
        while self._running and (left := deadline - time.monotonic()) > 0:
            events += self._commit(self._collect(left))
        self._running.clear()
        return events
