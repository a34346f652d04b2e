"""How a job stands while it runs: what it has found, and how long the rest will take at the pace so far."""

import json
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from factwalk.progress import Progress
from factwalk.tasks import Progressed, RunEvent, Status, UnitDone, View, open_run
from factwalk.text import counted

_LATEST = 6
# Counting what is left may take this share of the time at most.
_COUNTING_SHARE = 0.02
# The first unit also waits for the model to load, and for its prompt's examples to be read.
_FEWEST_TIMED = 2


class Ahead(NamedTuple):
    """How many units a task is expected to do yet.

    `size` is how long one takes beside those of the job's other tasks. It counts until some have been timed.
    """

    task: str
    units: float
    size: float = 1.0


@dataclass(frozen=True)
class Course:
    """What a job tells of itself: the work that is left, and a line for each result of a unit."""

    ahead: Callable[[View], Sequence[Ahead]]
    results: Callable[[UnitDone], Iterable[str]]


@dataclass(frozen=True)
class Outlook:
    """`seconds` is None until there is a pace. `found` counts this call's results, and `latest` has some."""

    done: int = 0
    total: int | None = None
    seconds: float | None = None
    found: int = 0
    latest: tuple[str, ...] = ()

    @property
    def time_left(self) -> str:
        if self.seconds is None:
            return ""
        if self.seconds < 60:
            return "Less than a minute left"
        minutes = round(self.seconds / 60)
        return f"About {minutes} min left" if minutes < 90 else f"About {minutes / 60:.1f} h left"

    def progress(self) -> Progress:
        """It has no result's words, which an overlay may hide from whoever watches."""
        found = f"{counted(self.found, 'result')} so far" * bool(self.found)
        return Progress(
            ". ".join(filter(None, ("Reading", found, self.time_left))), self.done, self.total, "units"
        )


class Pacer:
    """Listens to a run's events, and tells `listener` whenever the outlook has changed."""

    def __init__(self, course: Course, listener: Callable[[Outlook], None]) -> None:
        self._course, self._listener = course, listener
        self._latest = deque[str](maxlen=_LATEST)
        self._outlook = Outlook()
        self._counted: int | None = None
        self._next = 0.0

    def __call__(self, event: RunEvent) -> None:
        if isinstance(event, UnitDone):
            if results := list(dict.fromkeys(self._course.results(event))):
                self._latest.extend(results)
                found = self._outlook.found + len(results)
                self._tell(replace(self._outlook, found=found, latest=tuple(self._latest)))
        elif isinstance(event, Progressed):
            status, began = event.status, time.monotonic()
            if (done := status.done + status.failed) != self._counted and began >= self._next:
                with open_run(status.path) as graph:
                    ahead = self._course.ahead(graph)
                self._counted, self._next = done, began + (time.monotonic() - began) / _COUNTING_SHARE
                expected = done + math.ceil(sum(one.units for one in ahead))
                total = min(expected, status.budget.units or expected) if expected > done else None
                self._tell(
                    replace(self._outlook, done=done, total=total, seconds=seconds_left(status, ahead))
                )

    def _tell(self, outlook: Outlook) -> None:
        self._outlook = outlook
        self._listener(outlook)


def noted(done: UnitDone, prefix: str) -> Any:
    """The first note that the unit wrote under a key with that beginning, or None."""
    return next(
        (json.loads(note.value) for note in done.changes.values.values() if note.key.startswith(prefix)), None
    )


def seconds_left(status: Status, ahead: Sequence[Ahead]) -> float | None:
    """Until the work ahead is done, or a budget ends it."""
    tasks = {task.name: task for task in status.tasks if task.done}
    timed = [(tasks[one.task], one.size) for one in ahead if one.size and one.task in tasks]
    if sum(task.done for task, _ in timed) < _FEWEST_TIMED or not any(one.units for one in ahead):
        return None
    usual = sum(task.usage.seconds for task, _ in timed) / sum(task.done * size for task, size in timed)
    work = sum(
        one.units * (task.usage.seconds / task.done if (task := tasks.get(one.task)) else usual * one.size)
        for one in ahead
    )
    budget, usage = status.budget, status.usage
    side_by_side = max(sum(task.usage.seconds for task in status.tasks) / (usage.seconds or math.inf), 1)
    ends = [work / side_by_side, *([] if budget.seconds is None else [budget.seconds - status.seconds])]
    for limit, spent in (
        (budget.units, status.done + status.failed),
        (budget.model_calls, usage.model_calls),
        (budget.tokens, usage.input_tokens + usage.output_tokens),
    ):
        if limit is not None and spent:
            ends.append(usage.seconds * (limit - spent) / spent)
    return max(min(ends), 0)
