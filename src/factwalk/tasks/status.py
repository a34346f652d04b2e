"""Where a run stands, and what it has cost."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from factwalk.metering import Usage
from factwalk.tasks.budget import Budget

State = Literal["running", "complete", "incomplete", "stopped", "interrupted"]

_LIMITS = {"units": "units", "model_calls": "model calls", "tokens": "tokens", "seconds": "time"}


def add(to: Usage, more: Usage) -> None:
    sums = vars(to)
    for counter, amount in vars(more).items():
        if amount:
            sums[counter] += amount


def total(usages: Iterable[Usage]) -> Usage:
    result = Usage()
    for usage in usages:
        add(result, usage)
    return result


@dataclass(frozen=True)
class TaskStatus:
    """One task's units over the whole run. `usage.seconds` is the time that its workers took."""

    name: str
    done: int = 0
    failed: int = 0
    running: int = 0
    usage: Usage = field(default_factory=Usage)


@dataclass(frozen=True)
class UnitRecord:
    """A finished unit. `error` is None unless it failed."""

    task: str
    key: str
    attempts: int
    usage: Usage
    error: str | None = None


@dataclass(frozen=True)
class Status:
    """A run at one moment.

    `state` is "complete" only when no task finds work and no unit has failed. It is "incomplete" with failed
    units, "stopped" with work left, and "interrupted" after a kill. `reason` says what stopped it: a field of
    `Budget`, "cancelled" or "error". `seconds` is the time of this call, and `usage.seconds` that of all.
    """

    path: Path
    state: State
    reason: str = ""
    kind: str = ""
    title: str = ""
    inputs: Mapping[str, Any] = field(default_factory=dict)
    tasks: tuple[TaskStatus, ...] = ()
    usage: Usage = field(default_factory=Usage)
    budget: Budget = field(default_factory=Budget)
    seconds: float = 0.0
    # When it last changed, in seconds since 1970.
    updated: float = 0.0

    @property
    def complete(self) -> bool:
        return self.state == "complete"

    @property
    def done(self) -> int:
        return sum(task.done for task in self.tasks)

    @property
    def failed(self) -> int:
        return sum(task.failed for task in self.tasks)

    def __str__(self) -> str:
        units = f"{self.done:,} unit{'' if self.done == 1 else 's'} done"
        units += f", {self.failed:,} failed" if self.failed else ""
        why = ""
        if self.state == "stopped":
            why = f" at its budget of {_LIMITS[self.reason]}" if self.reason in _LIMITS else ""
            why = " by an error" if self.reason == "error" else why
        verb = "was" if self.state in ("stopped", "interrupted") else "is"
        return f"The run {verb} {self.state}{why}: {units}."

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"path": str(self.path), "done": self.done, "failed": self.failed}
