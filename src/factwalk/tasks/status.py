"""Where a run stands, and what it has cost."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

from factwalk.errors import FactwalkError
from factwalk.metering import Usage
from factwalk.tasks.budget import Budget
from factwalk.text import counted

_T = TypeVar("_T", covariant=True)

State = Literal["running", "complete", "incomplete", "waiting", "stopped", "interrupted"]
CallKind = Literal["model", "tool", "person"]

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
    # The tasks before it whose failed units keep it from starting.
    held_by: tuple[str, ...] = ()


@dataclass(frozen=True)
class Request:
    """A unit's question to a person. A reply is JSON that fits `schema`."""

    id: int
    task: str
    key: str
    question: str
    schema: Mapping[str, Any]


@dataclass(frozen=True)
class UnitRecord:
    """A finished unit. `error` is None unless it failed."""

    task: str
    key: str
    attempts: int
    usage: Usage
    error: str | None = None


@dataclass(frozen=True)
class Call:
    """One call within an attempt at a unit, without any key or password.

    `input` is a model's messages, a tool's arguments or the question to a person. `depth` counts the tools
    that it was made within. `started` is in seconds since 1970, and the tokens include those of inner calls.
    """

    task: str
    key: str
    attempt: int
    kind: CallKind
    name: str
    input: Any
    output: str
    error: str | None
    depth: int
    started: float
    seconds: float
    input_tokens: int
    output_tokens: int


class Producer(Generic[_T]):
    """A step, as far as a status knows it: its name, and the type of its output."""

    name: str


@dataclass(frozen=True)
class Status:
    """A run at one moment.

    `state` is "complete" only when no task finds work and no unit has failed. It is "incomplete" with failed
    units, "waiting" for a person, "stopped" with work left, and "interrupted" after a kill. `reason` says
    what stopped it: a field of `Budget`, "cancelled" or "error". `seconds` is the time of this call, and
    `usage.seconds` that of all.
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
    # The questions that have no reply yet.
    requests: tuple[Request, ...] = ()
    # The error of the first failed unit, with its task.
    error: str = ""
    # What each finished step gave, by its name. Only the status that a run ends with has them.
    outputs: Mapping[str, Any] = field(default_factory=dict)

    def output(self, step: Producer[_T]) -> _T:
        """What a step gave. If it did not get that far, the error says why."""
        if step.name not in self.outputs:
            raise FactwalkError(f"The step {step.name} has no output. {self} {self.error}".strip())
        result: _T = self.outputs[step.name]
        return result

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
        units = f"{counted(self.done, 'unit')} done"
        units += f", {self.failed:,} failed" if self.failed else ""
        why = ""
        if self.state == "stopped":
            why = f" at its budget of {_LIMITS[self.reason]}" if self.reason in _LIMITS else ""
            why = " by an error" if self.reason == "error" else why
        verb = "was" if self.state in ("stopped", "interrupted") else "is"
        sentences = [f"The run {verb} {self.state}{why}: {units}."]
        if held := [task for task in self.tasks if task.held_by]:
            causes = dict.fromkeys(cause for task in held for cause in task.held_by)
            names = ", ".join(task.name for task in held)
            waits = "waits" if len(held) == 1 else "wait"
            sentences.append(f"{names} {waits} for the failed units of {', '.join(causes)} to succeed.")
        if count := len(self.requests):
            sentences.append(f"{count:,} {'needs' if count == 1 else 'need'} a person's reply.")
        elif self.state == "waiting":
            sentences.append("It has its replies, so the same call goes on.")
        return " ".join(sentences)

    def to_json(self) -> dict[str, Any]:
        from pydantic_core import to_jsonable_python

        outputs = to_jsonable_python(self.outputs, fallback=str)
        more = {"path": str(self.path), "done": self.done, "failed": self.failed, "outputs": outputs}
        return asdict(replace(self, outputs={})) | more
