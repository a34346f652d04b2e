"""Python's values as the graph's literals, and back."""

import datetime
import json
import math
import re
from collections.abc import Mapping
from typing import Any

from factwalk.errors import InputError
from factwalk.graphs.terms import Kind, Literal
from factwalk.tasks.run_graph.objects import TAG, is_object, revived, tagged

Value = str | int | float | bool | datetime.date | Literal

# SQLite cannot hold half a surrogate pair, and its text functions end at a NUL.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_ENCODERS = {
    sort: json.JSONEncoder(sort_keys=sort, allow_nan=False, separators=(",", ":"), default=tagged)
    for sort in (False, True)
}
_DECODER, _PLAIN_DECODER = json.JSONDecoder(object_hook=revived), json.JSONDecoder()


def storable(text: str) -> str:
    return text if text.isprintable() else _UNSTORABLE.sub("\ufffd", text)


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
    if is_object(value):
        return Literal(tagged(value)["json"])
    raise InputError(
        f"A property holds text, a finite number, a truth value, a date or a pydantic model, "
        f"not {value!r:.80}. For any other JSON, use a note: a property whose name starts with _."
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


def as_text(value: object) -> str:
    """Any value as a model or a person is shown it."""
    from pydantic_core import to_jsonable_python

    if isinstance(value, str):
        return value
    plain = to_jsonable_python(dict(value) if isinstance(value, Mapping) else value, fallback=str)
    return json.dumps(plain, ensure_ascii=False)


def from_json(text: str) -> Any:
    """With the pydantic models that went into `to_json`."""
    return (_DECODER if TAG in text else _PLAIN_DECODER).raw_decode(text)[0]


def to_entries(value: object) -> list[tuple[str, ...]]:
    """A property's values as (text, kind), in order. A pydantic model has its class as a third part."""
    several = value if isinstance(value, list | tuple | set | frozenset) else [value]
    entries: list[tuple[str, ...]] = []
    for one in several:
        if one is not None:
            literal = to_literal(one)
            entries.append(
                (literal.text, literal.kind.value, *([tagged(one)[TAG]] if is_object(one) else ()))
            )
    return sorted(entries) if isinstance(value, set | frozenset) else entries


def from_entries(entries: list[list[str]]) -> list[Any]:
    return [
        revived({TAG: rest[0], "json": text}) if rest else from_literal(text, Kind(kind))
        for text, kind, *rest in entries
    ]
