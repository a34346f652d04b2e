"""The days that "tomorrow" or "next week" stand for. The model names the period, and code counts."""

from datetime import date, timedelta
from typing import NamedTuple

from factwalk.answering.choices import chosen
from factwalk.models.base import Model, Prompt

_NONE = "none"
_TASK = (
    "Name the day of the week, or the time in relation to today, that the question speaks of. "
    f'Reply "{_NONE}" if it speaks of no such time, or gives the date itself.'
)
_EXAMPLES = (
    ("Which ferries sail tomorrow?", "tomorrow"),
    ("When did Noor last ride?", _NONE),
    ("Wie viele Rennen gab es vorige Woche?", "last week"),
    ("Who is the current keeper of Gull Rock?", _NONE),
    ("What races are on in March 2019?", _NONE),
    ("is anything open tonight", "today"),
    ("Which is the most recent crossing?", _NONE),
    ("Can I ride on Saturday?", "Saturday"),
    ("How many horses are there now?", _NONE),
    ("any races at Elm Court monday morning", "Monday"),
    ("Who won the Friday Cup?", _NONE),
    ("thursday ferries below 9 crowns", "Thursday"),
    ("is comet running today", "today"),
    ("Which stables were founded before 1950?", _NONE),
    ("got anything cheap on wednesday?", "Wednesday"),
    ("How much toll have we taken so far this year?", "this year"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WHOLE_DAY = "any time"
_PARTS = {"morning": ("00:00", "11:59"), "afternoon": ("12:00", "17:59"), "evening": ("18:00", "23:59")}
_PART_TASK = f'Name the part of the day that the question asks about: {", ".join(_PARTS)}, or "{_WHOLE_DAY}".'
_PART_EXAMPLES = (
    ("Which ferries sail tomorrow?", _WHOLE_DAY),
    ("is anything open tonight", "evening"),
    ("What leaves at 9 on Friday?", _WHOLE_DAY),
    ("Welche Rennen sind heute nach dem Mittagessen?", "afternoon"),
    ("Which is the first crossing today?", _WHOLE_DAY),
    ("any races at Elm Court monday morning", "morning"),
)
# A period that the question does not mean would cut its result.
_LEAST_BELIEF = 0.7


class Period(NamedTuple):
    name: str
    first: date
    last: date
    # Of a single day, if the question is about only some of it.
    part: str = ""

    def __str__(self) -> str:
        days = f"'{self.first}'" if self.first == self.last else f"from '{self.first}' to '{self.last}'"
        hours = ", and the {} is from '{}' to '{}'".format(self.part, *_PARTS[self.part]) if self.part else ""
        return f"{self.name} is {days}{hours}"

    @property
    def depends_on_today(self) -> bool:
        return self.name not in _WEEKDAYS


def period_in(question: str, today: date, model: Model) -> Period | None:
    periods = {period.name: period for period in _around(today)}
    name = chosen(model, Prompt(question, _TASK, _EXAMPLES), [_NONE, *periods], _LEAST_BELIEF)
    return periods.get(name or _NONE)


def with_part_of_day(period: Period, question: str, model: Model) -> Period:
    if period.first != period.last:
        return period
    part = chosen(model, Prompt(question, _PART_TASK, _PART_EXAMPLES), [_WHOLE_DAY, *_PARTS], _LEAST_BELIEF)
    return period._replace(part=part) if part in _PARTS else period


def _around(today: date) -> list[Period]:
    def days(name: str, offset: int, count: int = 1) -> Period:
        return Period(name, today + timedelta(offset), today + timedelta(offset + count - 1))

    def months(name: str, size: int, shift: int) -> Period:
        start = ((today.year * 12 + today.month - 1) // size + shift) * size
        first, after = (date(month // 12, month % 12 + 1, 1) for month in (start, start + size))
        return Period(name, first, after - timedelta(1))

    periods = [
        days("today", 0),
        days("tomorrow", 1),
        days("yesterday", -1),
        days("the day after tomorrow", 2),
    ]
    periods += [days(name, (index - today.weekday()) % 7) for index, name in enumerate(_WEEKDAYS)]
    for word, shift in (("last", -1), ("this", 0), ("next", 1)):
        monday = 7 * shift - today.weekday()
        periods += [days(f"{word} week", monday, 7), days(f"{word} weekend", monday + 5, 2)]
        periods += [
            months(f"{word} {unit}", size, shift)
            for unit, size in (("month", 1), ("quarter", 3), ("year", 12))
        ]
    return periods
