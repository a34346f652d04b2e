"""`factwalk.ask`, `stream`, `query` and `schema`."""

from collections import deque
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import cast

from factwalk.addresses import Address, opened_graph
from factwalk.answering.preparing import make_question
from factwalk.answering.question import Method
from factwalk.answering.tables import query_answer
from factwalk.conversing import open_conversation
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.graphs.view import Schema, View
from factwalk.graphs.view.view import MOST_ROWS, SECONDS
from factwalk.models.base import Model
from factwalk.progress import OnProgress, print_notice
from factwalk.settings import load_settings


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
        with open_conversation(
            settings,
            graph=graph,
            model=model,
            method=method if callable(method) else None,
            seeds=[seeds] if isinstance(seeds, str) else seeds,
            progress=progress or print_notice,
        ) as (conversation, nodes):
            conversation.history = tuple(history)
            yield from conversation.ask(replace(asked, seeds=nodes))

    return events()


def query(
    sql: str,
    *,
    graph: Graph | Address | None = None,
    name: str | None = None,
    limit: int = MOST_ROWS,
    seconds: float = SECONDS,
    progress: OnProgress | None = None,
) -> Answer:
    """Run one SELECT in SQLite's dialect on the tables that `schema` gives, with no model.

    An open `Graph` keeps the columns that it has loaded for the next query.
    """
    with opened_graph(graph, name, progress) as opened:
        return query_answer(sql, opened, limit=limit, seconds=seconds)


def schema(
    graph: Graph | Address | None = None, *, name: str | None = None, progress: OnProgress | None = None
) -> Schema:
    """The graph as tables, with their columns, keys and links."""
    with opened_graph(graph, name, progress) as opened, opened.snapshot() as snapshot:
        return View(snapshot).schema
