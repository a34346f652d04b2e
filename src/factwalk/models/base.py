"""The language model interface."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from factwalk.errors import InputError, InvalidReply
from factwalk.metering import Meter, current_meter
from factwalk.models.profile import Profile
from factwalk.models.replies import option_labels, parse

if TYPE_CHECKING:
    from factwalk.models.encoders.embedder import Embedder

Schema = Mapping[str, Any]

_ATTEMPTS = 2


class _Cut(str):
    """An empty piece that can be told from any other."""


# What `generate` yields last when the reply ran out of tokens.
CUT: str = _Cut()


class Reply(NamedTuple):
    """A whole reply, or with `cut` the beginning of one that ran out of tokens."""

    text: str
    cut: bool = False


@dataclass(frozen=True)
class Prompt:
    """A request. `system` and `examples` are its fixed prefix, which a back end may cache.

    `examples` are (request, reply) pairs. `reply_start` holds words that the reply continues from; they are
    not part of the result, and a back end that cannot prefill a reply ignores them. At a `temperature` above
    0 the reply is drawn at random, and the embedded model draws the same one for the same `seed`.
    """

    user: str
    system: str = ""
    examples: tuple[tuple[str, str], ...] = ()
    reply_start: str = ""
    temperature: float = 0.0
    seed: int = 0
    # Nothing is wanted after the first of these, so a back end may end the reply once it has written one.
    stop: tuple[str, ...] = ()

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


def count_call() -> Meter:
    """Notes one more call on the current meter, unless that has been cancelled."""
    meter = current_meter()
    meter.check()
    meter.usage.model_calls += 1
    return meter


class Model(ABC):
    """Chooses among strings, fills JSON schemas and streams text, at temperature 0 by default.

    A back end implements `generate`. There it reports tokens to `current_meter()`, and calls that meter's
    `check` often enough to be cancelled.
    """

    name: str = "model"
    context_size: int = 4096
    # How many calls it takes at once.
    concurrency: int = 1
    # A back end may set this in place of a whole `profile`.
    reading_budget: int = 1500
    # What the walk ranks relations with. `open_model` supplies one, unless `wants_embedder` is false.
    embedder: "Embedder | None" = None
    wants_embedder: bool = True
    _profile: Profile | None = None

    @property
    def profile(self) -> Profile:
        """What it can do. Unless one is set, that follows from `reading_budget`."""
        return self._profile or Profile.for_budget(self.reading_budget)

    @profile.setter
    def profile(self, profile: Profile) -> None:
        self._profile, self.reading_budget = profile, profile.reading_budget

    @abstractmethod
    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        """Yield the reply in pieces, held to `schema` where there is one, and then `CUT` if it is not whole.

        Raise `InvalidReply` for a reply that was blocked, and `ServiceError` if the service failed.
        """

    def count_tokens(self, text: str) -> int:
        """An estimate on the high side, unless the back end has its tokenizer."""
        return len(text.encode("utf-8", "replace")) // 3 + 1

    def stream(self, prompt: Prompt, max_tokens: int = 256) -> Iterator[str]:
        """Free text, piece by piece."""
        return (piece for piece in self._text(prompt, max_tokens) if piece is not CUT)

    def write(self, prompt: Prompt, max_tokens: int = 256) -> Reply:
        """Free text, and whether it was cut."""
        pieces = list(self._text(prompt, max_tokens))
        return Reply("".join(pieces), any(piece is CUT for piece in pieces))

    def sample(self, prompt: Prompt, temperatures: Sequence[float], max_tokens: int = 256) -> list[Reply]:
        """A reply at each temperature. `profile.samples` says whether that is cheap."""
        return [
            self.write(replace(prompt, temperature=temperature, seed=prompt.seed + index), max_tokens)
            for index, temperature in enumerate(temperatures)
        ]

    def weigh(self, prompts: Sequence[Prompt], text: str) -> list[list[float]]:
        """For each prompt, the log-probability of each token of `text` as the reply. See `profile.weighs`."""
        raise InputError(f"{self.name} cannot weigh a text. Use an embedded model, such as the default.")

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
        schema = record_schema(answer={"type": "string", "enum": labels})
        budget = 24 + max(self.count_tokens(json.dumps(label)) for label in labels)
        return Choice(labels.index(self.fill(prompt, schema, budget)["answer"]))

    def close(self) -> None:  # noqa: B027 (most back ends hold nothing)
        """Release memory and connections."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _text(self, prompt: Prompt, max_tokens: int) -> Iterator[str]:
        return self._call(prompt, max_tokens, None)

    def _call(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        meter = count_call()
        for piece in self.generate(prompt, max_tokens, schema):
            meter.check()
            yield piece


def record_schema(**fields: Schema) -> Schema:
    """An object with just these fields, as the strict modes of hosted models demand."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}


def asking_for(prompt: Prompt, schema: Schema) -> Prompt:
    """`prompt` with the schema spelled out, for a model that is not held to it."""
    demand = f"\n\nReply with JSON only, valid under this schema: {json.dumps(schema, ensure_ascii=False)}"
    return prompt if prompt.user.endswith(demand) else replace(prompt, user=prompt.user + demand)


def as_json_choice(prompt: Prompt, options: Sequence[str]) -> tuple[Prompt, list[str]]:
    """`prompt` as a request for {"answer": LABEL}, and each option's label.

    A label is the option itself, unless that is very long or has characters that an enum cannot hold.
    """
    labels = option_labels(options)
    lines = [prompt.user]
    # Most servers apply a schema without showing it to the model.
    if not all(re.search(rf"(?<!\w){re.escape(label)}(?!\w)", prompt.user) for label in labels):
        lines.append("\nOptions:")
        for label, option in zip(labels, options, strict=True):
            whole = "" if label == option else f" (short for {json.dumps(option, ensure_ascii=False)})"
            lines.append(f"- {label}{whole}")
    system = f'{prompt.system}\nReply in JSON, as {{"answer": "<the option, copied exactly>"}}.'.lstrip()
    examples = tuple(
        (request, json.dumps({"answer": reply.removeprefix(prompt.reply_start).strip()}, ensure_ascii=False))
        for request, reply in prompt.examples
    )
    return replace(prompt, user="\n".join(lines), system=system, examples=examples, reply_start=""), labels
