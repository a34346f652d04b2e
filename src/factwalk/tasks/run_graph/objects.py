"""Pydantic models as JSON that names their class, so that they come back as they went in."""

import json
import sys
from functools import reduce
from typing import Any

from factwalk.errors import InputError

TAG = "$pydantic"

_written: dict[str, Any] = {}


def is_object(value: object) -> bool:
    return hasattr(type(value), "__pydantic_fields_set__")


def tagged(value: Any) -> dict[str, str]:
    if not is_object(value):
        raise TypeError(f"Object of type {type(value).__name__} is not JSON serializable")
    _written[name := _name(type(value))] = type(value)
    return {TAG: name, "json": value.model_dump_json(round_trip=True)}


def revived(data: dict[str, Any]) -> Any:
    """Nothing is imported on a store's word, so a program that lacks the class gets plain JSON."""
    if data.keys() != {TAG, "json"}:
        return data
    from pydantic import ValidationError

    if (kind := _class(data[TAG])) is None:
        return json.loads(data["json"])
    try:
        return kind.model_validate_json(data["json"], by_name=True)
    except ValidationError as error:
        raise InputError(
            f"The run holds a {kind.__name__} that no longer fits that class. Undo the change to the class, "
            f"or name a new file for the run. {error}"
        ) from error


def _name(kind: type) -> str:
    return f"{kind.__module__}:{kind.__qualname__}"


def _class(name: str) -> Any:
    from pydantic import BaseModel

    module, _, path = name.partition(":")
    found = reduce(
        lambda owner, part: getattr(owner, "__dict__", {}).get(part), path.split("."), sys.modules.get(module)
    )
    if isinstance(found, type) and issubclass(found, BaseModel):
        return found
    if name in _written:
        return _written[name]
    # One that a function defines, or that was sent to a cluster.
    kinds = [BaseModel]
    for kind in kinds:
        kinds += kind.__subclasses__()
    return next((kind for kind in reversed(kinds) if _name(kind) == name), None)
