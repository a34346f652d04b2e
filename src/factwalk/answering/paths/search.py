"""Has the model weigh the most promising paths, and goes on from those that weigh most."""

import math
from collections.abc import Generator, Sequence
from dataclasses import replace
from statistics import median

from factwalk.answering.endings import GROUNDED
from factwalk.answering.intent import Ask
from factwalk.answering.paths import prompts
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.implied import with_implied_value
from factwalk.answering.paths.path import Line, Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.verdict import UNUSED, Judge, Verdict, Weighed
from factwalk.answering.weights import weights
from factwalk.events import Chosen, Event, Offered
from factwalk.graphs.plans import Unite

_OFFERS_SHOWN = 20
_ROUNDS = 3
# A path whose estimate is this far below the best one's is not worth its reading.
_HOPELESS = 3.5
_CLOSE = 2.5
_TEMPER = 0.2


def first_depth(scene: Scene) -> int:
    """Weighing goes on from the best paths, so the beam need only go as far as the model expects."""
    return min(scene.question.depth, max(len(scene.likeness.needs), 2))


def explore(beam: Beam, depth: int) -> Generator[Event, None, list[Path]]:
    """The answers within `depth` steps that the beam comes to without the model."""
    found = beam.begin()
    for level in range(1, depth + 1):
        if further := beam.advance():
            yield from _shown(beam, further, level)
        found += further
    return found


def _shown(beam: Beam, paths: Sequence[Path], depth: int) -> Generator[Event, None, None]:
    options = list({path.option().text: path.option() for path in beam.best(paths, _OFFERS_SHOWN)}.values())
    yield Offered(depth, tuple(options))
    yield Chosen(depth, tuple(options[: beam.scene.question.width]))


