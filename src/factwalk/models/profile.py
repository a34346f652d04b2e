"""What a model can do, in named fields that methods read and a user can override."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Any, Literal, get_args

from factwalk.errors import InputError

# A back end that states only a reading budget is taken for a large model from here on.
_LARGE_BUDGET = 1000

# "auto" turns thinking off if the model thinks, and "unset" sends nothing about it.
Thinking = Literal["auto", "off", "minimal", "low", "medium", "high", "unset"]


@dataclass(frozen=True)
class Profile:
    # `weigh` gives the likelihood of a text.
    weighs: bool = False
    # `sample` gives several different replies for little more than the cost of one.
    samples: bool = False
    # It can lead a search, step by step.
    steers: bool = True
    # It can be left to word answers and to judge passages.
    fluent: bool = True
    # How many prompt tokens one choice can make good use of. Shortlists grow with it.
    reading_budget: int = 1500
    # How much a model on a server is asked to think.
    thinking: Thinking = "auto"

    @classmethod
    def for_budget(cls, reading_budget: int) -> "Profile":
        large = reading_budget >= _LARGE_BUDGET
        return cls(steers=large, fluent=large, reading_budget=reading_budget)

    def overridden(self, entries: Iterable[str]) -> "Profile":
        """With entries such as "steers=false" or "reading_budget=2000" applied."""
        from pydantic import PositiveInt, TypeAdapter, ValidationError

        kinds = {field.name: field.type for field in fields(self)}
        changes: dict[str, Any] = {}
        for entry in entries:
            name, _, value = (part.strip() for part in entry.partition("="))
            if name not in kinds:
                raise InputError(f"A model's profile has no {name!r}. Use one of: {', '.join(kinds)}.")
            kind: Any
            kind, form = (bool, "true or false") if kinds[name] is bool else (PositiveInt, "a whole number")
            if kinds[name] is Thinking:
                kind, form = Thinking, f"one of {', '.join(get_args(Thinking))}"
            try:
                changes[name] = TypeAdapter(kind).validate_python(value)
            except ValidationError:
                raise InputError(f"The profile's {name} is {value!r}. Give {name}= and {form}.") from None
        if changes.get("weighs") and not self.weighs:
            raise InputError("This model gives no likelihoods, so it cannot weigh. Leave weighs out.")
        return replace(self, **changes)


# For a model of up to about three billion parameters.
SMALL = Profile(steers=False, fluent=False, reading_budget=350)
HOSTED = Profile(reading_budget=6000)
