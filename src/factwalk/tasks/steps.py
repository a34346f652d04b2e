"""A function as a task: its parameters name what it needs, and it returns a value."""

import inspect
from collections.abc import Awaitable, Callable, Coroutine
from functools import cached_property, reduce
from operator import or_
from typing import (
    Annotated,
    Any,
    Generic,
    ParamSpec,
    Protocol,
    TypeVar,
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
        each: str | None = None,
        check: Callable[[Any], str | Awaitable[str | None] | None] | None = None,
        until: Callable[[Any], object] | None = None,
        rounds: int = 5,
        version: int | str = 0,
        **settings: Any,
    ) -> None:
        check_settings(settings)
        self.__doc__ = function.__doc__
        self.function, self.each, self.check, self.until = function, each, check, until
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
        if each is not None and not self.parameters:
            raise InputError(f"The step {self.name} needs a first parameter for each item of {each}.")

    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> Any:
        return self.function(*args, **kwargs)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if not key.endswith("_adapter")}

    @cached_property
    def _adapter(self) -> Any:
        return _adapter(self._returned())

    @cached_property
    def _item_adapter(self) -> Any:
        returned = self._returned()
        returned = get_args(returned)[0] if get_origin(returned) is Annotated else returned
        kinds = [kind for kind in get_args(returned) if kind is not ...]
        return _adapter(reduce(or_, kinds) if kinds else Any)

    def _returned(self) -> Any:
        returned = getattr(self.function, "__annotations__", {}).get("return", Any)
        if isinstance(returned, str):
            try:
                returned = get_type_hints(self.function, include_extras=True)["return"]
            except NameError as error:
                raise InputError(f"The step {self.name} has a type that its module lacks: {error}.") from None
        return returned

    def dump(self, value: object) -> str:
        """An output as JSON, from which `load` is sure to make one of the declared type."""
        from pydantic import ValidationError

        if self._adapter is None:
            return to_json(value, f"Unless it declares its type, what the step {self.name} returns")
        try:
            text: str = self._adapter.dump_json(
                self._adapter.validate_python(value), round_trip=True
            ).decode()
            self._adapter.validate_json(text, by_name=True)
        except ValidationError as error:
            raise InputError(f"The step {self.name} did not return its type: {problems(error)}.") from None
        return text

    def load(self, text: str) -> Any:
        return self._load(self._adapter, text)

    def load_all(self, stored: str | list[str]) -> Any:
        """The whole output, which with `each` is stored item by item."""
        return self.load(stored) if isinstance(stored, str) else [self.load(text) for text in stored]

    def load_item(self, text: str) -> Any:
        return self._load(self._adapter if self.each else self._item_adapter, text)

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


def _adapter(kind: Any) -> Any:
    """None where the type says too little, and the value has to carry its own."""
    return None if kind in (Any, object, list, dict) else adapter_for(kind)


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

    each: a list, for each item of which the step is done. The first parameter gets the item.
    check: gives a reason to send an output back, or None.
    until: says whether an output is the last. If not, the steps that take it with a default go round again.
    rounds: after so many outputs that `until` does not accept, the step fails.
    version: a new one has the step done again, and with it all that its new output changes.

    Further `settings` are attributes of `Task`.
    """
    if function is None:
        return lambda function: Step(function, **settings)
    return Step(function, **settings)
