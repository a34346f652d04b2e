"""One question or conversation put to one method and model, as lines of results.jsonl."""

import json
import math
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import wraps
from typing import Any, NamedTuple

from factwalk.answering.conversation import Conversation
from factwalk.answering.question import Method, Question
from factwalk.errors import Cancelled, described
from factwalk.evaluation.folder import Result
from factwalk.evaluation.manifest import RunSettings
from factwalk.evaluation.methods import READING_METHODS
from factwalk.evaluation.metrics import FAILED_SCORES, alternatives_right, score, support_recall
from factwalk.evaluation.questions import WIKIDATA_ITEM, Case, Entry
from factwalk.evaluation.variants import Variant
from factwalk.events import Answer, Event, Prompted, Wrote, event_json
from factwalk.graphs.base import Graph
from factwalk.graphs.terms import Node
from factwalk.metering import Usage, current_meter
from factwalk.models.base import Model

_WIKIDATA_ENTITIES = "http://www.wikidata.org/entity/"


# The question's id, who answered, and the repeat.
ResultKey = tuple[str, Variant, int]


@dataclass(frozen=True)
class Trial:
    cases: Entry
    variant: Variant
    repeat: int

    @property
    def graph(self) -> str:
        return self.cases[0].graph

    @property
    def keys(self) -> list[ResultKey]:
        return [(case.id, self.variant, self.repeat) for case in self.cases]


class Outcome(NamedTuple):
    result: Result
    calls: list[Prompted]


def result_key(result: Result) -> ResultKey:
    return result["id"], Variant.of(result), result["repeat"]


def attempt(trial: Trial, method: Method, graph: Graph, model: Model, settings: RunSettings) -> list[Outcome]:
    """Each turn's outcome. A later turn builds on what the method answered, whether or not that was right."""
    outcomes = []
    history: tuple[Answer, ...] = ()
    for case in trial.cases:
        conversation = Conversation(method, graph, model, history, prompts=True)
        outcomes.append(_turn(trial, case, conversation, settings))
        history = conversation.history if trial.variant.history else ()
    return outcomes


def _turn(trial: Trial, case: Case, conversation: Conversation, settings: RunSettings) -> Outcome:
    """Whatever goes wrong in the method is recorded in the result, with scores of zero."""
    events: list[dict[str, Any]] = []
    calls: list[Prompted] = []
    missing: list[str] = []
    usage, method = Usage(), conversation.method

    @wraps(method)
    def metered(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        nonlocal usage
        usage = current_meter().usage  # A failure has no answer to carry its cost.
        return method(question, graph, model)

    conversation.method = metered
    began = time.perf_counter()
    try:
        found = {seed: _find_seed(conversation.graph, seed) for seed in case.seeds if settings.use_seeds}
        missing = [seed for seed, nodes in found.items() if not nodes]
        seeds = tuple(dict.fromkeys(node for nodes in found.values() for node in nodes))
        depth, width = trial.variant.depth or Question.depth, trial.variant.width or Question.width
        for event in conversation.ask(Question(case.question, seeds, depth, width, settings.strict)):
            if isinstance(event, Answer):
                answer = _checked(_as_stored(event.to_json()))
            elif isinstance(event, Prompted):
                calls.append(event)
            elif isinstance(event, Wrote) and events and events[-1]["event"] == Wrote.event:
                events[-1]["text"] += event.text
            else:
                events.append(_as_stored(event_json(event)))
        scores = score(case, answer["values"], answer["grounded"], answer["rows"])
        result = _result(trial, case, answer, scores, None)
    except Cancelled:
        raise
    except Exception as failure:
        spent = replace(usage, seconds=round(time.perf_counter() - began, 3))
        result = _failed(trial, case, described(failure), spent)
    seen = {"missing_seeds": missing, "peak_memory_mb": _peak_memory_mb(), "events": events}
    return Outcome(result | seen, calls)


def lost(trial: Trial, error: str) -> list[Outcome]:
    """The outcomes of a trial whose process died."""
    seen: Result = {"missing_seeds": [], "peak_memory_mb": None, "events": []}
    return [Outcome(_failed(trial, case, error, Usage()) | seen, []) for case in trial.cases]


def _checked(answer: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(answer["values"], list) or not all(isinstance(v, str) for v in answer["values"]):
        raise TypeError("the values of an Answer must be a list of strings")
    if answer["confidence"] is not None and not math.isfinite(answer["confidence"]):
        raise TypeError("the confidence of an Answer must be a number from 0 to 1")
    return answer


def _failed(trial: Trial, case: Case, error: str, usage: Usage) -> Result:
    scores = None if case.answers is None else dict(FAILED_SCORES)
    return _result(trial, case, Answer(case.question, "", usage=usage).to_json(), scores, error)


def _result(trial: Trial, case: Case, answer: dict[str, Any], scores: object, error: str | None) -> Result:
    reads = case.support and trial.variant.method in READING_METHODS
    return {
        "id": case.id,
        **trial.variant._asdict(),
        "repeat": trial.repeat,
        "kind": case.kind,
        "conversation": case.conversation or None,
        "turn": case.turn or None,
        **answer,
        "gold": None if case.answers is None else list(case.answers),
        "scores": scores,
        "alternatives_right": alternatives_right(case, answer),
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
