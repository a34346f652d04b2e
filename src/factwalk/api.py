"""`factwalk.ask`, `stream`, `query` and `schema`, and the `Opener` that all front ends and `eval` use.

Answering, research and SQL are imported on first use, so that each command loads only what it needs.
"""

from collections import deque
from collections.abc import Generator, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, cast

from factwalk.addresses import Address
from factwalk.addresses.graphs import open_graph_with, opened_graph
from factwalk.addresses.models import check_model, open_model
from factwalk.answering.question import Method
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress, print_notice
from factwalk.settings import QUERY_ROWS, QUERY_SECONDS, Settings, load_settings
from factwalk.text import decoded

if TYPE_CHECKING:
    from factwalk.answering.conversation import Conversation
    from factwalk.graphs.view import Schema
    from factwalk.sources import Source


@dataclass(frozen=True)
class Opener:
    """Opens each part as users get it. One that is not named comes from the settings, and errors say so."""

    settings: Settings
    progress: OnProgress = ignore_progress

    def graph(self, address: Address | None = None) -> Graph:
        """With its corrections and the overlay. The caller closes it."""
        with self._naming("graph", address):
            return open_graph_with(self.settings, address, self.progress)

    def check_model(self, address: Address | None = None) -> None:
        """Raise `InputError` for an address that no back end takes, without loading anything."""
        with self._naming("model", address):
            check_model(self.settings.model if address is None else address)

    def model(self, address: Address | None = None) -> Model:
        """The caller closes it."""
        with self._naming("model", address):
            return open_model(self.settings.model if address is None else address, progress=self.progress)

    def method(self, method: Method | str | None = None) -> Method:
        with self._naming("method", method):
            return open_method(self.settings.method if method is None else method)

    @contextmanager
    def conversation(
        self,
        *,
        graph: Graph | Address | None = None,
        model: Model | Address | None = None,
        method: Method | None = None,
        seeds: Sequence[str] = (),
    ) -> Iterator[tuple["Conversation", tuple[Node, ...]]]:
        """A new conversation and the seeds' nodes. What is cheap is checked before a model loads.

        A graph opened here is closed on leaving. A model opened here stays loaded for the next time.
        """
        from factwalk.answering.conversation import Conversation
        from factwalk.answering.inputs import shared_model
        from factwalk.answering.runner import resolve_seeds

        method = self.method(method)
        if not isinstance(model, Model):
            self.check_model(model or None)
        with ExitStack() as stack:
            if not isinstance(graph, Graph):
                graph = stack.enter_context(self.graph(graph))
            nodes = resolve_seeds(graph, [decoded(seed, "seed") for seed in seeds])
            if not isinstance(model, Model):
                with self.settings.naming_source("model"):
                    model = shared_model(model or self.settings.model, self.settings.home, self.progress)
            yield Conversation(method, graph, model), nodes

    def materials(self, **named: Any) -> AbstractContextManager[tuple["Source", Model]]:
        """The source and the model of a job. It takes the keywords of `open_materials`."""
        from factwalk.researching.opening import open_materials

        scope = {key: getattr(self.settings, key) for key in ("site_include", "site_exclude", "site_render")}
        return open_materials(**(scope | named), progress=self.progress)

    def _naming(self, setting: str, given: object) -> AbstractContextManager[None]:
        return self.settings.naming_source(setting) if given is None else nullcontext()


def open_method(method: Method | str) -> Method:
    """The method as users get it: with the graph's lessons, and the passages of a run."""
    from factwalk.answering.lessons import with_lessons
    from factwalk.answering.methods import find_method
    from factwalk.researching.recall import with_passages

    return with_passages(with_lessons(find_method(method) if isinstance(method, str) else method))


def ask(
    question: str,
    *,
    graph: Graph | Address | None = None,
    model: Model | Address | None = None,
    method: Method | str | None = None,
    depth: int | None = None,
    width: int | None = None,
    seeds: Sequence[str] = (),
    strict: bool | None = None,
    name: str | None = None,
    history: Sequence[Answer] = (),
    progress: OnProgress | None = None,
) -> Answer:
    """Answer a question from a graph. What is left out comes from the settings.

        first = ask("Who is Barack Obama's spouse?", graph="demo")
        second = ask("And where was she born?", graph="demo", history=[first])

    `history` holds earlier answers, oldest first. A graph given by address is opened and closed again; a
    model given by address is loaded once per process. `progress` hears of downloads and imports; without it,
    only their notices go to standard error.
    """
    events = stream(
        question,
        graph=graph,
        model=model,
        method=method,
        depth=depth,
        width=width,
        seeds=seeds,
        strict=strict,
        name=name,
        history=history,
        progress=progress,
    )
    return cast(Answer, deque(events, maxlen=1).pop())


def stream(
    question: str,
    *,
    graph: Graph | Address | None = None,
    model: Model | Address | None = None,
    method: Method | str | None = None,
    depth: int | None = None,
    width: int | None = None,
    seeds: Sequence[str] = (),
    strict: bool | None = None,
    name: str | None = None,
    history: Sequence[Answer] = (),
    progress: OnProgress | None = None,
) -> Generator[Event, None, None]:
    """Like `ask`, but yields each step as it happens and the `Answer` last. Closing it stops the work."""
    from factwalk.answering.inputs import make_question

    settings = load_settings(
        graph=None if isinstance(graph, Graph) else graph,
        model=None if isinstance(model, Model) else model,
        method=None if callable(method) else method,
        depth=depth,
        width=width,
        strict=strict,
        name=name,
    )
    asked = make_question(question, settings)

    def events() -> Generator[Event, None, None]:
        with Opener(settings, progress or print_notice).conversation(
            graph=graph,
            model=model,
            method=method if callable(method) else None,
            seeds=[seeds] if isinstance(seeds, str) else seeds,
        ) as (conversation, nodes):
            conversation.history = tuple(history)
            yield from conversation.ask(replace(asked, seeds=nodes))

    return events()


def query(
    sql: str,
    *,
    graph: Graph | Address | None = None,
    name: str | None = None,
    limit: int = QUERY_ROWS,
    seconds: float = QUERY_SECONDS,
    progress: OnProgress | None = None,
) -> Answer:
    """Run one SELECT in SQLite's dialect on the tables that `schema` gives, with no model.

    An open `Graph` keeps the columns that it has loaded for the next query.
    """
    from factwalk.answering.tables import query_answer

    with opened_graph(graph, name, progress) as opened:
        return query_answer(sql, opened, limit=limit, seconds=seconds)


def schema(
    graph: Graph | Address | None = None, *, name: str | None = None, progress: OnProgress | None = None
) -> "Schema":
    """The graph as tables, with their columns, keys and links."""
    from factwalk.graphs.view import TableView

    with opened_graph(graph, name, progress) as opened, opened.snapshot() as snapshot:
        return TableView(snapshot).schema
