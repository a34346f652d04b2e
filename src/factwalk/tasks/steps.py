"""A function as a task: its parameters name what it needs, and it returns a value."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from functools import reduce
from operator import or_
from types import UnionType
from typing import (
    Annotated,
    Any,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

from factwalk.errors import InputError
from factwalk.tasks.shapes import adapter_for, problems
from factwalk.tasks.task import check_settings
from factwalk.tasks.values import from_json, to_json

_P = ParamSpec("_P")
_T = TypeVar("_T", covariant=True)
_R = TypeVar("_R")


class Step(Generic[_P, _T]):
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
        self._adapters: dict[tuple[str, ...] | None, Any] = {}
        self.rounds, self.version = rounds, version
        self.name: str = settings.pop("name", None) or getattr(function, "__name__", type(function).__name__)
        self.settings = settings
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

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_adapters": {}}

    def _adapter(self, fields: tuple[str, ...] | None = None) -> Any:
        """For an output, or for an item of the list at its `fields`. None if the type says too little."""
        if fields not in self._adapters:
            try:
                kind = self._declared() if fields is None else self._item_type(fields)
            except NameError as error:
                raise InputError(f"The step {self.name} has a type that its module lacks: {error}.") from None
            self._adapters[fields] = None if kind in (Any, object, list, dict) else adapter_for(kind)
        return self._adapters[fields]

    def _declared(self) -> Any:
        kind = getattr(self.function, "__annotations__", {}).get("return", Any)
        return get_type_hints(self.function, include_extras=True)["return"] if isinstance(kind, str) else kind

    def _item_type(self, fields: tuple[str, ...]) -> Any:
        kind = self._declared()
        if self.each:
            return kind
        kind = get_args(kind)[0] if get_origin(kind) is Annotated else kind
        for name in fields:
            if hasattr(kind, "model_fields"):
                kind = kind.model_fields[name].annotation
            else:
                kind = get_args(kind)[-1] if get_args(kind) else get_type_hints(kind).get(name, Any)
        if get_origin(kind) in (Union, UnionType):
            kind = next(filter(get_args, get_args(kind)), Any)
        return reduce(or_, [part for part in get_args(kind) if part is not ...] or [Any])

    def dump(self, value: object) -> str:
        """An output as JSON, from which `load` is sure to make one of the declared type."""
        from pydantic import ValidationError

        if (adapter := self._adapter()) is None:
            return to_json(value, f"Unless it declares its type, what the step {self.name} returns")
        try:
            text: str = adapter.dump_json(adapter.validate_python(value), round_trip=True).decode()
            adapter.validate_json(text, by_name=True)
        except ValidationError as error:
            raise InputError(f"The step {self.name} did not return its type: {problems(error)}.") from None
        return text

    def load(self, text: str) -> Any:
        return self._load(self._adapter(), text)

    def load_all(self, stored: str | list[str]) -> Any:
        """The whole output, which with `each` is stored item by item."""
        return self.load(stored) if isinstance(stored, str) else [self.load(text) for text in stored]

    def load_item(self, fields: Sequence[str], text: str) -> Any:
        return self._load(self._adapter(tuple(fields)), text)

    def _load(self, adapter: Any, text: str) -> Any:
        from pydantic import ValidationError

        try:
            return from_json(text) if adapter is None else adapter.validate_json(text, by_name=True)
        except ValidationError as error:
            raise InputError(
                f"The run holds an output of {self.name} that no longer has its type ({problems(error)}). "
                "Give the step a new version, so that it is done again."
            ) from None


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
