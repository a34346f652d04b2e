"""From settings to a conversation, for every front end. What is cheap is checked before a model loads."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from factwalk.addresses import Address, check_model, open_graph_with
from factwalk.answering.conversation import Conversation
from factwalk.answering.lessons import with_lessons
from factwalk.answering.methods import find_method
from factwalk.answering.preparing import shared_model
from factwalk.answering.question import Method
from factwalk.answering.running import resolve_seeds
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.researching.recall import with_passages
from factwalk.settings import Settings
from factwalk.text import decoded


def open_method(method: Method | str) -> Method:
    """The method as users get it: with the graph's lessons, and the passages of a run."""
    return with_passages(with_lessons(find_method(method) if isinstance(method, str) else method))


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
            method = open_method(settings.method if method is None else method)
        if not isinstance(model, Model):
            with settings.naming_source("model"):
                check_model(model or settings.model)
        if not isinstance(graph, Graph):
            with settings.naming_source("graph"):
                opened = open_graph_with(settings, graph, progress)
            graph = stack.enter_context(opened)
        nodes = resolve_seeds(graph, [decoded(seed, "seed") for seed in seeds])
        if not isinstance(model, Model):
            with settings.naming_source("model"):
                model = shared_model(model or settings.model, settings.home, progress)
        yield Conversation(method, graph, model), nodes
