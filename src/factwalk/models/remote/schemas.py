"""JSON schemas as each provider takes them.

A keyword that a provider lacks is left out of the request. The reply is still validated against the whole.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from factwalk.models.base import Schema

_Node = dict[str, Any]

_NAMED = ("properties", "$defs", "definitions")
_LISTED = ("anyOf", "oneOf", "allOf", "prefixItems")
_SINGLE = ("items", "additionalProperties")
_COMMON = {"type", "title", "description", "enum", "anyOf", "$ref", "$defs", "definitions", "format"}
_COMMON |= {"properties", "required", "additionalProperties", "items", "minItems", "maxItems"}
_COMMON |= {"minimum", "maximum"}
_GEMINI = _COMMON | {"prefixItems"}
_OPENAI = _COMMON | {
    "pattern",
    "minLength",
    "maxLength",
    "multipleOf",
    "exclusiveMinimum",
    "exclusiveMaximum",
}
# Some servers take a strict schema only without these.
BOUNDS = {"minItems", "maxItems", "minimum", "maximum"} | (_OPENAI - _COMMON)
_IN_WORDS = {
    "maxLength": "At most {} characters.",
    "minItems": "At least {} items.",
    "maxItems": "At most {} items.",
    "minimum": "At least {}.",
    "maximum": "At most {}.",
}
_JSON_TYPES = {str: "string", bool: "boolean", int: "integer", float: "number", type(None): "null"}


def for_ollama(schema: Schema) -> _Node:
    def adapt(node: _Node) -> _Node:
        # Its grammars spell a bound out as repetitions, and long ones fail to compile.
        return {k: v for k, v in node.items() if not (k in ("maxLength", "maxItems") and v > 1000)}

    return _rewrite(schema, adapt)


def for_gemini(schema: Schema) -> _Node:
    return _rewrite(schema, lambda node: _restrict(node, _GEMINI, most_values=100))


def for_openai(schema: Schema, *, bounds: bool = True) -> tuple[_Node, bool]:
    """The schema, and whether strict mode takes it. Optional properties become required."""

    def adapt(node: _Node) -> _Node:
        node = _restrict(node, _OPENAI if bounds else _OPENAI - BOUNDS, most_values=250)
        if "properties" in node:
            node |= {"type": "object", "required": list(node["properties"]), "additionalProperties": False}
        return node

    adapted = _rewrite(schema, adapt)
    return adapted, _is_strict(adapted, 1)


def _is_strict(node: Any, level: int) -> bool:
    if not isinstance(node, Mapping) or level > 10 or not node.keys() & {"type", "anyOf", "$ref"}:
        return False
    if node.get("type") == "object" and "properties" not in node:
        return False
    if node.get("type") == "array" and "items" not in node:
        return False
    return all(_is_strict(child, level + 1) for child in _children(node))


def _children(node: Schema) -> Iterator[Any]:
    for keyword in _NAMED:
        yield from node.get(keyword, {}).values()
    yield from node.get("anyOf", ())
    if "items" in node:
        yield node["items"]


def _restrict(node: _Node, keywords: set[str], most_values: int) -> _Node:
    if "const" in node:
        node["enum"] = [node["const"]]
    if "oneOf" in node:
        node.setdefault("anyOf", node["oneOf"])
    kinds = {_JSON_TYPES.get(type(value)) for value in node.get("enum", ())}
    if len(kinds) == 1 and (kind := kinds.pop()):
        node.setdefault("type", kind)
    if len(node.get("enum", ())) > most_values:
        del node["enum"]
    for keyword, words in _IN_WORDS.items():
        if keyword in node.keys() - keywords:
            node["description"] = f"{node.get('description', '')} {words.format(node[keyword])}".strip()
    return {keyword: value for keyword, value in node.items() if keyword in keywords}


def _rewrite(schema: Schema, adapt: Callable[[_Node], _Node]) -> _Node:
    """A copy with `adapt` applied to each subschema. A property named like a keyword is left alone."""

    def inner(value: Any) -> Any:
        return _rewrite(value, adapt) if isinstance(value, Mapping) else value

    node = dict(schema)
    for keyword, value in schema.items():
        if keyword in _NAMED:
            node[keyword] = {name: inner(part) for name, part in value.items()}
        elif keyword in _LISTED:
            node[keyword] = [inner(part) for part in value]
        elif keyword in _SINGLE:
            node[keyword] = inner(value)
    return adapt(node)
