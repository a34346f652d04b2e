"""From settings to a question and a conversation. What is cheap to check is checked before a model loads."""

import atexit
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from factwalk.addresses import Address, open_graph_with, open_model
from factwalk.answering.conversation import Conversation
from factwalk.answering.methods import find_method
from factwalk.answering.question import Method, Question
from factwalk.answering.running import resolve_seeds
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import Settings
from factwalk.text import decoded

_models: dict[tuple[Address, Path], Model] = {}
_loading = threading.Lock()


def make_question(text: str, settings: Settings) -> Question:
    question = Question(decoded(text, "question"), strict=settings.strict)
    with settings.naming_source("depth"):
        question = replace(question, depth=settings.depth)
    with settings.naming_source("width"):
        return replace(question, width=settings.width)


@contextmanager
def open_conversation(
    settings: Settings,
    *,
    graph: Graph | Address | None = None,
    model: Model | Address | None = None,
    method: Method | None = None,
    seeds: Sequence[str] = (),
    progress: OnProgress = ignore_progress,
) -> Iterator[tuple[Conversation, tuple[Node, ...]]]:
    """A new conversation and the seeds' nodes. The settings supply each part that is not given.

    A graph opened here is closed on leaving. A model opened here stays loaded for the next time.
    """
    with ExitStack() as stack:
        with settings.naming_source("method"):
            method = find_method(settings.method) if method is None else method
        if not isinstance(graph, Graph):
            with settings.naming_source("graph"):
                opened = open_graph_with(settings, graph, progress)
            graph = stack.enter_context(opened)
        nodes = resolve_seeds(graph, [decoded(seed, "seed") for seed in seeds])
        if not isinstance(model, Model):
            with settings.naming_source("model"):
                model = shared_model(model or settings.model, settings.home, progress)
        yield Conversation(method, graph, model), nodes


def shared_model(address: Address, home: Path, progress: OnProgress) -> Model:
    """The model at `address`, loaded once for the process."""
    key = (address if isinstance(address, str) else Path(address).absolute(), home)
    with _loading:
        if key not in _models:
            _models[key] = open_model(address, progress=progress)
            atexit.register(_models[key].close)
        return _models[key]
