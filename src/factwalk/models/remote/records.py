"""A request and the parts of its reply, in one shape for every provider."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from factwalk.models.base import Schema
from factwalk.models.remote.shares import Place


class ReplyForm(IntEnum):
    """How firmly the server is asked to hold a reply to a schema. Below `SCHEMA`, the prompt states it."""

    TEXT = 0
    JSON = 1
    SCHEMA = 2


@dataclass(frozen=True)
class ModelRequest:
    messages: list[dict[str, str]]
    max_tokens: int
    form: ReplyForm
    schema: Schema
    temperature: float = 0.0
    # One of the provider's ways to set thinking, and whether `max_tokens` leaves room for thoughts.
    thinking: str = "unset"
    has_room: bool = False
    # How many of the likeliest tokens are wanted at each place.
    likeliest: int = 0


@dataclass(frozen=True)
class Tokens:
    """A request's totals so far. `read` includes `cached`, and `written` includes thinking."""

    read: int
    written: int
    cached: int = 0


@dataclass(frozen=True)
class ReplyPart:
    """One event of a reply. A whole reply has one that is `finished`: by choice, `cut` or `blocked`."""

    text: str = ""
    thinking: bool = False
    finished: bool = False
    cut: bool = False
    blocked: str = ""
    tokens: Tokens | None = None
    places: Sequence[Place] = ()
