"""How far the best path can be trusted, and what else the question may mean."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from factwalk.answering.choices import chosen, shares
from factwalk.answering.fact_text import name_of
from factwalk.answering.intent import Ask
from factwalk.answering.paths import prompts
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.weights import Signals, chance, log_odds, total
from factwalk.graphs.plans import Follow

_READINGS = 3
_CLOSE = 0.2
_SAMPLE_TOKENS = 45
_FEWEST_READ, _MOST_READ = 4, 20
UNUSED = 0.7


@dataclass(frozen=True)
class Weighed:
    path: Path
    signals: Signals

    @property
    def score(self) -> float:
        return total("score", self.signals)


@dataclass(frozen=True)
class Verdict:
    """Paths that give different results, best first, and the chance that the first is what was asked."""

    paths: Sequence[Path]
    confidence: float
    signals: Signals


class Judge:
    """It reads each path once, however often it is asked."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._read: dict[Path, Signals] = {}
        self._idle: dict[Path, bool] = {}

    def of_weighed(self, ranking: Sequence[Weighed]) -> Verdict:
        """Paths that give one result do not compete."""
        ranking = [one for one in ranking if not self._is_idle(one.path)] or ranking
        groups: dict[object, list[Weighed]] = {}
        # One that passes over a name cannot be grounded, so it comes after any that does not.
        for one in sorted(ranking, key=lambda one: one.signals["names_unused"] > UNUSED):
            groups.setdefault(_outcome(one.path, self._scene), []).append(one)
        masses = {
            g[0].path: sum(math.exp(one.score - ranking[0].score) for one in g) for g in groups.values()
        }

        def verdict(best: Weighed) -> Verdict:
            if best.path not in self._read:
                self._read[best.path] = _signals(best, self._scene)
            signals = {**self._read[best.path], "share": masses[best.path] / sum(masses.values())}
            readings = list(dict.fromkeys([best.path, *masses]))[:_READINGS]
            return Verdict(readings, named_share(signals) * chance("trust", signals), signals)

        first, *others = (group[0] for group in groups.values())
        found = verdict(first)
        # A close runner-up is read too. The best often has a step too many.
        if others and masses[others[0].path] > _CLOSE * masses[first.path]:
            return max(found, verdict(others[0]), key=lambda one: one.confidence)
        return found

    def _is_idle(self, path: Path) -> bool:
        """A test that any fact of a relation passes. That a ticket has a price does not make it free."""
        if path.ask is not Ask.WHETHER or path.echoes or not isinstance(path.plan, Follow) or path.plan.where:
            return False
        if path not in self._idle:
            asked = prompts.affirms(self._scene.text, path.facts_text())
            self._idle[path] = chosen(self._scene.model, *asked) != prompts.YES
        return self._idle[path]


def _signals(best: Weighed, scene: Scene) -> Signals:
    return {
        **best.signals,
        "check": log_odds(check(best.path, scene)),
        "least_need": _least_need(best.path, scene),
    }


def named_share(signals: Signals) -> float:
    """A path that passes over a name or a figure of the question answers some other question."""
    return math.pow(0.5, 2 * signals["strangers"] + (signals["names_unused"] > UNUSED))


def of_reading(pool: Sequence[Path], beam: Beam) -> Verdict:
    """A model that gives no likelihoods reads the leading samples, and picks one."""
    scene = beam.scene
    count = min(max(scene.model.profile.reading_budget // _SAMPLE_TOKENS, _FEWEST_READ), _MOST_READ)
    paths = beam.shortlist(pool, count)
    number = chosen(scene.model, *prompts.pick(scene.text, [path.sample() for path in paths]))
    if number is None or number == prompts.NONE_FITS:
        return Verdict((), 0.0, {})
    best = paths.pop(int(number) - 1)
    signals = beam.signals(best)
    # A reading that the model picks and then doubts is still worth offering.
    sound = named_share(signals) == 1 and check(best, scene) > 0.5
    return Verdict([best, *paths][:_READINGS], 1.0 if sound else 0.5, signals)


def _outcome(path: Path, scene: Scene) -> object:
    if path.ask is Ask.CALCULATE:
        return path.ask
    return frozenset(scene.survey.result(path.program).terms)


def check(path: Path, scene: Scene) -> float:
    """The chance that the model, reading the sample, gives its answer and not a stop on the way, or none."""
    facts, answer = path.facts_text(), path.name(path.at)
    if path.ask is Ask.WHETHER:
        answer = "yes"
    elif path.figure:
        answer = name_of(next(iter(scene.survey.result(path.figure).terms), "0"), 12)
        facts += f"\n{'On average' if path.ask is Ask.AVERAGE else 'In all'}: {answer}."
    on_the_way = [path.name(at) for at, stop in enumerate(path.stops[: -path.answers]) if not stop.label]
    also = [path.name(path.at - 1)] * (path.answers - 1)
    options = list(dict.fromkeys([answer, *also, prompts.UNKNOWN, *on_the_way]))
    return sum(shares(scene.model, prompts.check(scene.text, facts), options)[: path.answers])


def _least_need(path: Path, scene: Scene) -> float:
    """How well the path meets the need that it meets least."""
    _, needs = scene.likeness.of(path.topics + path.kinds)
    return float(needs.max(axis=0, initial=0).min()) if scene.likeness.needs else 0.0
