"""A task says which units of work the graph calls for, and how one is done."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from inspect import iscoroutinefunction
from typing import TYPE_CHECKING, Any

from factwalk.errors import FactwalkError, InputError
from factwalk.tasks.loops import is_async
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.run_graph.items import Item
from factwalk.tasks.run_graph.query import Nodes
from factwalk.tasks.run_graph.values import to_json

if TYPE_CHECKING:
    from factwalk.tasks.run_graph.view import View

Result = Changes | Awaitable[Changes | None] | None


@dataclass(frozen=True)
class Unit:
    """One piece of work. A task does each `key` once. `input` is all that the worker gets.

    It is JSON, in which pydantic models may stand. `feedback` holds the reasons for which earlier attempts
    at it were sent back.
    """

    key: str
    input: Any = None
    feedback: tuple[str, ...] = field(default=(), kw_only=True)

    @classmethod
    def of(cls, input: Any) -> "Unit":
        """A unit whose key is a digest of its input, so that other input is other work."""
        text = to_json(input, "A unit's input", sort=True)
        return cls(hashlib.blake2b(text.encode(), digest_size=12).hexdigest(), input)


class Rejected(FactwalkError):
    """Raised by a worker or a validator to have the unit tried again at once, with this as `feedback`."""


class Task(ABC):
    """Finds work in the graph with `due`, and does one unit of it with `work`.

    class Measure(Task):
        def due(self, graph):
            for word in graph.find(Nodes("Word").lacking("length")):
                yield Unit(word.id, word.name)

        def work(self, unit):
            return Changes().set(unit.key, "length", len(unit.input))

    Threads share the task, and a cluster's workers get a pickled copy, so `work` must not change it.
    """

    # Tells its units from those of other tasks, also after a resume. By default the name of the class.
    name: str = ""
    # The names of tasks that must have nothing due or running whenever this one is asked.
    after: Sequence[str] = ()
    # Go on with what there is when units of those tasks have failed, instead of waiting for them to succeed.
    despite_failures: bool = False
    # A task with a higher priority gets free workers first.
    priority: int = 0
    # The most units that may be under way at once.
    concurrency: int | None = None
    # After this many units in the whole run, the task counts as having nothing due.
    max_units: int | None = None
    # How often a unit is tried, and the seconds before the second try. The wait doubles each time.
    attempts: int = 3
    backoff: float = 1.0
    # Keeps the work on the orchestrator's machine, for its files. Such a task is never pickled.
    local: bool = False

    @abstractmethod
    def due(self, graph: "View") -> Iterable[Unit]:
        """The units that the graph calls for, the most urgent first.

        Yield them: the orchestrator takes as many as it has room for, skips those that are finished or
        under way, and asks again when the graph has changed.
        """

    @abstractmethod
    def work(self, unit: Unit) -> Result:
        """Do one unit. It may be `async`, and it may run twice after a crash, but takes effect once."""

    def check(self, unit: Unit, changes: Changes) -> str | Awaitable[str | None] | None:
        """The validator: a reason to send this result back to the worker, or None to accept it."""
        return None


def name_of(task: Task) -> str:
    return task.name or type(task).__name__


def works_async(task: Task) -> bool:
    return iscoroutinefunction(task.work) or (isinstance(task, FunctionTask) and is_async(task.function))


def check_settings(settings: Mapping[str, Any]) -> None:
    if unknown := settings.keys() - {*Task.__annotations__, "check"}:
        raise InputError(f"A task has no setting {min(unknown)}. Use: {', '.join(Task.__annotations__)}.")


class FunctionTask(Task):
    """A task whose work is one plain or `async` function."""

    function: Callable[..., Any]


class ForEach(FunctionTask):
    def __init__(self, nodes: Nodes, function: Callable[[Item], Result]) -> None:
        self.name = getattr(function, "__name__", type(function).__name__)
        self._nodes = nodes.unvisited()
        self.function = function
        # Each of its units then follows from one node alone.
        self.whole_type = not nodes.conditions and nodes.order is None

    def due(self, graph: "View") -> Iterator[Unit]:
        for item in graph.find(self._nodes):
            yield Unit(item.id, [item.name, item.types, item.properties])

    def work(self, unit: Unit) -> Result:
        name, types, properties = unit.input
        result: Result = self.function(Item(unit.key, name, tuple(types), properties))
        return result


def for_each(nodes: Nodes, **settings: Any) -> Callable[[Callable[[Item], Result]], Task]:
    """Make a function the task of visiting each of `nodes` once. `settings` are attributes of `Task`.

    @for_each(Nodes("Word"), concurrency=2)
    def measure(word: Item) -> Changes:
        return Changes().set(word, "length", len(word.name))
    """
    check_settings(settings)

    def decorate(function: Callable[[Item], Result]) -> Task:
        task = ForEach(nodes, function)
        vars(task).update(settings)
        return task

    return decorate
