"""A model that calls tools until it can answer."""

import inspect
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar, get_type_hints

from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.models.base import Model, Prompt
from factwalk.tasks.calls import ModelCall, with_feedback
from factwalk.tasks.shapes import Shape
from factwalk.tasks.working import current_feedback, current_model, described, resolved
from factwalk.text import shorten

_T = TypeVar("_T")

_FINISH = "finish"
_CHARACTERS_PER_TOKEN = 3


class _Tool:
    """A function, whose name, docstring and typed parameters are what the model is told."""

    def __init__(self, function: Callable[..., Any]) -> None:
        from pydantic import PydanticUserError, create_model

        self.function = function
        self.name: str = getattr(function, "__name__", type(function).__name__)
        hints = get_type_hints(function, include_extras=True) if inspect.isroutine(function) else {}
        fields: dict[str, Any] = {}
        self._parameters = list(inspect.signature(function).parameters.values())
        for parameter in self._parameters:
            named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if not named or parameter.annotation is parameter.empty:
                raise InputError(f"The tool {self.name} needs a name and a type for {parameter.name}.")
            default = ... if parameter.default is parameter.empty else parameter.default
            fields[parameter.name] = (hints.get(parameter.name, parameter.annotation), default)
        try:
            self.arguments = Shape(create_model(self.name, **fields))
        except PydanticUserError as error:
            raise InputError(
                f"The parameters of the tool {self.name} must be types that JSON can hold."
            ) from error
        purpose = " ".join((inspect.getdoc(function) or "").split())
        self.line = f"- {self.name} {self.arguments.outline}: {purpose}".removesuffix(": ")

    def __reduce__(self) -> tuple[Any, ...]:
        return _Tool, (self.function,)

    def use(self, arguments: Any) -> str:
        """What came of a call. A mistake is for the model to put right, and an outage is not."""
        from pydantic_core import to_jsonable_python

        try:
            result = resolved(self.function(**dict(self.arguments.read(arguments))))
        except (Cancelled, ServiceError):
            raise
        except Exception as error:
            return f"It failed. {described(error)}"
        if isinstance(result, str):
            return result
        return json.dumps(to_jsonable_python(result, fallback=str), ensure_ascii=False)


class Agent(Generic[_T]):
    """A function from a request to a `result`, for which the model may call `tools` up to `steps` times.

    def population(city: str) -> int:
        '''How many people live in a city.'''

    larger = Agent([population], str, "Name the larger city.")
    larger("Lyon or Turin?")

    At each step the model chooses a tool and then fills in its arguments, so it cannot make a malformed
    call. When it finishes, repeats a call or runs out of steps, it answers from what it has found.
    """

    def __init__(
        self,
        tools: Sequence[Callable[..., Any]],
        result: type[_T] = str,  # type: ignore[assignment]
        system: str = "",
        *,
        steps: int = 6,
        check: Callable[[_T], str | None] | None = None,
        max_tokens: int = 256,
    ) -> None:
        self._tools = {tool.name: tool for tool in map(_Tool, tools)}
        if len(self._tools) < len(tools) or _FINISH in self._tools:
            raise InputError(f"Each tool needs a name of its own, other than {_FINISH}.")
        lines = [tool.line for tool in self._tools.values()]
        lines.append(f"- {_FINISH}: the results so far are enough to answer.")
        self._system = "\n".join([system, "You can use these tools:", *lines]).lstrip()
        self._answer = ModelCall(result, system, check=check, max_tokens=max_tokens)
        self._steps, self._max_tokens = steps, max_tokens

    def __call__(self, request: str | Mapping[str, Any], model: Model | None = None) -> _T:
        """Work on `request` with `model`, by default the run's."""
        model = model or current_model()
        results: dict[str, str] = {}
        for _ in range(self._steps if self._tools else 0):
            so_far = _transcript(with_feedback(request, current_feedback()), results, model)
            if (tool := self._choose(model, so_far)) is None:
                break
            arguments = self._arguments(model, tool, so_far)
            call = f"{tool.name} {json.dumps(arguments, ensure_ascii=False)}"
            if call in results:
                break
            results[call] = tool.use(arguments)
        return self._answer(_transcript(with_feedback(request, ()), results, model), model)

    def _choose(self, model: Model, so_far: str) -> _Tool | None:
        names = [*self._tools, _FINISH]
        prompt = Prompt(
            f"{so_far}\n\nWhich tool do you use next?", self._system, reply_start="I use the tool"
        )
        return self._tools.get(names[model.choose(prompt, names).index])

    def _arguments(self, model: Model, tool: _Tool, so_far: str) -> Any:
        if not tool.arguments.schema["properties"]:
            return {}
        ask = f"{so_far}\n\nGive the arguments for {tool.name} in JSON: {tool.arguments.outline}"
        return model.fill(Prompt(ask, self._system), tool.arguments.schema, self._max_tokens)


def _transcript(request: str, results: Mapping[str, str], model: Model) -> str:
    """The request and the calls so far, whose results share half of the model's context."""
    if not results:
        return request
    room = max(model.context_size // 2 * _CHARACTERS_PER_TOKEN // len(results), 80)
    lines = [f"- {call} gave: {shorten(result, room)}" for call, result in results.items()]
    return "\n".join([request, "", "Results so far:", *lines])
