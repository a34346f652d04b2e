"""Python's values as the graph's literals, and back."""

import datetime
import json
import math
import re

from factwalk.errors import InputError
from factwalk.graphs.terms import Kind, Literal

Value = str | int | float | bool | datetime.date | Literal

# SQLite cannot hold half a surrogate pair, and its text functions end at a NUL.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ENCODERS = {
    sort: json.JSONEncoder(sort_keys=sort, allow_nan=False, separators=(",", ":")) for sort in (False, True)
}


def storable(text: str) -> str:
    return _UNSTORABLE.sub("\ufffd", text)


def label(text: object, what: str) -> str:
    """An id, a type or a relation, which cannot be blank."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"{what} must be text that is not blank, but it is {text!r}.")
    return storable(text)


def is_note(key: str) -> bool:
    return key.startswith("_")


def to_literal(value: object) -> Literal:
    match value:
        case Literal():
            return Literal(storable(value.text), value.kind)
        case str():
            return Literal(storable(value))
        case bool():
            return Literal("true" if value else "false", Kind.BOOLEAN)
        case int():
            return Literal(str(int(value)), Kind.NUMBER)
        case float() if math.isfinite(value):
            return Literal(repr(float(value)).removesuffix(".0"), Kind.NUMBER)
        case datetime.date():
            return Literal(value.isoformat(), Kind.DATE)
    raise InputError(
        f"A property holds text, a finite number, a truth value or a date, not {value!r:.80}. "
        "For any other JSON, use a note: a property whose name starts with _."
    )


def from_literal(text: str, kind: Kind) -> str | int | float | bool:
    """Dates stay ISO text, so that whatever is read can go into a unit."""
    if kind is Kind.BOOLEAN:
        return text.lower() in ("true", "1")
    if kind is Kind.NUMBER:
        for number in (int, float):
            try:
                return number(text)
            except ValueError:
                continue
    return text


def to_json(value: object, what: str, *, sort: bool = False) -> str:
    try:
        return _ENCODERS[sort].encode(value)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be JSON: {error}.") from error
