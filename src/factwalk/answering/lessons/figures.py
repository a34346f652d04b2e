"""A question's numbers and dates, and how others take their place in a reading."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, timedelta
from typing import NamedTuple

from factwalk.graphs.terms import Kind, Literal
from factwalk.text.quantities import quantities
from factwalk.text.tokens import tokenize

_DATE = re.compile(r"\d{4}-\d\d|(?:19|20)\d\d%?$")
# What may follow a year, a month or a day in a reading, and would follow any other as well.
_ANY_TIME = r"(?:[T ][\d:%]*)?"
_RESTS = {
    4: rf"-?%|(?:-01(?:-01)?|-12(?:-31)?)?{_ANY_TIME}",
    7: rf"-?%|(?:-01|-31)?{_ANY_TIME}",
    10: rf"%|{_ANY_TIME}",
}


class Figure(NamedTuple):
    """`value` is a number, or an ISO date of any precision. A period also has the `next` one's."""

    start: int
    end: int
    value: str
    next: str = ""


def figures_in(text: str, today: date) -> list[Figure]:
    """A day without a year is in this one."""
    sentence = tokenize(text)
    tokens, months, found = sentence.tokens, sentence.language.months, []
    for quantity in quantities(sentence, frozenset()):
        first, last, value = quantity.span[0], quantity.span[-1], quantity.value.text
        beside = [i for i in (last + 1, first - 1) if 0 <= i < len(tokens) and tokens[i].key in months]
        if is_day := bool(beside and value.isdecimal() and not quantity.end):
            value = f"{today.year}-{months.index(tokens[beside[0]].key) + 1:02}-{int(value):02}"
            first, last = min(first, beside[0]), max(last, beside[0])
        following = _next(value) if is_day or quantity.value.kind is Kind.DATE else str(quantity.end or "")
        found.append(Figure(tokens[first].start, tokens[last].end, value, following))
    return found


def unread(text: str) -> Counter[str]:
    """The digits and months of a text. Two questions that differ in these do not ask the same."""
    sentence = tokenize(text)
    named = [
        token.key for token in sentence.tokens if token.key in sentence.language.months and not token.function
    ]
    return Counter([*re.findall(r"\d+", text), *named])


def has_other_dates(values: Sequence[str], figures: Sequence[Figure]) -> bool:
    """Whether a reading has a date that is none of these, as it does for "tomorrow"."""
    periods = [figure for figure in figures if figure.next]
    given = tuple(text for figure in periods for text in (figure.value, figure.next))
    numbers = {figure.value for figure in figures}
    return any(
        _DATE.match(value) and not value.startswith(given) and value not in numbers for value in values
    )


def carried(values: Sequence[str], old: Sequence[Figure], new: Sequence[Figure]) -> list[str] | None:
    """A reading's values with the new figures for the old. None unless each has one sure place."""
    if len(old) != len(new):
        return None
    result, taken = list(values), set[int]()
    for was, now in zip(old, new, strict=True):
        if was.value == now.value:
            continue
        changes = _of_period(values, was, now) if was.next and now.next else _of_number(values, was, now)
        others = [figure for figure in old if figure is not was]
        is_shared = any(f.value in (was.value, was.next) or f.next == was.value for f in others)
        if not changes or is_shared or not taken.isdisjoint(changes):
            return None
        taken.update(changes)
        result = [changes.get(at, value) for at, value in enumerate(result)]
    return result


def _of_number(values: Sequence[str], was: Figure, now: Figure) -> dict[int, str]:
    wanted, given = (Literal(figure.value, Kind.NUMBER).magnitude for figure in (was, now))
    places = [at for at, value in enumerate(values) if Literal(value, Kind.NUMBER).magnitude == wanted]
    return {places[0]: now.value} if len(places) == 1 and None not in (wanted, given) else {}


def _of_period(values: Sequence[str], was: Figure, now: Figure) -> dict[int, str]:
    width = len(was.value)
    spans = [int(f.next) - int(f.value) if f.value.isdecimal() else len(f.value) for f in (was, now)]
    if len(now.value) != width or spans[0] != spans[1]:
        return {}
    changes, heads = {}, {was.value: now.value, was.next: now.next}
    for at, value in enumerate(values):
        if value[:width] in heads:
            if not re.fullmatch(_RESTS[width], value[width:]):
                return {}
            changes[at] = heads[value[:width]] + value[width:]
        elif _DATE.match(value) and not value.isdecimal():
            return {}  # it may have been worked out from the old one
    return changes


def _next(period: str) -> str:
    with suppress(ValueError, OverflowError):
        if len(period) == len("2025-04"):
            return (date.fromisoformat(f"{period}-01") + timedelta(31)).isoformat()[:7]
        return (date.fromisoformat(period) + timedelta(1)).isoformat()
    return ""
