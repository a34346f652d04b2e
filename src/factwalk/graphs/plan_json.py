"""Plans as JSON, so that one can be saved and run again."""

from dataclasses import fields, is_dataclass
from enum import Enum
from typing import Any, cast, get_args, get_type_hints

from factwalk.errors import InputError
from factwalk.graphs.plans import Condition, Measure, Plan
from factwalk.graphs.terms import Literal, Node, Relation

_PARTS: dict[str, type] = {
    part.__name__: part for part in (*get_args(Plan), *get_args(Measure), Condition, Node, Literal, Relation)
}
# They describe a term and do not identify it.
_LEFT_OUT = ("types", "aliases", "wording")


def plan_to_json(plan: Plan) -> dict[str, Any]:
    """Each part is an object with its class under "is" and its fields beside that."""
    return cast(dict[str, Any], _encode(plan))


def plan_from_json(saved: Any) -> Plan:
    try:
        plan = _decode(saved)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f'This is not a saved plan ({error!r}). Pass an answer\'s "program".') from error
    if not isinstance(plan, Plan):
        raise InputError('This is not a saved plan. Pass an answer\'s "program".')
    return plan


def _encode(value: Any) -> Any:
    if is_dataclass(value):
        kept = (field.name for field in fields(value) if field.name not in _LEFT_OUT)
        return {"is": type(value).__name__, **{name: _encode(getattr(value, name)) for name in kept}}
    if isinstance(value, tuple):
        return [_encode(item) for item in value]
    return value.value if isinstance(value, Enum) else value


def _decode(value: Any, declared: Any = None) -> Any:
    if isinstance(value, dict):
        part = _PARTS[value["is"]]
        hints = get_type_hints(part)
        return part(**{name: _decode(item, hints[name]) for name, item in value.items() if name != "is"})
    if isinstance(value, list):
        return tuple(_decode(item) for item in value)
    return declared(value) if isinstance(declared, type) and issubclass(declared, Enum) else value
