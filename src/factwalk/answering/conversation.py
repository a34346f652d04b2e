"""A run of questions in which each may build on the answers before it."""

import threading
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field, replace

from factwalk.answering.question import Method, Question
from factwalk.answering.runner import run
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.models.base import Model

REMEMBERED_ANSWERS = 4


@dataclass
class Conversation:
    """Held in memory. A question that fails or is cancelled leaves it as it was."""

    method: Method
    graph: Graph
    model: Model
    history: tuple[Answer, ...] = field(default=(), repr=False)
    # Whether to yield `Prompted` events too.
    prompts: bool = False

    def ask(self, question: Question, cancel: threading.Event | None = None) -> Generator[Event, None, None]:
        """The events of `question`, asked with the last few answers as its history."""
        question = replace(question, history=self.history)
        with closing(run(self.method, question, self.graph, self.model, cancel, self.prompts)) as events:
            for event in events:
                if isinstance(event, Answer):
                    self.history = (*self.history, event)[-REMEMBERED_ANSWERS:]
                yield event

    def forget(self) -> None:
        self.history = ()
