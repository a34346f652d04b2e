"""Has the model weigh the most promising paths, and goes on from those that weigh most."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from statistics import median

from factwalk.answering.endings import GROUNDED
from factwalk.answering.intent import Ask
from factwalk.answering.paths import prompts
from factwalk.answering.paths.beam import Beam
from factwalk.answering.paths.path import Line, Path
from factwalk.answering.paths.setting import Setting
from factwalk.answering.paths.verdict import UNUSED, Judge, Verdict, Weighed
from factwalk.answering.weights import weights
from factwalk.events import Chosen, Event, Offered
from factwalk.graphs.plans import Unite

_OFFERS_SHOWN = 20
_ROUNDS = 3
# A path whose estimate is this far below the best one's is not worth its reading.
_HOPELESS = 3.5
_CLOSE = 1.5


def first_depth(setting: Setting) -> int:
    """Weighing goes on from the best paths, so the beam need only go as far as the model expects."""
    return min(setting.question.depth, max(len(setting.likeness.needs), 2))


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
    yield Chosen(depth, tuple(options[: beam.setting.question.width]))


class Search:
    def __init__(self, beam: Beam) -> None:
        self._beam, self._setting = beam, beam.setting
        self._weighed: dict[Path, Weighed] = {}
        self._likelihoods: dict[object, float] = {}
        beam.rank = self._estimate

    def run(self, pool: list[Path]) -> Generator[Event, None, Verdict]:
        beam, question = self._beam, self._setting.question
        deepest, operations = max((path.hops for path in pool), default=0), list[Path]()
        for _ in range(_ROUNDS):
            pool = self._weigh_best(pool, question.width + (not self._weighed))
            leaders = self._leaders()
            further = beam.beyond(path for path in leaders if path.hops < question.depth)
            if (depth := max((path.hops for path in further), default=0)) > deepest:
                yield from _shown(beam, further, deepest := depth)
            pool += further
            sets = [*leaders, *(earlier for path in leaders for earlier in _earlier(path)), *beam.roots]
            operations = self._weigh_best(
                operations + beam.operated(dict.fromkeys(sets)), question.width - 1 or 1
            )
        if both := self._both():
            self._weigh([both])
        judge = Judge(beam)
        verdict = judge.of_weighed(self.ranking())
        # The order rests on an English embedder. Before giving up, try the single steps that it passed over.
        single = [path for path in pool if path.hops == 1 and path.origin and not path.narrowings]
        single = [path for path in single if beam.signals(path)["names_unused"] < UNUSED]
        if verdict.confidence >= GROUNDED or not single:
            return verdict
        self._weigh(beam.best(single, 2 * question.width))
        return judge.of_weighed(self.ranking())

    def _weigh_best(self, pool: list[Path], count: int) -> list[Path]:
        """Gives the rest of the pool."""
        least = self._estimate(self.ranking()[0].path) - _HOPELESS if self._weighed else float("-inf")
        hopeful = [path for path in self._beam.best(pool, len(pool)) if self._estimate(path) > least]
        # The same facts can be reached from either end.
        told, batch = {(path.sample(), frozenset(path.used)) for path in self._weighed}, list[Path]()
        for path in hopeful:
            if len(batch) < count and (key := (path.sample(), frozenset(path.used))) not in told:
                told.add(key)
                batch.append(path)
        if batch:
            self._weigh(batch)
        return [path for path in pool if path not in batch]

    def _leaders(self) -> list[Path]:
        """The sets of the two best paths."""
        best = [one.path for one in self.ranking()[:2]]
        return [path.parent if path.figure and path.parent else path for path in best]

    def ranking(self) -> list[Weighed]:
        return sorted(self._weighed.values(), key=lambda one: -one.score)

    def _estimate(self, path: Path) -> float:
        """A path that goes on from one that weighed well is likely to do so too."""
        known = (self._likelihoods.get(_way(earlier)) for earlier in (path, *_earlier(path)))
        likelihood = next((one for one in known if one is not None), None)
        usual = median(one.signals["likelihood"] for one in self._weighed.values()) if self._weighed else 0.0
        lift = 0.0 if likelihood is None else likelihood - usual
        return self._beam.prior(path) + weights()["score"]["likelihood"] * lift

    def _weigh(self, paths: Sequence[Path]) -> None:
        setting = self._setting
        rows = setting.model.weigh([prompts.question_after(path.sample()) for path in paths], setting.text)
        for path, row in zip(paths, rows, strict=True):
            likelihood, empty = sum(row), path.ask is not Ask.WHETHER and self._beam.is_empty(path)
            signals = {
                "likelihood": likelihood,
                "mean_token": likelihood / len(row),
                "empty": float(empty),
            }
            self._weighed[path] = Weighed(path, {**self._beam.signals(path), **signals})
            self._likelihoods[_way(path)] = max(likelihood, self._likelihoods.get(_way(path), likelihood))

    def _both(self) -> Path | None:
        """ "When and where" asks for two things at the end of one way."""
        leaders = self.ranking()[:2]
        if len(leaders) < 2 or leaders[0].score - leaders[1].score > _CLOSE:
            return None
        first, second = (one.path for one in leaders)
        if first.figure or second.figure or not _are_siblings(first, second):
            return None
        there, (subject, words, value, remark) = first.at + 1, second.lines[-1]
        line = Line(
            there if subject == second.at else subject, words, there if value == second.at else value, remark
        )
        both = first.then(
            Unite(first.plan, second.plan), line, second.topics[-1], stops=(*first.stops, second.stops[-1])
        )
        return replace(both, answers=2, answer=f"{first.name(first.at)}; {second.name(second.at)}")


def _way(path: Path) -> object:
    """What a path has in common with a count of it, or with a ranking by its last relation."""
    return frozenset(path.origin) or path.stops[0].kind, frozenset(path.topics), frozenset(path.used)


def _earlier(path: Path) -> Iterator[Path]:
    while path.parent:
        yield (path := path.parent)


def _are_siblings(one: Path, other: Path) -> bool:
    same_way = one.lines[:-1] == other.lines[:-1] and one.used == other.used and one.origin == other.origin
    return (
        same_way and one.at == other.at > 0 and one.topics[-1:] != other.topics[-1:] and not other.narrowings
    )
