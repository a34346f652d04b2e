"""What the operator configured, and one question asked of it. HTTP, the OpenAI routes and MCP share this."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass, replace
from typing import TypeVar

from factwalk.addresses import Address
from factwalk.answering.inputs import make_question
from factwalk.answering.methods import method_names
from factwalk.answering.question import Method, Question
from factwalk.answering.runner import resolve_seeds, run
from factwalk.api import Opener
from factwalk.errors import InputError
from factwalk.events import Answer, Link, Linked, event_json
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.server.exploration.namesakes import namesakes
from factwalk.server.failures import Json, NotFound
from factwalk.server.jobs import Job
from factwalk.server.schemas import Ask
from factwalk.server.served.graphs import ServedGraph, opaque_id
from factwalk.server.served.models import ServedModel
from factwalk.server.served.places import without_paths
from factwalk.settings import DEFAULT_MODEL, SMALLER_MODEL, Settings
from factwalk.text.tokens import tokenize

DEFAULT_QUEUE = 64

_Source = TypeVar("_Source")
_Part = TypeVar("_Part", ServedGraph, ServedModel)


@dataclass(frozen=True)
class Order:
    """A request that has passed every check that needs neither the graph nor the model."""

    question: Question
    seeds: Sequence[str]
    graph: ServedGraph
    model: ServedModel
    method: str
    prompts: bool = False

    @property
    def choices(self) -> Json:
        limits = {key: getattr(self.question, key) for key in ("depth", "width", "strict")}
        return {"graph": self.graph.id, "model": self.model.id, "method": self.method, **limits}


class Service:
    """The first graph and the first model are the defaults. Graphs are opened now, models on first use."""

    def __init__(
        self,
        settings: Settings,
        graphs: Sequence[Graph | Address] = (),
        models: Sequence[Model | Address] = (),
        *,
        methods: Mapping[str, Method] | None = None,
        lock_strict: bool = False,
        queue: int = DEFAULT_QUEUE,
        progress: OnProgress = ignore_progress,
    ) -> None:
        self.settings = replace(settings, strict=settings.strict or lock_strict)
        self.lock_strict, self.queue = lock_strict, queue
        self._methods, self._opener = dict(methods or {}), Opener(settings, progress)
        self.method_names = list(dict.fromkeys([*method_names(), *self._methods]))
        self.assistant = make_question("?", settings).assistant
        with settings.naming_source("method"):
            self._method(settings.method)
        with settings.naming_source("model"):
            sources = _each_once(models or [settings.model])
            for source in sources:
                if not isinstance(source, Model):
                    self._opener.check_model(source)
        self.models = _by_id([ServedModel(source, queue, self._opener) for source in sources])
        # Loaded only to resume a run that was begun while it was the default.
        unnamed = not models and settings.model == DEFAULT_MODEL
        self.earlier_models = _by_id([ServedModel(SMALLER_MODEL, queue, self._opener)] if unnamed else [])
        served: list[ServedGraph] = []
        with ExitStack() as stack, settings.naming_source("graph"):
            for graph in _each_once(graphs or [settings.graph]):
                # One graph's name property and columns may be missing from the others.
                served.append(
                    ServedGraph(graph, replace(settings, name=None, map=None) if served else settings)
                )
                stack.callback(served[-1].close)
                served[-1].current(progress)
            stack.pop_all()
        self.graphs = _by_id(served)
        # What research has found, and what was dropped on the page, can be asked too.
        self.found: dict[str, ServedGraph] = {}

    def graph(self, id: str | None = None) -> ServedGraph:
        return _picked(self.all_graphs(), id, "graph")

    def all_graphs(self) -> dict[str, ServedGraph]:
        return self.graphs | self.found

    def model(self, id: str | None = None) -> ServedModel:
        return _picked(self.models, id, "model")

    def warm_up(self) -> None:
        """Begin to load what the first question would otherwise wait for."""
        self.model().load()
        tokenize("Who?")

    def order(self, ask: Ask) -> Order:
        given = ask.model_dump(include={"depth", "width", "strict"}, exclude_none=True)
        if self.lock_strict:
            given["strict"] = True
        question = make_question(ask.question, replace(self.settings, **given, sources={}))
        method = self.settings.method if ask.method is None else ask.method
        if method not in self.method_names:
            raise InputError(f"Unknown method {method[:80]!r}. Use one of: {', '.join(self.method_names)}.")
        return Order(question, ask.seeds, self.graph(ask.graph), self.model(ask.model), method, ask.prompts)

    def answer(self, order: Order, history: Sequence[Answer], job: Job) -> tuple[Answer, Json]:
        """The answer, and the same as an event. The steps before it go to the job."""

        def progress(step: Progress) -> None:
            job.emit({"event": "progress", **without_paths(asdict(step))})

        model = order.model.ready(progress)
        graph = order.graph.current(progress)
        question = replace(order.question, seeds=resolve_seeds(graph, order.seeds), history=tuple(history))
        method = self._method(order.method)
        links: list[Link] = []
        with closing(run(method, question, graph, model, job.cancel, order.prompts)) as events:
            while not isinstance(event := next(events), Answer):
                links += event.links if isinstance(event, Linked) else ()
                job.emit(event_json(event))
        if question.strict and not event.grounded and event.values:
            # A plugin's method may not know about `strict`.
            refusal, notes = (
                "The graph does not answer this question.",
                ["Answers from memory are turned off."],
            )
            event = replace(event, answer=refusal, values=[], rows=[], notes=event.notes or notes)
        return event, {**without_paths(event_json(event)), "namesakes": namesakes(links, event, graph)}

    def close(self) -> None:
        for model in (self.models | self.earlier_models).values():
            model.close()
        for graph in self.all_graphs().values():
            graph.close()

    def _method(self, name: str) -> Method:
        return self._opener.method(self._methods.get(name, name))


def _each_once(sources: Sequence[_Source]) -> list[_Source]:
    return [source for place, source in enumerate(sources) if source not in sources[:place]]


def _by_id(parts: Sequence[_Part]) -> dict[str, _Part]:
    """Parts that share an id or a label get their own."""
    found: dict[str, _Part] = {}
    labels = Counter[str]()
    for part in parts:
        labels[part.label] += 1
        if labels[part.label] > 1:
            part.label = f"{part.label}-{labels[part.label]}"
        while part.id in found:
            part.id = opaque_id(part.id)
        found[part.id] = part
    return found


def _picked(parts: Mapping[str, _Part], id: str | None, what: str) -> _Part:
    if id is None:
        return next(iter(parts.values()))
    if id not in parts:
        raise NotFound(f"This server has no such {what}. Give one of the ids in /api/config.")
    return parts[id]
