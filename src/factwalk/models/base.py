"""The language model interface."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from factwalk.errors import InputError, InvalidReply
from factwalk.metering import current_meter
from factwalk.models.replies import as_json_choice, asking_for, parse

if TYPE_CHECKING:
    from factwalk.models.embedder import Embedder

Schema = Mapping[str, Any]

# For a model of under three billion parameters. The walk lets one with a larger budget overrule it.
SMALL_READING_BUDGET = 350

_ATTEMPTS = 2


@dataclass(frozen=True)
class Prompt:
    """A request. `system` and `examples` are its fixed prefix, which a back end may cache.

    `examples` are (request, reply) pairs. `reply_start` holds words that the reply continues from; they are
    not part of the result, and a back end that cannot prefill a reply ignores them.
    """

    user: str
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    reply_start: str = ""

    def messages(self) -> list[dict[str, str]]:
        turns = [("system", self.system)] if self.system else []
        for request, reply in self.examples:
            turns += [("user", request), ("assistant", reply)]
        return [{"role": role, "content": content} for role, content in [*turns, ("user", self.user)]]


@dataclass(frozen=True)
class Choice:
    """The option picked, and each option's share of probability where the model can tell.

    `confidence` is the probability that the model gave to all the options together, at the first token
    where they differ. It is low when the model would rather have said something else.
    """

    index: int
    probabilities: tuple[float, ...] | None = None
    confidence: float | None = None


class Model(ABC):
    """Chooses among strings, fills JSON schemas and streams text, always at temperature 0.

    A back end implements `generate`. There it reports tokens to `current_meter()`, and calls that meter's
    `check` often enough to be cancelled.
    """

    name: str = "model"
    context_size: int = 4096
    # How many calls it takes at once.
    concurrency: int = 1
    # How many prompt tokens one choice can make good use of. Shortlists grow with it.
    reading_budget: int = 1500
    # What the walk ranks relations with. `open_model` supplies one, unless `wants_embedder` is false.
    embedder: "Embedder | None" = None
    wants_embedder: bool = True

    @abstractmethod
    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        """Yield the reply in pieces, held to `schema` where there is one.

        Raise `InvalidReply` for a reply that was blocked, and `ServiceError` if the service failed.
        """

    def count_tokens(self, text: str) -> int:
        """An estimate on the high side, unless the back end has its tokenizer."""
        return len(text.encode("utf-8", "replace")) // 3 + 1

    def stream(self, prompt: Prompt, max_tokens: int = 256) -> Iterator[str]:
        """Free text, piece by piece."""
        return self._call(prompt, max_tokens, None)

    def fill(self, prompt: Prompt, schema: Schema, max_tokens: int = 256) -> Any:
        """A JSON value that is valid under `schema`. Each invalid reply counts as an instruction error."""
        import jsonschema

        for attempt in range(_ATTEMPTS):
            try:
                # The usual cause is a reply that ran out of tokens.
                reply = "".join(self._call(prompt, max_tokens << attempt, schema))
            except InvalidReply as error:
                problem = str(error)
            else:
                try:
                    value = parse(reply)
                    jsonschema.validate(value, schema)
                    return value
                except (ValueError, jsonschema.ValidationError) as error:
                    problem = f"{self.name} did not reply in the form asked for. It began {reply[:80]!r}."
                    cut_off = isinstance(error, ValueError) and reply.lstrip().startswith(("{", "[", '"'))
                    # At temperature 0 the same prompt would get the same reply.
                    prompt = prompt if cut_off else asking_for(prompt, schema)
            current_meter().usage.instruction_errors += 1
        raise InvalidReply(problem)

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        """Pick one of `options`, which must differ, as the whole reply. Example replies are bare text."""
        if not options:
            raise InputError("There is nothing to choose from. Give at least one option.")
        prompt, labels = as_json_choice(prompt, options)
        schema = {
            "type": "object",
            "properties": {"answer": {"type": "string", "enum": labels}},
            "required": ["answer"],
            "additionalProperties": False,
        }
        budget = 24 + max(self.count_tokens(json.dumps(label)) for label in labels)
        return Choice(labels.index(self.fill(prompt, schema, budget)["answer"]))

    def close(self) -> None:  # noqa: B027 (most back ends hold nothing)
        """Release memory and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _call(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        meter = current_meter()
        meter.check()
        meter.usage.model_calls += 1
        for piece in self.generate(prompt, max_tokens, schema):
            meter.check()
            yield piece
