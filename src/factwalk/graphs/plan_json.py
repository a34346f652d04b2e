"""Plans as JSON, so that one can be saved and run again."""

import reprlib
from dataclasses import MISSING, fields, is_dataclass
from enum import Enum, EnumType
from functools import cache
from types import UnionType
from typing import Any, Union, cast, get_args, get_origin, get_type_hints

from factwalk.errors import InputError
from factwalk.graphs.plans import Condition, EdgeValue, Follow, Measure, Plan, Top
from factwalk.graphs.terms import Literal, Node, Relation

_PARTS: dict[str, type] = {
    part.__name__: part for part in (*get_args(Plan), *get_args(Measure), Condition, Node, Literal, Relation)
}
# They describe a term and do not identify it.
_LEFT_OUT = ("types", "aliases", "wording")
# Every back end runs a plan by recursion.
_DEEPEST = 100
_hints = cache(get_type_hints)


def plan_to_json(plan: Plan) -> dict[str, Any]:
    """Each part is an object with its class under "is" and its fields beside that."""
    return cast(dict[str, Any], _encode(plan))


def plan_from_json(saved: Any) -> Plan:
    try:
        return cast(Plan, _decode(saved, Plan, "the plan", _DEEPEST))
    except ValueError as error:
        raise InputError(f'This is not a saved plan: {error}. Pass an answer\'s "program".') from error


def _encode(value: Any) -> Any:
    if is_dataclass(value):
        kept = (field.name for field in fields(value) if field.name not in _LEFT_OUT)
        return {"is": type(value).__name__, **{name: _encode(getattr(value, name)) for name in kept}}
    if isinstance(value, tuple):
        return [_encode(item) for item in value]
    return value.value if isinstance(value, Enum) else value


def _decode(value: Any, declared: Any, place: str, room: int) -> Any:
    """`value` as one of the `declared` types. `room` is how much deeper it may go."""
    if room < 0:
        raise ValueError(f"it is nested more than {_DEEPEST} deep")
    allowed = get_args(declared) if get_origin(declared) in (Union, UnionType) else (declared,)
    if isinstance(value, dict) and (part := _PARTS.get(str(value.get("is")))) in allowed:
        return _part(cast(type, part), value, room)
    if isinstance(value, list) and get_origin(declared) is tuple:
        items = get_args(declared)
        items = items[:1] * len(value) if items[-1] is Ellipsis else items
        if len(items) == len(value):
            return tuple(_decode(*pair, place, room - 1) for pair in zip(value, items, strict=True))
    if isinstance(declared, EnumType) and value in list(declared):
        return declared(value)
    if type(value) in allowed:
        return value
    raise ValueError(f"{place} cannot be {reprlib.repr(value)}")


def _part(kind: type, saved: dict[str, Any], room: int) -> Any:
    hints, name = _hints(kind), kind.__name__
    if unknown := saved.keys() - hints.keys() - {"is"}:
        raise ValueError(f"{name} has no field {reprlib.repr(unknown.pop())}")
    if missing := [f.name for f in fields(kind) if f.default is MISSING and f.name not in saved]:
        raise ValueError(f"{name} lacks its {missing[0]}")
    part = kind(
        **{key: _decode(saved[key], hints[key], f"{name}'s {key}", room - 1) for key in hints if key in saved}
    )
    if isinstance(getattr(part, "measure", None), EdgeValue) and not isinstance(part.source, Follow):
        raise ValueError(f"{name} can measure an EdgeValue only on a Follow")
    if isinstance(part, Top) and not 0 <= part.n < 2**62:
        raise ValueError("Top's n is out of range")
    return part
