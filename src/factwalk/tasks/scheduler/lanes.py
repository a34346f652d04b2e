"""One task's place in a run: what it offers, what is under way, and what waits."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace

from factwalk.errors import InputError
from factwalk.tasks.run_graph.values import storable, to_json
from factwalk.tasks.run_graph.view import View
from factwalk.tasks.scheduler.jobs import UnitJob
from factwalk.tasks.scheduler.ledger import Ledger
from factwalk.tasks.steps.step_tasks import StepTask
from factwalk.tasks.task import ForEach, Task, Unit, name_of
from factwalk.tasks.workers.pools import Pool

_LONGEST_WAIT = 60.0
# While a service is down, new units would only pile up behind these.
_MOST_WAITING = 256
# So many finished units in a row, on top of ten times all that there are, can only be a loop.
_MOST_REPEATS = 100_000


class Lane:
    def __init__(
        self,
        task: Task,
        pool: Pool,
        ledger: Ledger,
        stopping: Callable[[], object],
        retry_failed: bool | None,
    ) -> None:
        self.task, self.name, self.pool = task, name_of(task), pool
        self.after: list[Lane] = []
        # As of the last `look_back`: whether all tasks before it are idle with nothing open, and whether
        # their failures keep it from starting.
        self._clear, self._held = True, False
        self.running = 0
        # For another try.
        self.waiting: list[UnitJob] = []
        # The keys of the units that wait for a person, and the jobs that have had their reply.
        self.asking = ledger.asking(self.name)
        self.replied: deque[UnitJob] = deque()
        # The keys of all that is begun and not finished.
        self.open = set(self.asking)
        # Those that are on record as failed, and are being tried again.
        self.again: set[str] = set()
        self._ledger, self._stopping = ledger, stopping
        self._is_step = isinstance(task, StepTask)
        if self._is_step and retry_failed is not False and ledger.tallies[self.name].failed:
            # It offers them again if they are still wanted, which after a new version they may not be.
            ledger.forget_failed(self.name)
        self._failed = ledger.failed_jobs(self.name) if retry_failed else iter(())
        self._next_failed: UnitJob | None = None
        self._view: View | None = None
        self._offers: Iterator[Unit] = iter(())
        self._next: UnitJob | None = None
        self._retired, self._stale = 0, False
        # Whether the last pass over its offers came to their end, and when the units of this one were made.
        self._drained, self._made = True, 0

    @property
    def finished(self) -> int:
        """Done or failed, in the whole run."""
        tally = self._ledger.tallies[self.name]
        return tally.done + tally.failed

    @property
    def taken(self) -> int:
        """The units that count against a budget."""
        return self.finished + len(self.open) - len(self.again)

    @property
    def free(self) -> bool:
        return self._clear and not self._held

    def look_back(self) -> None:
        """Find out whether it may start. The tasks before it must have done so first."""
        self._clear, self._held = True, False
        for lane in self.after:
            self._clear = self._clear and lane._clear and lane.idle() and not lane.open
            if not self.task.despite_failures and (lane._held or self._ledger.tallies[lane.name].failed):
                self._held = True

    def held_by(self) -> list[str]:
        """The tasks whose failed units keep this one from starting."""
        lanes, seen = [self], {self}
        for lane in lanes:
            for earlier in () if lane.task.despite_failures else lane.after:
                if earlier not in seen:
                    seen.add(earlier)
                    lanes.append(earlier)
        return [lane.name for lane in lanes[1:] if self._ledger.tallies[lane.name].failed]

    def idle(self) -> bool:
        """Whether it has nothing under way, and can start nothing without a reply or a mended unit."""
        return len(self.open) == len(self.asking) and not (self.free and self._has_due())

    def take(self, *, new: bool) -> UnitJob | None:
        """The next job that may start. Unless `new`, only one that the budget has counted already."""
        if self.task.concurrency is not None and self.running >= self.task.concurrency:
            return None
        job: UnitJob | None
        if self.replied:
            job = self.replied.popleft()
        elif self.waiting and self.waiting[0].not_before <= time.monotonic():
            job = self.waiting.pop(0)
        elif len(self.waiting) >= _MOST_WAITING or not self.free:
            return None
        elif job := self._failed_job():
            self._next_failed = None
            self.again.add(job.key)
        elif new and (job := self._offer()):
            self._next, job.made = None, self._when_made(job)
        else:
            return None
        self.open.add(job.key)
        self.running += 1
        return job

    def retry(self, job: UnitJob, reason: str | None) -> None:
        """Try again: at once with a validator's `reason`, and otherwise after a wait."""
        if reason is None:
            wait = min(
                self.task.backoff * 2 ** min(job.attempts - 1, 30), max(_LONGEST_WAIT, self.task.backoff)
            )
            job.not_before = time.monotonic() + wait
        else:
            job.not_before, job.unit = 0.0, replace(job.unit, feedback=(*job.unit.feedback, reason))
        self.waiting.append(job)
        self.waiting.sort(key=lambda job: job.not_before)

    def take_replies(self) -> None:
        for job in self._ledger.replied_jobs(self.name, self.asking):
            self.asking.remove(job.key)
            self.replied.append(job)

    def graph_changed(self) -> None:
        """Ask afresh next time. A task that has not looked at the graph goes on where it was."""
        if self._view is None or not self._view._consulted:
            return
        if self._is_step:
            # What it has listed stays wanted, and a long list would be read again after every unit.
            self._stale = True
        else:
            self.close()

    def close(self) -> None:
        getattr(self._offers, "close", tuple)()
        self._view, self._offers, self._next = None, iter(()), None

    def _has_due(self) -> bool:
        return self._failed_job() is not None or self._offer() is not None

    def _failed_job(self) -> UnitJob | None:
        if self._next_failed is None:
            self._next_failed = next(self._failed, None)
        return self._next_failed

    def _when_made(self, job: UnitJob) -> int:
        """Later than every commit that it can rest on, and as far as possible regardless of any timing."""
        if self.task.concurrency == 1:
            return self._ledger.tick()
        if isinstance(self.task, ForEach) and self.task.whole_type:
            return self._ledger.tick_after(job.key)
        # Where units queue for a worker, it is chance which of them share a pass. Their order is not.
        return self._made or self._ledger.tick()

    def _offer(self) -> UnitJob | None:
        if self.task.max_units is not None and self.taken >= self.task.max_units:
            return None
        if self._view is None:
            self._retired, self._stale = self._ledger.retired[self.name], False
            self._made, self._drained = self._ledger.tick() if self._drained else 0, False
            self._view = View(self._ledger.matcher, self._ledger.status, self.name, self.open)
            self._offers = iter(self.task.due(self._view) or ())
            if self._is_step and self.asking:
                self._withdraw_questions()
        if self._next is None:
            self._next = self._first_unfinished()
        if self._next is None and (
            self._retired != self._ledger.retired[self.name] or (self._stale and not self.running)
        ):
            # Units that it offered earlier in this pass are due again, or those of a loop's next round.
            self.close()
            return self._offer()
        return self._next

    def _withdraw_questions(self) -> None:
        """Those about an output that a new version has replaced."""
        units = list(self._offers)
        self._offers = iter(units)
        if stale := self.asking - {unit.key for unit in units}:
            self._ledger.forget_waits(self.name, stale)
            self.asking -= stale
            self.open -= stale

    def _first_unfinished(self) -> UnitJob | None:
        for repeats, unit in enumerate(self._offers):
            if not isinstance(unit, Unit) or not isinstance(unit.key, str):
                raise InputError(
                    f"The task {self.name} must offer Units with text as keys, not {unit!r:.80}."
                )
            key = storable(unit.key)
            if key not in self.open and not self._ledger.finished(self.name, key):
                unit = unit if key == unit.key else replace(unit, key=key)
                return UnitJob(unit, to_json(unit.input, f"The input of a unit of {self.name}"))
            if repeats > _MOST_REPEATS + 10 * self.finished:
                raise InputError(
                    f"The task {self.name} keeps offering units that it has had, such as {key!r:.80}. "
                    "Let its `due` come to an end."
                )
            if repeats % 1000 == 999:
                self._stopping()
        self._drained = True
        return None
