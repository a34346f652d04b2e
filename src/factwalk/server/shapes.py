"""The core's records as OpenAPI models, so that no list of keys is written twice."""

from dataclasses import fields, is_dataclass
from types import UnionType
from typing import Any, Union, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field, create_model

from factwalk import events
from factwalk.graphs import terms
from factwalk.graphs.plans import Plan
from factwalk.metering import Usage
from factwalk.server.failures import Json


class Fact(BaseModel):
    subject: str
    relation: str
    object: str
    subject_id: str
    object_id: str | None = Field(description="Null for a literal.")
    qualifiers: dict[str, str]


class Term(BaseModel):
    id: str | None = Field(description="Null for a literal, whose one type is its kind.")
    name: str
    types: list[str]


# Each type has one model. `events.py` writes the first three in a form of their own, and routes also use
# `Usage` as it is. Any other record is added when it is first met.
_IN_JSON: dict[Any, Any] = {terms.Fact: Fact, terms.Term: Term, Plan | None: Json | None, Usage: Usage}


def shape_of(record: Any, *without: str, **changes: Any) -> Any:
    """A model with a dataclass's fields as JSON has them, all required. `changes` adds or replaces some."""
    keys = {key.name: _in_json(key.type) for key in fields(record) if key.name not in without} | changes
    # The docstring may tell of a field that is left out, or be no more than the dataclass's signature.
    doc = None if without or record.__doc__.startswith(f"{record.__name__}(") else record.__doc__
    # A citation of research also has its heading and page.
    config = ConfigDict(extra="allow") if record is events.Citation else None
    return create_model(record.__name__, __doc__=doc, __config__=config, **keys)


def _in_json(kind: Any) -> Any:
    if kind not in _IN_JSON and is_dataclass(kind):
        _IN_JSON[kind] = shape_of(kind)
    if kind in _IN_JSON:
        return _IN_JSON[kind]
    if origin := get_origin(kind):
        generic: Any = Union if origin is UnionType else origin
        return generic[tuple(map(_in_json, get_args(kind)))]
    return kind
