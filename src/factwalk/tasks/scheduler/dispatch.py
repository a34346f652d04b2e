"""The orchestrator's loop: start what is due, wait, commit what has finished."""

import threading
import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from heapq import heapify, heappop, heappush
from queue import Empty, SimpleQueue

from factwalk.errors import FactwalkError
from factwalk.tasks.budget import Budget
from factwalk.tasks.dependencies import before, in_order
from factwalk.tasks.events import Called, Progressed, RunEvent, UnitDone, UnitFailed, UnitStarted, UnitWaiting
from factwalk.tasks.loops import SECONDS_OF_GRACE
from factwalk.tasks.run_graph.writer import Writer
from factwalk.tasks.scheduler.jobs import UnitJob
from factwalk.tasks.scheduler.lanes import Lane
from factwalk.tasks.scheduler.ledger import Ledger
from factwalk.tasks.status import Call, State, Status, add
from factwalk.tasks.task import Task, name_of
from factwalk.tasks.workers.pools import Pool
from factwalk.tasks.workers.redaction import redacted
from factwalk.tasks.workers.worker import UnitAttempt

_SECONDS_BETWEEN_REPORTS = 0.2
_QUICK_SECONDS = 0.002

_Message = tuple[Lane, UnitJob, Call | UnitAttempt]


class _Stop(Exception):
    """Ends the loop. Its argument is `Status.reason`."""


