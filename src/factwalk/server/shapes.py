"""The core's records as OpenAPI models, so that no list of keys is written twice."""

from dataclasses import fields
from typing import Any, Literal

from pydantic import create_model


def shape_of(record: Any, *without: str, **changes: Any) -> Any:
    """A base class with a dataclass's fields, all required. `changes` has the types that differ in JSON."""
    keys: dict[str, Any] = {key.name: key.type for key in fields(record) if key.name not in without} | changes
    return create_model(record.__name__, **keys)


def event_shape(event: Any, **changes: Any) -> Any:
    """The same for what `event_json` gives."""
    return shape_of(event, event=Literal[event.event], **changes)
