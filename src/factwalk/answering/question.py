"""A question as a method receives it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date

from factwalk.errors import InputError
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.models.base import Model

MAX_QUESTION_LENGTH = 2000
MAX_DEPTH = 6
MAX_WIDTH = 20


@dataclass(frozen=True)
class Assistant:
    """Who answers, as the operator describes it. `notes` are on its domain and its tone."""

    name: str = ""
    greeting: str = ""
    examples: tuple[str, ...] = ()
    # A code such as "de", for a message that does not show its language.
    language: str = ""
    notes: str = ""


@dataclass(frozen=True)
class Question:
    """The text, the limits of the search, and the conversation's earlier answers, oldest first."""

    text: str
    seeds: tuple[Node, ...] = ()
    depth: int = 3
    width: int = 3
    strict: bool = False
    history: tuple[Answer, ...] = ()
    today: date = field(default_factory=date.today)
    assistant: Assistant = Assistant()

    def __post_init__(self) -> None:
        if not self.text.strip():
            raise InputError('The question is empty. Ask something, such as "Where was Barack Obama born?"')
        if len(self.text) > MAX_QUESTION_LENGTH:
            raise InputError(
                f"The question has {len(self.text):,} characters. "
                f"Shorten it to {MAX_QUESTION_LENGTH:,} or fewer."
            )
        for name, value, most in (("depth", self.depth, MAX_DEPTH), ("width", self.width, MAX_WIDTH)):
            if not 1 <= value <= most:
                raise InputError(f"The {name} is {value}. Give one from 1 to {most}.")


# Its last event is the `Answer`. The caller meters it and fills in the usage.
Method = Callable[[Question, Graph, Model], Iterator[Event]]
