"""Values as they are spelled, and the figure by which numbers and dates are ordered."""

import math
import re
from dataclasses import dataclass
from enum import StrEnum

_ISO_DATE = re.compile(r"([+-]?\d{4,})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?)?)?")


class Kind(StrEnum):
    TEXT = "text"
    NUMBER = "number"
    DATE = "date"
    BOOLEAN = "boolean"


@dataclass(frozen=True, slots=True)
class Literal:
    """A value, spelled as stored. Dates are ISO 8601 of any precision: "1961", "1961-08-04T19:24:00Z"."""

    text: str
    kind: Kind = Kind.TEXT

    def __str__(self) -> str:
        return self.text

    @property
    def magnitude(self) -> float | None:
        """What numbers and dates are ordered by. A date is its year plus a fraction, like a decimal year."""
        if self.kind is Kind.DATE:
            return _date_magnitude(self.text)
        if self.kind is not Kind.NUMBER:
            return None
        try:
            number = float(self.text)
        except ValueError:
            return None
        return number if math.isfinite(number) else None

    @classmethod
    def of_number(cls, number: float) -> "Literal":
        """A computed number, without the noise of binary fractions."""
        whole = float(number).is_integer() and abs(number) < 1e18
        return cls(str(int(number)) if whole else f"{number:.12g}", Kind.NUMBER)


def _date_magnitude(text: str) -> float | None:
    match = _ISO_DATE.match(text)
    if not match:
        return None
    year, month, day, hour, minute, second = (int(part or 0) for part in match.groups())
    days = max(month - 1, 0) * 31 + max(day - 1, 0) + (hour * 3600 + minute * 60 + second) / 86400
    return year + days / 372
