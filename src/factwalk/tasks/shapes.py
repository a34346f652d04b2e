"""A Python type as the JSON object that a model fills in."""

import json
from typing import Any

from factwalk.errors import InputError

_WRAPPER = "answer"


class Shape:
    """Providers want an object at the top, so any other type becomes that object's one field."""

    def __init__(self, type: Any) -> None:
        from pydantic import PydanticUserError, TypeAdapter

        self.type = type
        try:
            self._adapter = TypeAdapter(type)
            schema = self._adapter.json_schema()
        except PydanticUserError as error:
            raise InputError(f"A model cannot fill in {type!r}. Use types that JSON can hold.") from error
        definitions = schema.pop("$defs", {})
        self._wrapped = "properties" not in schema
        if self._wrapped:
            schema = {"type": "object", "properties": {_WRAPPER: schema}, "required": [_WRAPPER]}
        self.schema: dict[str, Any] = _closed(schema | ({"$defs": definitions} if definitions else {}))
        # What a prompt shows: shorter than the schema, and easier on a small model.
        self.outline = _outline(schema, definitions, ())

    def __reduce__(self) -> tuple[Any, ...]:
        return Shape, (self.type,)

    def read(self, reply: Any) -> Any:
        """The value in a reply that fits the schema. Raises `ValueError` if the type's own checks fail."""
        from pydantic import ValidationError

        try:
            return self._adapter.validate_python(reply[_WRAPPER] if self._wrapped else reply)
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}".lstrip(": ") for e in error.errors())
            raise ValueError("; ".join(problems)) from error

    def write(self, value: Any) -> str:
        plain = self._adapter.dump_python(self._adapter.validate_python(value), mode="json")
        return json.dumps({_WRAPPER: plain} if self._wrapped else plain, ensure_ascii=False)


def _closed(schema: dict[str, Any]) -> dict[str, Any]:
    """Without this a model under constrained decoding may go on inventing fields."""
    for part in (schema, *schema.get("$defs", {}).values()):
        if "properties" in part:
            part.setdefault("additionalProperties", False)
    return schema


def _outline(schema: dict[str, Any], definitions: dict[str, Any], inside: tuple[str, ...]) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return name if name in inside else _outline(definitions[name], definitions, (*inside, name))
    if "enum" in schema or "const" in schema:
        options = schema["enum"] if "enum" in schema else [schema["const"]]
        return " | ".join(json.dumps(option, ensure_ascii=False) for option in options)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return " | ".join(_outline(option, definitions, inside) for option in options)
    if "properties" in schema:
        fields = (
            f'"{key}": {_outline(part, definitions, inside)}'
            + (f" ({part['description']})" if "description" in part else "")
            for key, part in schema["properties"].items()
        )
        return f"{{{', '.join(fields)}}}"
    if "prefixItems" in schema:
        return f"[{', '.join(_outline(part, definitions, inside) for part in schema['prefixItems'])}]"
    if schema.get("type") == "array":
        return f"[{_outline(schema.get('items', {}), definitions, inside)}, ...]"
    return str(schema.get("format") or schema.get("type", "any"))
