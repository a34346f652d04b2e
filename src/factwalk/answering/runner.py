"""Runs a method on one question: one snapshot, one meter, one answer."""

import threading
import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import closing
from contextvars import copy_context
from dataclasses import replace

from factwalk.answering.plan_tables import with_table
from factwalk.answering.question import Method, Question
from factwalk.errors import InputError, ServiceError
from factwalk.events import Answer, Event, Prompted
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.metering import Meter, current_meter
from factwalk.models.base import Model
from factwalk.models.graph_cache import using_graph_cache
from factwalk.models.observer import ObservedModel


def run(
    method: Method,
    question: Question,
    graph: Graph,
    model: Model,
    cancel: threading.Event | None = None,
    prompts: bool = False,
) -> Generator[Event, None, None]:
    """The method's events, ending in its `Answer` with the usage filled in. `prompts` adds `Prompted` ones.

    Closing the iterator stops the work, and so does setting `cancel` from any thread, which raises
    `Cancelled`. The answer's seconds leave out the time that the consumer spends between events.
    """
    meter = Meter(cancel=cancel or current_meter().cancel)
    # The work has a context of its own, so that the consumer's calls between events are not metered.
    context = copy_context()
    calls: deque[Prompted] = deque()
    if prompts:
        model = ObservedModel(
            model, lambda prompt, reply: calls.append(Prompted(prompt.messages(), reply, prompt.reply_start))
        )
    events = _metered(method, question, graph, model, meter)
    seconds = 0.0
    try:
        while True:
            began = time.perf_counter()
            event = context.run(next, events)
            seconds += time.perf_counter() - began
            while calls:
                yield calls.popleft()
            if isinstance(event, Answer):
                break
            yield event
    except Exception:
        yield from calls  # They may tell why it failed.
        raise
    finally:
        context.run(events.close)
    yield replace(event, usage=replace(meter.usage, seconds=round(seconds, 3)))


def _metered(
    method: Method, question: Question, graph: Graph, model: Model, meter: Meter
) -> Generator[Event, None, None]:
    meter.check()
    with (
        meter.running(),
        using_graph_cache(graph.cache),
        graph.snapshot() as view,
        closing(events_of(method, question, view, model)) as events,
    ):
        for event in events:
            yield with_table(event, view) if isinstance(event, Answer) else event
            meter.check()
    name = getattr(method, "__name__", type(method).__name__)
    raise ServiceError(f"The method {name!r} ended without an answer. Its last event must be an Answer.")


def events_of(method: Method, question: Question, graph: Graph, model: Model) -> Generator[Event, None, None]:
    """Gives any iterator a `close`, which reaches the method's own where it has one."""
    yield from method(question, graph, model)


def resolve_seeds(graph: Graph, ids: Iterable[str]) -> tuple[Node, ...]:
    """The nodes that `ids` stand for, each by its id, its name or a property's value."""
    seeds: list[Node] = []
    for seed in ids:
        if not (found := graph.lookup(seed) if seed.strip() else []):
            raise InputError(
                f"The seed {seed!r} is not in the graph. Give a node's id, its name or one of its property "
                "values, spelled exactly."
            )
        seeds += found
    return tuple(dict.fromkeys(seeds))
