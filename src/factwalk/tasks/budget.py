"""The limits of a run."""

from dataclasses import dataclass, fields

from factwalk.errors import InputError
from factwalk.metering import Usage


@dataclass(frozen=True)
class Budget:
    """When to stop. None is no limit.

    `units`, `model_calls` and `tokens` count over the whole run, so it takes a larger budget to go on. Once
    one is reached no unit starts, and those under way finish. `seconds` counts from the start of each call,
    and cancels the units under way.
    """

    # Finite by default, so that a task which makes work for ever comes to an end.
    units: int | None = 100_000
    model_calls: int | None = None
    tokens: int | None = None
    seconds: float | None = None

    def __post_init__(self) -> None:
        for limit in fields(self):
            value = getattr(self, limit.name)
            if value is not None and not (isinstance(value, int | float) and value >= 0):
                what = limit.name.replace("_", " ")
                raise InputError(f"The budget of {what} is {value!r}. Give a number that is not negative.")

    def reached(self, units: int, usage: Usage) -> str | None:
        """The name of a limit, other than time, that leaves no room for another unit."""
        for name, spent in (
            ("units", units),
            ("model_calls", usage.model_calls),
            ("tokens", usage.input_tokens + usage.output_tokens),
        ):
            if (limit := getattr(self, name)) is not None and spent >= limit:
                return name
        return None
