"""What speaks for a path, as named figures."""

import math
from collections.abc import Mapping

import numpy as np

from factwalk.answering.intent import Ask
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.scene import Scene
from factwalk.graphs.terms import Kind, Literal

# The model is never quite sure that a question is not of some kind.
_LEAST_BELIEF = 0.05
_SAME_WORD, _OWN_WORD = 0.25, 0.5
_NO_OPINION = 0.3


def cheap_signals(path: Path, scene: Scene) -> dict[str, float]:
    """Those that cost no call of the model."""
    likeness, used = scene.likeness, dict(path.used)
    words, needs = likeness.of(path.topics + path.kinds)
    free = np.array([position not in used for position in likeness.positions], bool)
    if path.origin and (own := path.stops[0].kind):
        # In "the ferry Skua", the first word asks for nothing.
        names_it = likeness.of([own])[0][0] >= _OWN_WORD
        free &= ~(names_it & np.array([position + 1 in used for position in likeness.positions], bool))
    relations = len(path.topics)
    cues = np.hstack([words[:relations, free], needs[:relations]])
    # A cue supports the one relation that is most like it, so that going there and back earns nothing twice.
    support = np.zeros(relations)
    if relations:
        np.maximum.at(support, cues.argmax(axis=0), cues.max(axis=0))
    named = [np.mean([used.get(i, 0.0) for i in mention.span]) for mention in scene.names]
    bounds = scene.limits
    figures = [used.get(bound.span[0], 0.0) for bound in bounds]
    in_names = {i for name in scene.names for i in name.span} | {i for bound in bounds for i in bound.span}
    met = words.max(axis=0, initial=0)
    # What looks like a name, and is neither used as one nor the name of a relation.
    tokens = scene.sentence.tokens
    strange = [
        tokens[i].named and i not in used and score < _SAME_WORD
        for i, score in zip(likeness.positions, met, strict=True)
    ]
    last = [kind] if (kind := path.stops[-1].kind) else path.topics[-1:]
    return {
        "words": float(words[:, free].max(axis=0, initial=0).sum()),
        "needs": float(needs.max(axis=0, initial=0).sum()),
        "last_need": float(needs[relations - 1, -1]) if relations and likeness.needs else 0.0,
        # What a question asks for tends to come first in it.
        "first_word": float(likeness.of(last)[0][:, free][:, :1].max(initial=0)),
        "support": float(support.sum()),
        "names_unused": float(len(named) + len(figures) - sum(named) - sum(figures)),
        "strangers": float(min(sum(strange), 2)),
        "values_used": sum(used.get(position, 0.0) for position in likeness.positions) ** 0.5,
        "operation": likeness.best(path.operation) if path.operation else 0.0,
        "unsupported": float((support == 0).sum()),
        "parts": path.answers - 1,
        "hops": path.hops,
        "returns": path.returns,
        "narrowings": path.narrowings,
        "beyond_needs": max(relations - len(likeness.needs), 0) if likeness.needs else 0,
        "short_of_needs": max(len(likeness.needs) - relations, 0),
        "unnamed_start": float(not path.origin),
        "ask": math.log(_belief(path, scene) + _LEAST_BELIEF),
        "plain": float(path.ask is Ask.LOOK_UP),
        "closed": _closed(path, scene),
        "guessed": sum(1 - quality for i, quality in path.used if i not in in_names),
        **_pick_signals(path, scene.picks),
    }


def _pick_signals(path: Path, picks: Mapping[str, float]) -> dict[str, float]:
    """Where no relation was shown to the model, as with described edges, it has no opinion."""
    if path.topics and picks.keys().isdisjoint(path.topics):
        return {"picked": _NO_OPINION, "last_picked": _NO_OPINION}
    return {
        "picked": sum(picks.get(topic, 0.0) for topic in set(path.topics)),
        "last_picked": picks.get(path.topics[-1], 0.0) if path.topics else 0.0,
    }


def _closed(path: Path, scene: Scene) -> float:
    if path.ask is not Ask.WHETHER or not scene.intent:
        return 0.0
    return math.tanh(scene.intent.closedness / 2)


def _belief(path: Path, scene: Scene) -> float:
    if path.ask is not Ask.LOOK_UP:
        return scene.belief(path.ask)
    # A stored figure also answers "how many".
    is_number = (
        isinstance(end := path.members[0], Literal) and end.kind is Kind.NUMBER and not path.members[1:]
    )
    others = (Ask.COUNT, Ask.SUM, Ask.CALCULATE) if is_number else ()
    return sum(map(scene.belief, (Ask.LOOK_UP, Ask.DESCRIBE, Ask.CONNECT, Ask.CHAT, *others)))
