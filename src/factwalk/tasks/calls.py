"""A model call with a typed result."""

import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar, cast

from factwalk.errors import InvalidReply
from factwalk.metering import current_meter
from factwalk.models.base import Model, Prompt
from factwalk.tasks.shapes import Shape
from factwalk.tasks.working import current_feedback, current_model

_T = TypeVar("_T")


class ModelCall(Generic[_T]):
    """A function from a request to a `result`: any type that pydantic can validate.

    cities = ModelCall(list[str], "List the cities that the text names.")
    cities("From Lyon we drove to Turin.")

    `examples` are (request, result) pairs. `check` gives a reason to send a result back to the model, or
    None. After `attempts` such results the call raises `InvalidReply`.
    """

    def __init__(
        self,
        result: type[_T],
        system: str = "",
        *,
        examples: Sequence[tuple[str, _T]] = (),
        check: Callable[[_T], str | None] | None = None,
        attempts: int = 2,
        max_tokens: int = 256,
    ) -> None:
        self._shape = Shape(result)
        self._system, self._check, self._attempts, self._max_tokens = system, check, attempts, max_tokens
        self._examples = tuple((request, self._reply(value)) for request, value in examples)

    def __call__(self, request: str | Mapping[str, Any], model: Model | None = None) -> _T:
        """Ask `model`, by default the run's. It is told why earlier attempts at the unit were sent back."""
        model = model or current_model()
        reasons = list(current_feedback())
        for _ in range(max(self._attempts, 1)):
            value, reason = self._ask(model, with_feedback(request, reasons))
            if not (reason := reason or (self._check and self._check(value))):
                return cast(_T, value)
            reasons.append(reason)
        raise InvalidReply(f"{model.name} gave no acceptable result. The last was sent back: {reasons[-1]}")

    def _ask(self, model: Model, request: str) -> tuple[Any, str | None]:
        if self._shape.type is str:
            prompt = Prompt(request, self._system, self._examples)
            return "".join(model.stream(prompt, self._max_tokens)).strip(), None
        system = f"{self._system}\nReply in JSON: {self._shape.outline}".lstrip()
        reply = model.fill(Prompt(request, system, self._examples), self._shape.schema, self._max_tokens)
        try:
            return self._shape.read(reply), None
        except ValueError as error:
            current_meter().usage.instruction_errors += 1
            return None, str(error)

    def _reply(self, value: Any) -> str:
        return str(value) if self._shape.type is str else self._shape.write(value)


def with_feedback(request: str | Mapping[str, Any], reasons: Sequence[str]) -> str:
    text = request if isinstance(request, str) else json.dumps(request, ensure_ascii=False)
    return "\n\n".join([text, *(f"An earlier answer was sent back: {reason}" for reason in reasons)])
