"""One task's place in a run: what it offers, what is under way, and what waits for another try."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from graphlib import CycleError, TopologicalSorter

from factwalk.errors import InputError
from factwalk.metering import Usage
from factwalk.tasks.ledger import Ledger
from factwalk.tasks.task import Task, Unit, name_of
from factwalk.tasks.values import storable, to_json
from factwalk.tasks.view import View
from factwalk.tasks.writing import START

_LONGEST_WAIT = 60.0
# While a service is down, new units would only pile up behind these.
_MOST_WAITING = 256
# So many finished units in a row, on top of ten times all that there are, can only be a loop.
_MOST_REPEATS = 100_000


@dataclass
class Job:
    """A unit from its first attempt to its last. `input` is its input as JSON."""

    unit: Unit
    input: str
    # It is on record as failed, so the budget has counted it already.
    again: bool = False
    attempts: int = 0
    usage: Usage = field(default_factory=Usage)
    not_before: float = 0.0

    @property
    def key(self) -> str:
        return self.unit.key

    def copy_of_unit(self) -> Unit:
        """What a worker gets: its own to change, and the same here, on a cluster and after a resume."""
        return Unit(self.unit.key, json.loads(self.input), feedback=self.unit.feedback)


class Lane:
    def __init__(
        self, task: Task, ledger: Ledger, stopping: Callable[[], object], retry_failed: bool
    ) -> None:
        self.task, self.name = task, name_of(task)
        self.after: list[Lane] = []
        # Running, or waiting for another try.
        self.jobs: dict[str, Job] = {}
        self.waiting: list[Job] = []
        # Done or failed, in the whole run.
        self.finished = 0
        self._ledger, self._stopping = ledger, stopping
        self._failed = ledger.failed_units(self.name) if retry_failed else iter(())
        self._next_failed: Job | None = None
        self._view: View | None = None
        self._offers: Iterator[Unit] = iter(())
        self._next: Job | None = None
        self._retired = 0

    @property
    def running(self) -> int:
        return len(self.jobs) - len(self.waiting)

    @property
    def taken(self) -> int:
        """The units that count against a budget."""
        return self.finished + sum(not job.again for job in self.jobs.values())

    def idle(self) -> bool:
        """Whether this task and those before it have nothing under way and nothing due."""
        return not self.jobs and self._free() and self._failed_unit() is None and self._offer() is None

    def take(self, *, new: bool) -> Job | None:
        """The next job that may start. Unless `new`, only one that the budget has counted already."""
        if self.task.concurrency is not None and self.running >= self.task.concurrency:
            return None
        if self.waiting and self.waiting[0].not_before <= time.monotonic():
            return self.waiting.pop(0)
        if len(self.waiting) >= _MOST_WAITING or not self._free():
            return None
        if job := self._failed_unit():
            self._next_failed = None
        elif new and (job := self._offer()):
            self._next = None
        else:
            return None
        self.jobs[job.key] = job
        return job

    def retry(self, job: Job, reason: str | None) -> None:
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

    def graph_changed(self) -> None:
        """Ask afresh next time. A task that has not looked at the graph goes on where it was."""
        if self._view is not None and self._view._consulted:
            self.close()

    def close(self) -> None:
        getattr(self._offers, "close", tuple)()
        self._view, self._offers, self._next = None, iter(()), None

    def _free(self) -> bool:
        return all(lane.idle() for lane in self.after)

    def _failed_unit(self) -> Job | None:
        if self._next_failed is None and (unit := next(self._failed, None)):
            self._next_failed = replace(self._job(unit), again=True)
        return self._next_failed

    def _offer(self) -> Job | None:
        if self.task.max_units is not None and self.taken >= self.task.max_units:
            return None
        if self._view is None:
            self._retired = self._ledger.retired[self.name]
            self._view = View(self._ledger.matcher, self._ledger.status, self.name, self.jobs)
            self._offers = iter(self.task.due(self._view) or ())
        if self._next is None:
            self._next = self._first_unfinished()
        if self._next is None and self._retired != self._ledger.retired[self.name]:
            # Units that it offered earlier in this pass are due again.
            self.close()
            return self._offer()
        return self._next

    def _first_unfinished(self) -> Job | None:
        for repeats, unit in enumerate(self._offers):
            if not isinstance(unit, Unit) or not isinstance(unit.key, str):
                raise InputError(
                    f"The task {self.name} must offer Units with text as keys, not {unit!r:.80}."
                )
            key = storable(unit.key)
            if key not in self.jobs and not self._ledger.finished(self.name, key):
                return self._job(unit)
            if repeats > _MOST_REPEATS + 10 * self.finished:
                raise InputError(
                    f"The task {self.name} keeps offering units that it has had, such as {key!r:.80}. "
                    "Let its `due` come to an end."
                )
            if repeats % 1000 == 999:
                self._stopping()
        return None

    def _job(self, unit: Unit) -> Job:
        if (key := storable(unit.key)) != unit.key:
            unit = replace(unit, key=key)
        return Job(unit, to_json(unit.input, f"The input of a unit of {self.name}"))


def check_tasks(tasks: Sequence[Task]) -> None:
    """Refuse tasks that could not be told apart, or could never start."""
    for task in tasks:
        if not isinstance(task, Task):
            raise InputError(f"{task!r:.80} is not an instance of Task. Subclass it, or use for_each.")
    names = [name_of(task) for task in tasks]
    for task, name in zip(tasks, names, strict=True):
        if name == START or ":" in name or not name.isprintable():
            raise InputError(
                f"A task cannot be called {name!r}. Give it a name without ':', and not {START}."
            )
        if names.count(name) > 1:
            raise InputError(f"Two tasks are called {name}. Give each a name of its own.")
        if unknown := [other for other in before(task) if other not in names]:
            raise InputError(
                f"The task {name} comes after {unknown[0]}, which is none of: {', '.join(names)}."
            )
        for setting, least in (("attempts", 1), ("concurrency", 1), ("max_units", 0), ("backoff", 0)):
            if (value := getattr(task, setting)) is not None and value < least:
                raise InputError(f"The task {name} has {setting} = {value}. Give at least {least}.")
    try:
        TopologicalSorter({name_of(task): before(task) for task in tasks}).prepare()
    except CycleError as error:
        raise InputError(f"These tasks wait for each other: {' → '.join(error.args[1])}.") from None


def before(task: Task) -> list[str]:
    """`task.after` as names. One name alone, and tasks in place of names, are understood too."""
    others: Sequence[object] = [task.after] if isinstance(task.after, str) else task.after
    return [name_of(other) if isinstance(other, Task) else str(other) for other in others]
