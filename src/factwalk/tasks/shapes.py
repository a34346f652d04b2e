"""A Python type as the JSON object that a model fills in."""

import json
from collections.abc import Mapping
from copy import deepcopy
from typing import TYPE_CHECKING, Any

from factwalk.errors import InputError

if TYPE_CHECKING:
    from pydantic import TypeAdapter, ValidationError

WRAPPER = "answer"


class ReplyShape:
    """Providers want an object at the top, so any other type becomes that object's one field."""

    def __init__(self, type: Any) -> None:
        self.type = type
        self._adapter = adapter_for(type)
        schema = self._adapter.json_schema()
        definitions = schema.pop("$defs", {})
        self._wrapped = "properties" not in schema
        if self._wrapped:
            schema = {"type": "object", "properties": {WRAPPER: schema}, "required": [WRAPPER]}
        self.schema = closed(schema | ({"$defs": definitions} if definitions else {}))
        # What a prompt shows: shorter than the schema, and easier on a small model.
        self.outline = outline_of(self.schema)

    def __reduce__(self) -> tuple[Any, ...]:
        return ReplyShape, (self.type,)

    def read(self, reply: Any) -> Any:
        """The value in a reply that fits the schema. Raises `ValueError` if the type's own checks fail."""
        from pydantic import ValidationError

        try:
            # A strict type would refuse the only form that JSON has for a date, an enum or a tuple.
            return self._adapter.validate_python(reply[WRAPPER] if self._wrapped else reply, strict=False)
        except ValidationError as error:
            raise ValueError(problems(error)) from error

    def write(self, value: Any) -> str:
        checked = self._adapter.validate_python(value)
        plain = self._adapter.dump_python(checked, mode="json", by_alias=True, round_trip=True)
        return json.dumps({WRAPPER: plain} if self._wrapped else plain, ensure_ascii=False)


def adapter_for(type: Any) -> "TypeAdapter[Any]":
    from pydantic import PydanticUserError, TypeAdapter

    try:
        adapter = TypeAdapter[Any](type)
        adapter.json_schema()
    except PydanticUserError as error:
        raise InputError(
            f"{type!r} is not a type that JSON can hold. Use one that pydantic knows."
        ) from error
    return adapter


def problems(error: "ValidationError") -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors())


def closed(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Without this a model under constrained decoding may go on inventing fields."""
    whole = deepcopy(dict(schema))
    for part in (whole, *whole.get("$defs", {}).values()):
        if "properties" in part:
            part.setdefault("additionalProperties", False)
    return whole


def outline_of(schema: Mapping[str, Any]) -> str:
    return _outline(schema, {**schema.get("definitions", {}), **schema.get("$defs", {})}, ())


def _outline(schema: Any, definitions: dict[str, Any], inside: tuple[str, ...]) -> str:
    if not isinstance(schema, Mapping):
        return "any"
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return name if name in inside else _outline(definitions.get(name), definitions, (*inside, name))
    if "enum" in schema or "const" in schema:
        options = schema["enum"] if "enum" in schema else [schema["const"]]
        return " | ".join(json.dumps(option, ensure_ascii=False) for option in options)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(_outline(option, definitions, inside) for option in options)
    if "properties" in schema:
        fields = (
            f'"{key}": {_outline(part, definitions, inside)}'
            + (f" ({part['description']})" if isinstance(part, Mapping) and "description" in part else "")
            for key, part in schema["properties"].items()
        )
        return f"{{{', '.join(fields)}}}"
    if "prefixItems" in schema:
        return f"[{', '.join(_outline(part, definitions, inside) for part in schema['prefixItems'])}]"
    if schema.get("type") == "array":
        return f"[{_outline(schema.get('items'), definitions, inside)}, ...]"
    kind = schema.get("format") or schema.get("type", "any")
    return " | ".join(kind) if isinstance(kind, list) else str(kind)
