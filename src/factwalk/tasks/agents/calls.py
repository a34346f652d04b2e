"""A model call with a typed result."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar, cast

from factwalk.errors import InputError, InvalidReply
from factwalk.metering import Meter, current_meter
from factwalk.models.base import Model, Prompt
from factwalk.tasks.loops import in_thread
from factwalk.tasks.run_graph.values import as_text
from factwalk.tasks.shapes import ReplyShape
from factwalk.tasks.status import add
from factwalk.tasks.workers.worker import CutReply, current_feedback, model_for, next_seed

_T = TypeVar("_T")

# Text, or anything that pydantic can write as JSON.
Message = Any

# Providers refuse a limit above what their model can write, so the larger one is asked for only when needed.
USUAL_TOKENS, _MOST_TOKENS = 4096, 16_384


class ModelCall(Generic[_T]):
    """A function from a request to a `result`: any type that pydantic can validate.

    cities = ModelCall(list[str], "List the cities that the text names.")
    cities("From Lyon we drove to Turin.")

    `examples` are (request, result) pairs. `check` gives a reason to send a result back to the model, or
    None. After `attempts` such results the call raises `InvalidReply`, as it does for a reply that is cut at
    `max_tokens`. `model`, a `Model` or an address, is used in place of the run's.
    """

    def __init__(
        self,
        result: type[_T],
        system: str = "",
        *,
        examples: Sequence[tuple[str, _T]] = (),
        check: Callable[[_T], str | None] | None = None,
        attempts: int = 2,
        max_tokens: int | None = None,
        model: Model | str | None = None,
        temperature: float = 0.0,
    ) -> None:
        if not (isinstance(temperature, int | float) and 0 <= temperature <= 2):
            raise InputError(f"The temperature is {temperature!r}. Give a number from 0 to 2.")
        self._shape = ReplyShape(result)
        self._system, self._check, self._attempts, self._max_tokens = system, check, attempts, max_tokens
        self._model, self._temperature = model, temperature
        self._examples = tuple((request, self._reply(value)) for request, value in examples)

    def __call__(self, request: Message, model: Model | str | None = None) -> _T:
        """Ask `model`, by default its own or the run's. It hears why earlier attempts were sent back."""
        model = model_for(model or self._model)
        reasons = list(current_feedback())
        for _ in range(max(self._attempts, 1)):
            value, reason = self._ask(model, with_feedback(request, reasons))
            if not (reason := reason or (self._check and self._check(value))):
                return cast(_T, value)
            reasons.append(reason)
        raise InvalidReply(f"{model.name} gave no acceptable result. The last was sent back: {reasons[-1]}")

    async def acall(self, request: Message, model: Model | str | None = None) -> _T:
        """The same for async code, whose loop goes on meanwhile."""
        return await in_thread(partial(self, request, model))

    def _ask(self, model: Model, request: str) -> tuple[Any, str | None]:
        prompt = at_temperature(Prompt(request, self._system, self._examples), self._temperature)
        if self._shape.type is str:
            return self._whole_text(model, prompt), None
        prompt = replace(prompt, system=f"{self._system}\nReply in JSON: {self._shape.outline}".lstrip())
        reply = model.fill(prompt, self._shape.schema, self._max_tokens or USUAL_TOKENS)
        try:
            return self._shape.read(reply), None
        except ValueError as error:
            current_meter().usage.instruction_errors += 1
            return None, str(error)

    def _whole_text(self, model: Model, prompt: Prompt) -> str:
        limits = [self._max_tokens or USUAL_TOKENS]
        if not self._max_tokens and model.context_size > USUAL_TOKENS + model.count_tokens(prompt.user):
            limits.append(_MOST_TOKENS)
        outer = current_meter()
        for limit in limits:
            meter = Meter(cancel=outer.cancel)
            try:
                with meter.running():
                    reply = model.write(prompt, limit)
            finally:
                add(outer.usage, meter.usage)
            # A plug-in's model may say no more than how many tokens it wrote.
            if not reply.cut and meter.usage.output_tokens != limit:
                return reply.text.strip()
        raise CutReply(
            f"The reply of {model.name} was cut at its limit of {limit:,} tokens, or at the end of its "
            f"context of {model.context_size:,}. Ask for less, raise max_tokens, or use another model."
        )

    def _reply(self, value: Any) -> str:
        return str(value) if self._shape.type is str else self._shape.write(value)


def at_temperature(prompt: Prompt, temperature: float) -> Prompt:
    return replace(prompt, temperature=temperature, seed=next_seed()) if temperature else prompt


def with_feedback(request: Message, reasons: Sequence[str]) -> str:
    return "\n\n".join(
        [as_text(request), *(f"An earlier answer was sent back: {reason}" for reason in reasons)]
    )
