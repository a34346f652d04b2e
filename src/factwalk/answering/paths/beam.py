"""The paths that the graph offers, a step at a time, ordered by signals that cost no call of the model."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property

from factwalk.answering.intent import Ask
from factwalk.answering.paths import figures
from factwalk.answering.paths.joins import by_type, exclusions, joins, with_members
from factwalk.answering.paths.path import Path
from factwalk.answering.paths.scene import Scene
from factwalk.answering.paths.signals import cheap_signals
from factwalk.answering.paths.starts import (
    listed_starts,
    named_starts,
    seed_starts,
    type_starts,
)
from factwalk.answering.paths.steps import onto_qualifiers, steps, widened
from factwalk.answering.weights import Signals, total
from factwalk.graphs.plans import Top
from factwalk.graphs.terms import Node

# How often a set may be narrowed before the next step.
_NARROWINGS = 3
_FEW_WAYS = 6


class Beam:
    """`rank` orders the paths that are gone on from. It may know more than `prior` does."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        seeds = seed_starts(scene)
        taken = {position for seed in seeds for position in seed.positions}
        named = [*seeds, *(start for start in named_starts(scene) if taken.isdisjoint(start.positions))]
        self.starts = [*named, *listed_starts(named, scene)]
        self.rank: Callable[[Path], float] = self.prior
        self._signals: dict[tuple[Path, int], Signals] = {}
        self._seen: set[tuple[object, ...]] = set()
        self._frontier: list[Path] = []
        self._size = 2 * scene.question.width

    @cached_property
    def roots(self) -> list[Path]:
        return [*self.starts, *type_starts(self.scene)]

    def named_nodes(self) -> list[Path]:
        """The best start at nodes for each of the question's names, in the question's order."""
        kept: list[Path] = []
        firm = {i for mention in self.scene.names for i in mention.span}
        for start in self.starts:
            is_named = (
                isinstance(start.origin[0], Node)
                and not start.is_list
                and (start.positions & firm or not firm)
            )
            if is_named and all(start.positions.isdisjoint(other.positions) for other in kept):
                kept.append(start)
        return sorted(kept, key=lambda start: min(start.positions, default=-1))

    def signals(self, path: Path) -> Signals:
        if (key := (path, len(self.scene.limits))) not in self._signals:
            self._signals[key] = cheap_signals(path, self.scene)
        return self._signals[key]

    def prior(self, path: Path) -> float:
        return total("prior", self.signals(path))

    def is_empty(self, path: Path) -> bool:
        """A step that the graph offered leads somewhere, so the graph is not asked."""
        return bool(path.narrowings) and not self.scene.survey.result(path.plan).terms

    def begin(self) -> list[Path]:
        """The answers that take no step."""
        return self._round(self.roots, len(self.roots))

    def advance(self) -> list[Path]:
        """The answers that are one step further on."""
        sources = [path for path in self._frontier if path.hops < self.scene.question.depth]
        self._frontier = []
        first = not any(path.hops for path in sources)
        # Where there are few ways on, a poorly named one may still lead to a well named one.
        count = 2 * self._size if len(sources) <= _FEW_WAYS * self._size else self._size
        return self.beyond(sources if first else self._varied(sources, count))

    def beyond(self, sources: Iterable[Path]) -> list[Path]:
        going = (path for path in sources if not self.is_empty(path))
        moved = self._new(further for path in going for further in steps(path, self.scene))
        best = self._varied(moved, self._size)
        rest = [path for path in moved if path not in best]
        return self._round([wide for path in best for wide in widened(path, self.scene)], self._size, rest)

    def shortlist(self, pool: Sequence[Path], count: int) -> list[Path]:
        """The best of the pool, and of what can be computed from its best."""
        sets = self.best((path for path in pool if not path.figure), self._size)
        return self.best([*pool, *self.operated([*sets, *self.roots])], count)

    def operated(self, sources: Iterable[Path]) -> list[Path]:
        """What can be computed from these sets. There are too many such paths to make them for every set."""
        scene, sets = self.scene, [path for path in sources if not self.is_empty(path)]
        changed = self._new(other for path in sets for other in self._operations(path))
        changed = [
            with_members(path, scene) for path in self.best(changed, 3 * self._size) if self._is_worth(path)
        ]
        figured = (answer for path in (*sets, *changed) for answer in figures.figures(path, scene))
        return [*(path for path in changed if not path.echoes), *self._new(figured)]

    def _operations(self, path: Path) -> Iterator[Path]:
        """A ranking is of those that meet every condition, so it comes last."""
        scene, has_names = self.scene, bool(path.origin or path.used or not self.scene.names)
        if path.ask is Ask.LOOK_UP:
            yield from exclusions(path, self.starts, scene)
            yield from figures.compared(path, self.starts, scene)
            yield from figures.lacking(path, scene) if has_names else ()
        if has_names:
            yield from figures.ranked(path, scene)

    def _round(self, paths: list[Path], size: int, rest: Sequence[Path] = ()) -> list[Path]:
        """Only the best are narrowed, since that asks the graph about each."""
        found, layer = list(paths), paths
        for _ in range(_NARROWINGS):
            layer = self._new(narrow for path in self._varied(layer, size) for narrow in self._narrowed(path))
            layer = [
                with_members(one, self.scene) for one in self.best(layer, 2 * size) if self._is_worth(one)
            ]
            found += layer
            layer = [path for path in layer if not self.is_empty(path)]
        self._frontier += [*found, *rest]
        # A path that ends at a name of the question can only be a test.
        tests = (
            figures.test(path) for path in found if path.echoes and path.lines and self.scene.may(Ask.WHETHER)
        )
        return [*(path for path in (*found, *rest) if not path.echoes), *tests]

    def _narrowed(self, path: Path) -> Iterator[Path]:
        scene = self.scene
        if (path.origin or path.used or not scene.names) and not path.from_code:
            yield from joins(path, self.starts, scene)
            yield from by_type(path, scene.likely_types, scene)
            yield from onto_qualifiers(path, scene)
            yield from figures.bounded(path, scene)

    def _is_worth(self, path: Path) -> bool:
        """An empty set is an answer only where every name in it is surely one."""
        scene = self.scene
        result = scene.survey.result(path.plan)
        if result.terms:
            before = (
                scene.survey.result(path.parent.plan) if path.parent and path.ask is not Ask.LOOK_UP else None
            )
            if isinstance(path.plan, Top) and path.plan.n == 1 and not result.complete:
                return False  # So many tie that it tells nothing.
            # A ranking in which all tie, or a negation that leaves all, is not what anyone asks for.
            return path.echoes or not (before and result.complete and set(result.terms) == set(before.terms))
        sure = {i for name in scene.names for i in name.span} | {i for b in scene.limits for i in b.span}
        loose = {i for i in path.positions if i < len(scene.sentence.tokens)} - sure
        return path.echoes or not (loose or path.ask is not Ask.LOOK_UP)

    def best(self, paths: Iterable[Path], count: int) -> list[Path]:
        return sorted(paths, key=self.rank, reverse=True)[:count]

    def _varied(self, paths: Iterable[Path], count: int) -> list[Path]:
        """The best paths, and the best from each start, which may yet take in the question's other names."""
        ranked = self.best(paths, sys.maxsize)
        firsts = {path.origin: path for path in reversed(ranked)}
        return list(dict.fromkeys([*ranked[:count], *self.best(firsts.values(), count)]))

    def _new(self, paths: Iterable[Path]) -> list[Path]:
        """Conditions that are met in another order make the same path."""
        new = []
        for path in paths:
            key = (path.origin, frozenset(path.sample().splitlines()), frozenset(path.used))
            if key not in self._seen and (path.program, path.answer, path.used) not in self._seen:
                self._seen |= {key, (path.program, path.answer, path.used)}
                new.append(path)
        return new
