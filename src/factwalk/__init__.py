"""Answers questions from a knowledge graph and shows the facts behind each answer.

import factwalk

answer = factwalk.ask("Where did Barack Obama's spouse study?")
print(answer.values, answer.plan)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from factwalk.errors import Cancelled, FactwalkError, InputError, InvalidReply, ServiceError

__all__ = [
    "Answer",
    "Cancelled",
    "Changes",
    "Event",
    "FactwalkError",
    "Graph",
    "InputError",
    "InvalidReply",
    "Method",
    "Model",
    "Orchestrator",
    "Passage",
    "Question",
    "ServiceError",
    "Source",
    "Task",
    "Unit",
    "__version__",
    "aask",
    "aresearch",
    "ask",
    "astream",
    "correct",
    "open_graph",
    "open_model",
    "open_sources",
    "query",
    "research",
    "schema",
    "stream",
]

# Imported on first use, so that `factwalk --help` and `import factwalk` are quick.
_MODULES = {
    "Answer": "events",
    "Event": "events",
    "Graph": "graphs.base",
    "Method": "answering.question",
    "Model": "models.base",
    "Question": "answering.question",
    "ask": "api",
    "correct": "corrections",
    "open_graph": "addresses.graphs",
    "open_model": "addresses.models",
    "query": "api",
    "schema": "api",
    "stream": "api",
    "aask": "async_api",
    "aresearch": "async_api",
    "astream": "async_api",
    "Changes": "tasks",
    "Orchestrator": "tasks",
    "Task": "tasks",
    "Unit": "tasks",
    "Passage": "sources.base",
    "Source": "sources.base",
    "open_sources": "sources.opener",
    "research": "researching.api",
}

if TYPE_CHECKING:
    from factwalk.addresses.graphs import open_graph
    from factwalk.addresses.models import open_model
    from factwalk.answering.question import Method, Question
    from factwalk.api import ask, query, schema, stream
    from factwalk.async_api import aask, aresearch, astream
    from factwalk.corrections import correct
    from factwalk.events import Answer, Event
    from factwalk.graphs.base import Graph
    from factwalk.models.base import Model
    from factwalk.researching.api import research
    from factwalk.sources.base import Passage, Source
    from factwalk.sources.opener import open_sources
    from factwalk.tasks import Changes, Orchestrator, Task, Unit

    __version__: str
else:

    def __getattr__(name):
        if name == "__version__":
            return import_module("importlib.metadata").version(__name__)
        if name in _MODULES:
            return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return sorted({*globals(), *__all__})
