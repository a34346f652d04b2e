"""The functions that SQLite lacks, and those of its own that know only ASCII."""

import calendar
import math
import re
import sqlite3
import statistics
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any

_MOST_NUMBERS_HELD = 20_000_000
_DATE_PARTS = re.compile(r"([+-]?\d{4,})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?)?)?(?![\d/])")
DATE_PARTS = ("year", "month", "day", "hour", "minute", "second")


def register(db: sqlite3.Connection) -> None:
    scalars: dict[str, Callable[..., Any]] = {
        "lower": lambda text: text if text is None else str(text).lower(),
        "upper": lambda text: text if text is None else str(text).upper(),
        "concat": lambda *parts: "".join(str(part) for part in parts if part is not None),
        "tidy": tidy,
        "whole_date": _whole_date,
        "add_months": _add_months,
        "date_trunc": _date_trunc,
        "quarter": lambda date: (month := _date_part(1, date)) and (month + 2) // 3,
        **{name: partial(_date_part, at) for at, name in enumerate(DATE_PARTS)},
    }
    for name, function in scalars.items():
        db.create_function(name, -1, function, deterministic=True)
    # SQLite prefers a function of its own whose number of arguments fits exactly.
    for name in ("lower", "upper"):
        db.create_function(name, 1, scalars[name], deterministic=True)
    db.create_collation("NOCASE", lambda a, b: (a.lower() > b.lower()) - (a.lower() < b.lower()))
    for names, statistic in (
        (("stddev", "stdev", "stddev_samp"), statistics.stdev),
        (("stddev_pop",), statistics.pstdev),
        (("variance", "var_samp"), statistics.variance),
        (("variance_pop", "var_pop"), statistics.pvariance),
        (("median", "percentile_cont"), _percentile),
    ):
        for name in names:
            db.create_aggregate(name, -1, partial(_Statistic, statistic))  # type: ignore[arg-type]


def tidy(number: Any) -> Any:
    """A computed number without the noise of binary fractions: twelve digits, and at least the cents."""
    if not isinstance(number, float):
        return number
    return round(number, 2) if abs(number) >= 1e10 else float(f"{number:.12g}")


def _date_part(at: int, date: Any) -> int | None:
    match = _DATE_PARTS.match(datetime.now().isoformat() if date == "now" else str(date))
    return int(match[at + 1]) if match and match[at + 1] else None


def _whole_date(date: Any) -> Any:
    """SQLite takes "1961" for a day number, and "1961-08" for nothing."""
    if date is not None and re.fullmatch(r"\d{4}(-\d\d)?", text := str(date)):
        return f"{text}-01-01"[:10]
    return date


def _add_months(date: Any, months: int) -> str | None:
    """31 March less a month is the last of February, where SQLite runs on into March."""
    year, month, day = (_date_part(at, date) for at in range(3))
    if year is None or month is None or day is None:
        return None
    year, month = divmod(year * 12 + month - 1 + months, 12)
    return f"{year:04}-{month + 1:02}-{min(day, calendar.monthrange(year, month + 1)[1]):02}{date[10:]}"


def _date_trunc(unit: str, date: Any) -> str | None:
    if (year := _date_part(0, date)) is None:
        return None
    month, day = _date_part(1, date) or 1, _date_part(2, date) or 1
    starts = {
        "year": (1, 1),
        "quarter": (month - (month - 1) % 3, 1),
        "month": (month, 1),
        "day": (month, day),
    }
    month, day = starts[unit.lower()]
    return f"{year:04}-{month:02}-{day:02}"


def _percentile(numbers: list[float], share: float = 0.5) -> float:
    ordered, place = sorted(numbers), share * (len(numbers) - 1)
    low, high = ordered[math.floor(place)], ordered[math.ceil(place)]
    return low + (high - low) * (place % 1)


class _Statistic:
    def __init__(self, function: Callable[..., float]) -> None:
        self._function = function
        self._numbers: list[float] = []
        self._more: tuple[float, ...] = ()

    def step(self, value: Any, *more: float) -> None:
        if len(self._numbers) > _MOST_NUMBERS_HELD:
            raise MemoryError
        self._more = more
        with suppress(TypeError, ValueError):
            self._numbers.append(float(value))

    def finalize(self) -> float | None:
        try:
            return self._function(self._numbers, *self._more) if self._numbers else None
        except statistics.StatisticsError:
            return None