class Search:
    def __init__(self, beam: Beam) -> None:
        self._beam, self._scene = beam, beam.scene
        self._weighed: dict[Path, Weighed] = {}
        self._likelihoods: dict[object, float] = {}
        beam.rank = self._estimate

    def run(self, pool: list[Path]) -> Generator[Event, None, Verdict]:
        beam, question = self._beam, self._scene.question
        deepest, operations = max((path.hops for path in pool), default=0), list[Path]()
        for _ in range(_ROUNDS):
            pool = self._weigh_best(pool, question.width if self._weighed else self._first_batch(pool))
            leaders = self._leaders()
            further = beam.beyond(path for path in leaders if path.hops < question.depth)
            if (depth := max((path.hops for path in further), default=0)) > deepest:
                yield from _shown(beam, further, deepest := depth)
            pool += further
            sets = [*leaders, *(earlier for path in leaders for earlier in path.earlier()), *beam.roots]
            operations = self._weigh_best(
                operations + beam.operated(dict.fromkeys(sets)), question.width - 1 or 1
            )
        for leader in self.ranking()[:1]:
            if narrow := with_implied_value(leader.path, self._scene):
                self._weighed[narrow] = Weighed(narrow, self._weighed.pop(leader.path).signals)
        if both := self._both():
            self._weigh([both])
        judge = Judge(self._scene)
        verdict = judge.of_weighed(self.ranking())
        if verdict.confidence >= GROUNDED:
            return verdict
        # Before giving up, try ways whose beginnings weighed badly, and single steps that were passed over.
        beam.rank = beam.prior
        for _ in range(first_depth(self._scene), question.depth):
            pool += beam.advance()
        pool = [path for path in (*pool, *operations) if beam.signals(path)["names_unused"] < UNUSED]
        single = [path for path in pool if path.hops == 1 and path.origin and not path.narrowings]
        self._weigh(self._untold(beam.best(pool, len(pool)), question.width + 1))
        self._weigh(self._untold(beam.best(single, len(single)), question.width - 1))
        return judge.of_weighed(self.ranking())

    def _first_batch(self, pool: Sequence[Path]) -> int:
        """The less the cheap signals tell the paths apart, the more of them the model reads."""
        priors, width = list(map(self._beam.prior, pool)), self._scene.question.width
        least = max(priors) - _HOPELESS
        return min(max(sum(prior > least for prior in priors), width + 1), 3 * width)

    def _weigh_best(self, pool: list[Path], count: int) -> list[Path]:
        """Gives the rest of the pool."""
        least = self._estimate(self.ranking()[0].path) - _HOPELESS if self._weighed else float("-inf")
        hopeful = [path for path in self._beam.best(pool, len(pool)) if self._estimate(path) > least]
        self._weigh(batch := self._untold(hopeful, count))
        return [path for path in pool if path not in batch]

    def _untold(self, paths: Sequence[Path], count: int) -> list[Path]:
        """The first of the paths that say something new. The same facts can be reached from either end."""
        told, batch = {(path.sample(), frozenset(path.used)) for path in self._weighed}, list[Path]()
        for path in paths:
            if len(batch) < count and (key := (path.sample(), frozenset(path.used))) not in told:
                told.add(key)
                batch.append(path)
        return batch

    def _leaders(self) -> list[Path]:
        """The sets of the two best paths."""
        best = [one.path for one in self.ranking()[:2]]
        return [path.parent if path.figure and path.parent else path for path in best]

    def ranking(self) -> list[Weighed]:
        return sorted(self._weighed.values(), key=lambda one: -one.score)

    def _estimate(self, path: Path) -> float:
        """A path that goes on from one that weighed well is likely to do so too."""
        known = (self._likelihoods.get(_way(earlier)) for earlier in (path, *path.earlier()))
        likelihood = next((one for one in known if one is not None), None)
        usual = median(one.signals["likelihood"] for one in self._weighed.values()) if self._weighed else 0.0
        lift = 0.0 if likelihood is None else likelihood - usual
        return self._beam.prior(path) + weights()["score"]["likelihood"] * lift

    def _weigh(self, paths: Sequence[Path]) -> None:
        scene, asked = self._scene, [prompts.question_after(path.sample()) for path in paths]
        rows = scene.model.weigh(asked, scene.text) if paths else []
        for path, row in zip(paths, rows, strict=True):
            likelihood, empty = _tempered(row), path.ask is not Ask.WHETHER and self._beam.is_empty(path)
            signals = {"likelihood": likelihood, "empty": float(empty)}
            self._weighed[path] = Weighed(path, {**self._beam.signals(path), **signals})
            self._likelihoods[_way(path)] = max(likelihood, self._likelihoods.get(_way(path), likelihood))

    def _both(self) -> Path | None:
        """ "When and where" asks for two things at the end of one way."""
        leaders = self.ranking()[:2]
        if len(leaders) < 2 or leaders[0].score - leaders[1].score > _CLOSE:
            return None
        first, second = (one.path for one in leaders)
        if first.figure or second.figure or not _are_siblings(first, second) or self._scene.asks_for_one():
            return None
        there, (subject, words, value, remark) = first.at + 1, second.lines[-1]
        line = Line(
            there if subject == second.at else subject, words, there if value == second.at else value, remark
        )
        both = first.then(
            Unite(first.plan, second.plan), line, second.topics[-1], stops=(*first.stops, second.stops[-1])
        )
        return replace(both, answers=2, answer=f"{first.name(first.at)}; {second.name(second.at)}")


def _tempered(row: Sequence[float]) -> float:
    """Near the log-likelihood, but no one word can cost much. A sample may hint at it just by chance."""
    return sum(math.expm1(_TEMPER * token) / _TEMPER for token in row)


def _way(path: Path) -> object:
    """What a path has in common with a count of it, or with a ranking by its last relation."""
    return frozenset(path.origin) or path.stops[0].kind, frozenset(path.topics), frozenset(path.used)


def _are_siblings(one: Path, other: Path) -> bool:
    same_way = one.lines[:-1] == other.lines[:-1] and one.used == other.used and one.origin == other.origin
    return (
        same_way and one.at == other.at > 0 and one.topics[-1:] != other.topics[-1:] and not other.narrowings
    )
