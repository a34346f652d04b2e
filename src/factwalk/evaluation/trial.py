"""One question put to one method and model, as a line of results.jsonl."""

import json
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any

from factwalk.answering.question import Method, Question
from factwalk.answering.running import run
from factwalk.errors import Cancelled, FactwalkError
from factwalk.evaluation.folder import Result
from factwalk.evaluation.manifest import RunSettings
from factwalk.evaluation.methods import READING_METHODS
from factwalk.evaluation.metrics import FAILED_SCORES, score, support_recall
from factwalk.evaluation.questions import WIKIDATA_ITEM, Case
from factwalk.events import Answer, Event, Wrote, event_json
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.metering import Usage, current_meter
from factwalk.models.base import Model

_WIKIDATA_ENTITIES = "http://www.wikidata.org/entity/"


@dataclass(frozen=True)
class Trial:
    case: Case
    method: str
    model: str
    repeat: int

    @property
    def key(self) -> tuple[str, str, str, int]:
        return self.case.id, self.method, self.model, self.repeat


def result_key(result: Result) -> tuple[str, str, str, int]:
    return result["id"], result["method"], result["model"], result["repeat"]


def attempt(trial: Trial, method: Method, graph: Graph, model: Model, settings: RunSettings) -> Result:
    """The trial's result. Whatever goes wrong in the method is recorded in it, with scores of zero."""
    case = trial.case
    events: list[dict[str, Any]] = []
    missing: list[str] = []
    usage = Usage()

    @wraps(method)
    def metered(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        nonlocal usage
        usage = current_meter().usage  # A failure has no answer to carry its cost.
        return method(question, graph, model)

    began = time.perf_counter()
    try:
        found = {seed: _find_seed(graph, seed) for seed in (case.seeds if settings.use_seeds else ())}
        missing = [seed for seed, nodes in found.items() if not nodes]
        seeds = tuple(dict.fromkeys(node for nodes in found.values() for node in nodes))
        question = Question(case.question, seeds, settings.depth, settings.width, settings.strict)
        for event in run(metered, question, graph, model):
            if isinstance(event, Answer):
                answer = _as_stored(event.to_json())
            elif isinstance(event, Wrote) and events and events[-1]["event"] == Wrote.event:
                events[-1]["text"] += event.text
            else:
                events.append(_as_stored(event_json(event)))
        if not isinstance(answer["values"], list) or not all(isinstance(v, str) for v in answer["values"]):
            raise TypeError("the values of an Answer must be a list of strings")
        result = _result(
            trial, answer, score(case, answer["values"], answer["grounded"], answer["rows"]), None
        )
    except Cancelled:
        raise
    except Exception as failure:
        spent = replace(usage, seconds=round(time.perf_counter() - began, 3))
        error = str(failure) if isinstance(failure, FactwalkError) else ""
        result = _failed(trial, error or f"{type(failure).__name__}: {failure}", spent)
    return result | {"missing_seeds": missing, "peak_memory_mb": _peak_memory_mb(), "events": events}


def lost(trial: Trial, error: str) -> Result:
    """The result of a trial whose process died."""
    return _failed(trial, error, Usage()) | {"missing_seeds": [], "peak_memory_mb": None, "events": []}


def _failed(trial: Trial, error: str, usage: Usage) -> Result:
    scores = None if trial.case.answers is None else dict(FAILED_SCORES)
    return _result(trial, Answer(trial.case.question, "", usage=usage).to_json(), scores, error)


def _result(trial: Trial, answer: dict[str, Any], scores: object, error: str | None) -> Result:
    case = trial.case
    reads = case.support and trial.method in READING_METHODS
    return {
        "id": case.id,
        "method": trial.method,
        "model": trial.model,
        "repeat": trial.repeat,
        "kind": case.kind,
        **answer,
        "gold": None if case.answers is None else list(case.answers),
        "scores": scores,
        "support_recall": support_recall(case, (p["title"] for p in answer.get("read", ())))
        if reads
        else None,
        "error": error,
    }


def _find_seed(graph: Graph, seed: str) -> list[Node]:
    by_iri = graph.nodes([_WIKIDATA_ENTITIES + seed]) if WIKIDATA_ITEM.fullmatch(seed) else []
    return by_iri or graph.lookup(seed)


def _as_stored(value: dict[str, Any]) -> dict[str, Any]:
    """Fails here, for this question alone, if a plugin's event is not JSON."""
    return dict(json.loads(json.dumps(value)))


def _peak_memory_mb() -> int | None:
    if sys.platform == "win32":
        return None
    import resource

    unit = 1 if sys.platform == "darwin" else 1024
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6)
