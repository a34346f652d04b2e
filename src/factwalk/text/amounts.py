"""Dates and amounts in a value's own words, as figures that can be compared."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any

from factwalk.text.literals import Kind
from factwalk.text.quantities import quantities
from factwalk.text.tokens import tokenize

_UNIT = re.compile(r"[ \u00a0-]?(%|°?[^\W\d_]+(?:/[^\W\d_]+)?)")
_FULL_HOUR = re.compile(r"(\d\d?):00(?::00)?")
_RATE = re.compile(r"(?: per | ?/ ?)(\w+)")


def in_one_unit(values: Sequence[str]) -> tuple[str, list[float]] | None:
    """The first value's unit and each one's figure in it, if each is one amount and all can be compared."""
    amounts = [amount for value in values if (amount := _amount(value))]
    if not amounts or len(amounts) < len(values):
        return None
    unit = amounts[0][1]
    if all(other.casefold() == unit.casefold() for _, other in amounts):
        return unit, [figure for figure, _ in amounts]
    try:
        return unit, [float(f"{_units().Quantity(*amount).to(unit).magnitude:.6g}") for amount in amounts]
    except Exception:  # another kind or an unknown word, for which pint's parser raises many types
        return None


def order_of(first: str, second: str) -> int | None:
    """-1 if the first is earlier or less, 1 if the second is, and None if that cannot be told."""
    days = [day_in(first), day_in(second)]
    pair: Sequence[Any]
    if all(days):
        pair = [day[: min(map(len, days))] for day in days]
    else:
        pair = (in_one_unit([first, second]) or ("", [0, 0]))[1]
    return (pair[0] > pair[1]) - (pair[0] < pair[1]) or None


def day_in(value: str) -> str:
    """The first date or year, in an order that sorts."""
    found = quantities(tokenize(value), frozenset())
    if not found or not found[0].end:
        return ""
    amount = None if found[0].value.kind is Kind.DATE else _amount(value)
    return "" if amount and amount[1] else found[0].value.text


def full_hour(value: str) -> int | None:
    """The hour of a time such as 15:00, which people also write as a bare number."""
    return int(found[1]) if (found := _FULL_HOUR.fullmatch(value)) else None


def _amount(value: str) -> tuple[float, str] | None:
    # A unit in brackets repeats the amount, and one that touches its number would pass for a code.
    sentence = tokenize(re.sub(r"(?<=\d)-?(?=[^\W\d])", " ", value.partition(" (")[0]))
    found = quantities(sentence, frozenset())
    if len(found) != 1 or (figure := found[0].value.magnitude) is None or found[0].value.kind is Kind.DATE:
        return None
    text, first = sentence.text, found[0].span[0]
    if first > 2 or any(token.text[0].isupper() and not token.function for token in sentence.tokens[:first]):
        return None  # a version, or a sentence
    end = sentence.tokens[found[0].span[-1]].end
    signs = "".join(sign for sign in text if unicodedata.category(sign) == "Sc")
    unit = signs or (match[1] if (match := _UNIT.match(text, end)) else "")
    return figure, unit + (f"/{rate[1]}" if (rate := _RATE.search(text, end)) and "/" not in unit else "")


@cache
def _units() -> Any:
    import pint

    return pint.UnitRegistry()