class Dispatcher:
    def __init__(
        self,
        tasks: list[Task],
        pools: Mapping[str, Pool],
        ledger: Ledger,
        budget: Budget,
        cancels: Sequence[threading.Event],
        retry_failed: bool | None,
        watched: bool,
    ) -> None:
        """`pools` says where each task runs, by its name. Any of `cancels` stops the run.

        If the events are `watched`, every unit is committed before it is reported.
        """
        self._watched = watched
        self._ledger, self._budget, self._cancels = ledger, budget, cancels
        lanes = {
            name_of(task): Lane(task, pools[name_of(task)], ledger, self._check, retry_failed)
            for task in tasks
        }
        for lane in lanes.values():
            lane.after = [lanes[other] for other in before(lane.task)]
        self._lanes = list(lanes.values())
        self._followers = [lanes[name] for name in in_order(tasks) if lanes[name].after]
        self._other_tasks = [name for name in ledger.tallies if name not in lanes]
        self._running = 0
        self._places = Counter[Pool]()
        self._messages: SimpleQueue[_Message] = SimpleQueue()
        self._fatal: FactwalkError | None = None
        self._stopping = False

    def events(self) -> Generator[RunEvent, None, Status]:
        try:
            try:
                yield from self._loop()
            except _Stop as stop:
                late = self._wind_down()
                self._end("stopped", stop.args[0])
            else:
                late = []
                ending: State = "incomplete" if self._ledger.status().failed else "complete"
                self._end("waiting" if any(lane.asking for lane in self._lanes) else ending)
        except BaseException as error:
            # If the store is what failed, the first error says more than this one would.
            with suppress(Exception):
                self._wind_down()
                self._end("stopped", "error" if isinstance(error, Exception) else "cancelled")
            raise
        finally:
            for lane in self._lanes:
                lane.close()
        yield from late
        return self._ledger.status()

    def _end(self, state: State, reason: str = "") -> None:
        self._ledger.end(state, reason, {lane.name: held for lane in self._lanes if (held := lane.held_by())})

    def _loop(self) -> Iterator[RunEvent]:
        reported = float("-inf")
        while True:
            if time.monotonic() - reported >= _SECONDS_BETWEEN_REPORTS:
                reported = time.monotonic()
                yield Progressed(self._status())
                self._take_replies()
            self._check()
            yield from self._start_due()
            if not self._running:
                self._take_replies()
                self._look_back()
                if all(lane.idle() for lane in self._lanes):
                    return
                if limit := self._limit(new=not any(lane.waiting or lane.replied for lane in self._lanes)):
                    raise _Stop(limit)
                if any(lane.replied for lane in self._lanes):
                    continue
            yield from self._take_in(self._collect(self._patience()))
            if self._fatal is not None:
                raise self._fatal

    def _check(self) -> None:
        for cancel in self._cancels:
            if cancel.is_set():
                raise _Stop("cancelled")
        if self._budget.seconds is not None and self._ledger.seconds >= self._budget.seconds:
            raise _Stop("seconds")

    def _take_replies(self) -> None:
        for lane in self._lanes:
            if lane.asking:
                lane.take_replies()

    def _look_back(self) -> None:
        for lane in self._followers:
            lane.look_back()

    def _limit(self, *, new: bool) -> str | None:
        """The limit that keeps a new unit from starting, or else one that has been counted already."""
        return self._budget.reached(self._units() if new else -1, self._ledger.usage)

    def _units(self) -> int:
        units = 0
        for lane in self._lanes:
            units += lane.taken
        for name in self._other_tasks:
            units += self._ledger.tallies[name].done + self._ledger.tallies[name].failed
        return units

    def _start_due(self) -> list[RunEvent]:
        events: list[RunEvent] = []
        if self._limit(new=False):
            return events
        self._look_back()
        # Tasks of equal priority share the workers.
        queue = [(_urgency(lane), place, lane) for place, lane in enumerate(self._lanes)]
        heapify(queue)
        most, units = self._budget.units, self._units()
        while queue:
            _, place, lane = heappop(queue)
            room, taken = self._places[lane.pool] < lane.pool.size, lane.taken
            if room and (job := lane.take(new=most is None or units < most)):
                self._start(lane, job)
                events.append(UnitStarted(lane.name, job.unit, job.attempts))
                heappush(queue, (_urgency(lane), place, lane))
            units += lane.taken - taken
        return events

    def _start(self, lane: Lane, job: UnitJob) -> None:
        job.attempts += 1
        lane.pool.start(lane.task, job.order(), lambda message: self._messages.put((lane, job, message)))
        self._places[lane.pool] += 1
        self._running += 1

    def _patience(self) -> float:
        patience = _SECONDS_BETWEEN_REPORTS
        for lane in self._lanes:
            # A retry that is overdue while units run is waiting for one of them, which wakes the loop anyway.
            if lane.waiting and (
                (wait := lane.waiting[0].not_before - time.monotonic()) > 0 or not self._running
            ):
                patience = min(patience, max(wait, 0))
        return patience

    def _collect(self, seconds: float) -> list[_Message]:
        """Wait for one message, and take along all others that are ready: they share a commit."""
        try:
            messages = [self._messages.get(timeout=_QUICK_SECONDS if self._ledger.behind else seconds)]
        except Empty:
            self._ledger.commit()
            return []
        while not self._messages.empty():
            messages.append(self._messages.get())
        return messages

    def _take_in(self, messages: list[_Message]) -> list[RunEvent]:
        events: list[RunEvent] = []
        results = []
        for lane, job, message in messages:
            if isinstance(message, UnitAttempt):
                results.append((lane, job, message))
                self._running -= 1
                self._places[lane.pool] -= 1
                lane.running -= 1
            else:
                events.append(Called(lane.name, job.unit, message))
        if not results:
            return events
        if self._watched or not self._recorded_quickly(results):
            with self._ledger.transaction() as writer:
                events += [event for result in results if (event := self._settle(writer, *result))]
        for lane in self._lanes:
            lane.graph_changed()
        return events

    def _recorded_quickly(self, results: list[tuple[Lane, UnitJob, UnitAttempt]]) -> bool:
        """Spare units a commit of their own, if they took less time than one and only add to the graph."""
        units = []
        for lane, job, attempt in results:
            changes = attempt.changes
            if changes is None or changes.retired_sources or changes.retired_units:
                return False
            if attempt.usage.seconds > _QUICK_SECONDS or attempt.calls or job.counted or job.attempts > 1:
                return False
            units.append((lane.name, job, changes))
        for lane, job, attempt in results:
            job.usage = attempt.usage
            lane.open.remove(job.key)
        self._ledger.record_quickly(units)
        return True

    def _settle(self, writer: Writer, lane: Lane, job: UnitJob, attempt: UnitAttempt) -> RunEvent | None:
        self._ledger.charge(lane.name, attempt.usage)
        add(job.usage, attempt.usage)
        if attempt.calls:
            self._ledger.trace(attempt.calls)
        unit, error = job.unit, attempt.error and redacted(attempt.error)
        self._fatal = self._fatal or attempt.fatal
        if attempt.asked:
            job.memory = dict(attempt.memory)
            lane.again.discard(job.key)
            lane.asking.add(job.key)
            return UnitWaiting(lane.name, unit, self._ledger.put_aside(writer, lane.name, job, attempt.asked))
        if attempt.changes is None:
            if self._stopping or attempt.fatal:
                # It is not the unit's fault, so it stays due.
                return None
            if not attempt.permanent and job.attempts < lane.task.attempts:
                lane.retry(job, attempt.error if attempt.rejected else None)
                return UnitFailed(lane.name, unit, error, retrying=True)
        lane.open.remove(job.key)
        lane.again.discard(job.key)
        self._ledger.record(writer, lane.name, job, attempt.changes or error)
        if attempt.changes is None:
            return UnitFailed(lane.name, unit, error, retrying=False)
        return UnitDone(lane.name, unit, attempt.changes, job.usage)

    def _status(self) -> Status:
        status, seconds = self._ledger.status(), self._ledger.seconds
        running = {lane.name: lane.running for lane in self._lanes}
        return replace(
            status,
            tasks=tuple(replace(task, running=running.get(task.name, 0)) for task in status.tasks),
            usage=replace(status.usage, seconds=status.usage.seconds - status.seconds + seconds),
            seconds=seconds,
        )

    def _wind_down(self) -> list[RunEvent]:
        """Cancel the units under way, and keep the results of those that finish all the same."""
        self._stopping = True
        for lane in self._lanes:
            lane.pool.cancel()
        events, deadline = [], time.monotonic() + SECONDS_OF_GRACE
        while self._running and (left := deadline - time.monotonic()) > 0:
            events += self._take_in(self._collect(left))
        self._running = 0
        return events


def _urgency(lane: Lane) -> tuple[int, int]:
    return -lane.task.priority, lane.running
