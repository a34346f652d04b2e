"""The walk as a tool for an agent."""

import os
from collections import deque
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import fields

from factwalk.addresses import Address
from factwalk.addresses.graphs import open_graph
from factwalk.answering.methods import find_method
from factwalk.answering.question import Question
from factwalk.answering.runner import run
from factwalk.errors import InputError, ServiceError
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.metering import Usage, current_meter
from factwalk.models.base import Model
from factwalk.tasks import current_model

_FACTS_SHOWN = 12


def walk_tool(
    graph: Graph | Address, *, model: Model | None = None, name: str = "ask_graph", about: str = ""
) -> Callable[[str], str]:
    """A function that answers a question from `graph`, never from the model's memory, and gives the facts.

    agent = Agent([walk_tool("films.db", about="films and who made them")])

    It uses `model`, by default the run's. A graph given by address is opened where the agent runs, so the
    tool can go to a cluster, and a run's own store is seen as it is at each question.
    """
    if not isinstance(graph, Graph) and not os.fspath(graph).strip():
        raise InputError("The tool's graph has an empty address.")

    def ask_graph(question: str) -> str:
        return _in_words(_ask(Question(question, strict=True), graph, model or current_model()))

    ask_graph.__name__ = name
    ask_graph.__doc__ = f"Ask a knowledge graph{about and ' about ' + about} one short question."
    return ask_graph


def _ask(question: Question, graph: Graph | Address, model: Model) -> Answer:
    meter = current_meter()
    try:
        opened = nullcontext(graph) if isinstance(graph, Graph) else open_graph(graph)
    except InputError as error:
        # An agent would take an InputError for a mistake in its own question, and answer without the graph.
        raise ServiceError(str(error)) from error
    with opened as source:
        events: deque[Event] = deque(
            run(find_method("walk"), question, source, model, meter.cancel), maxlen=1
        )
    answer = events.pop()
    assert isinstance(answer, Answer)
    # The walk has a meter of its own, and the unit's budget must hear of it.
    for counter in fields(Usage):
        if counter.name != "seconds":
            vars(meter.usage)[counter.name] += getattr(answer.usage, counter.name)
    return answer


def _in_words(answer: Answer) -> str:
    if not answer.grounded:
        return "The graph does not say."
    facts = [f"{fact.subject} | {fact.relation} | {fact.object}" for fact in answer.evidence[:_FACTS_SHOWN]]
    cut = [] if answer.complete else ["The list is not complete."]
    return " ".join([answer.answer, *answer.notes, *cut, *([f"Facts: {'; '.join(facts)}"] if facts else [])])
