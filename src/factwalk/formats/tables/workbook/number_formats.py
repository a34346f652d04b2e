"""What a cell's number format adds to its meaning: leading zeros, a per cent sign, a currency or a unit."""

import re
from collections.abc import Callable
from functools import cache

from factwalk.formats.cells import Number, cell_text
from factwalk.text.spellings import undress

Dress = Callable[[float], str]

_CURRENCY = re.compile(r"\[\$([^\]-]+)")
_NO_TEXT = re.compile(r"\[[^\]]*\]|[_*].")
_TEXT = re.compile(r'"([^"]*)"|\\(.)|([$€£¥₹])')


def with_unit(value: float, unit: str) -> str:
    return Number(f"{cell_text(float(value))} {unit}")


@cache
def dress(pattern: str) -> Dress | None:
    """None for a format that only changes the looks."""
    pattern = pattern.partition(";")[0]
    if re.fullmatch("00+", pattern):
        return lambda value: f"{int(value):0{len(pattern)}}" if value == int(value) else cell_text(value)
    bare = _NO_TEXT.sub("", pattern)
    if "%" in _TEXT.sub("", bare):
        return lambda value: with_unit(value * 100, "%")
    text = "".join(map("".join, _TEXT.findall(bare))).strip(" ()-+")
    currency = _CURRENCY.search(pattern)
    # A comma after the digits shows thousands, of which the text then speaks.
    unit = (
        currency[1].strip()
        if currency
        else ""
        if re.search(r"[0#],(?![0#])", bare)
        else undress(f"1 {text}").unit
    )
    return (lambda value: with_unit(value, unit)) if unit else None
