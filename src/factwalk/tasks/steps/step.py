"""A function as a task: its parameters name what it needs, and it returns a value."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import (
    Any,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
    overload,
)

from factwalk.errors import InputError
from factwalk.tasks.status import Producer
from factwalk.tasks.steps.output_types import OutputType
from factwalk.tasks.task import check_settings

_P = ParamSpec("_P")
_T = TypeVar("_T", covariant=True)
_R = TypeVar("_R")


class Step(Producer[_T], Generic[_P, _T]):
    """What `step` makes. Calling it calls the function alone."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        each: str | Sequence[str] = (),
        check: Callable[[Any], str | Awaitable[str | None] | None] | None = None,
        until: Callable[[Any], object] | None = None,
        rounds: int = 5,
        version: int | str = 0,
        **settings: Any,
    ) -> None:
        check_settings(settings)
        self.__doc__ = function.__doc__
        self.function, self.check, self.until = function, check, until
        # For each list, the name of a step or an input, and the fields that lead from that to the list.
        self.each = [one.split(".") for one in ([each] if isinstance(each, str) else each)]
        self.rounds, self.version = rounds, version
        self.name: str = settings.pop("name", None) or getattr(function, "__name__", type(function).__name__)
        self.settings, self.type = settings, OutputType(self.name, function, bool(self.each))
        self.parameters = dict(inspect.signature(function).parameters)
        if not (isinstance(rounds, int) and rounds >= 1):
            raise InputError(f"The step {self.name} has rounds = {rounds!r}. Give at least 1.")
        if each and until:
            raise InputError(f"The step {self.name} has both each and until. Judge the list in a later step.")
        for name, parameter in self.parameters.items():
            if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
                raise InputError(
                    f"The step {self.name} gets its arguments by name, so it cannot take {name}."
                )
        if len(self.each) > len(self.parameters):
            raise InputError(f"The step {self.name} needs a parameter for the items of each list in `each`.")
        # The parameters that get an item, and those that get what they name.
        self.items, self.named = (
            list(self.parameters)[: len(self.each)],
            list(self.parameters)[len(self.each) :],
        )

    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> Any:
        return self.function(*args, **kwargs)


AnyStep = Step[..., Any]


class _Decorator(Protocol):
    def __call__(self, function: Callable[_P, Any], /) -> Step[_P, Any]: ...


@overload
def step(function: Callable[_P, Coroutine[Any, Any, _R]], /) -> Step[_P, _R]: ...
@overload
def step(function: Callable[_P, _R], /) -> Step[_P, _R]: ...
@overload
def step(**settings: Any) -> _Decorator: ...
def step(function: Callable[..., Any] | None = None, /, **settings: Any) -> Any:
    """Make a function a task. Each parameter gets the output of the step, or the input, of that name.

    @step
    def outline(topic: str) -> list[str]: ...

    @step(each="outline")
    def sections(heading: str, topic: str) -> str: ...

    Orchestrator([outline, sections], inputs={"topic": "tides"}).run().output(sections)

    each: a list, such as "outline" or "plan.headings", for each item of which the step is done. The first
        parameter gets the item. Several lists go in step, to as many parameters.
    check: gives a reason to send an output back, or None.
    until: says whether an output is the last. If not, the steps that take it with a default go round again.
    rounds: after so many outputs that `until` does not accept, the step fails.
    version: a new one has the step done again, and with it all that its new output changes.

    Further `settings` are attributes of `Task`.
    """
    if function is None:
        return lambda function: Step(function, **settings)
    return Step(function, **settings)
