"""Seeded random graphs and plans. They are small and dense, so that ties, loops and parallel edges abound."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from random import Random

from factwalk.graphs import plans
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Measure, Plan, SetPlan
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term

# Ids are IRIs, so that RDF back ends can hold them unchanged.
NAMESPACE = "http://example.org/"


def relation(name: str) -> Relation:
    return Relation(NAMESPACE + name, name)


EDGES = (relation("knows"), relation("likes"))
SIZE, DETAIL = relation("size"), relation("detail")
RELATIONS = (*EDGES, SIZE, DETAIL)

_TYPES = ("Red", "Green", "Blue")
_KEYS = ("since", "weight")
_NUMBERS = tuple(Literal(text, Kind.NUMBER) for text in ("-2", "0", "2.5", "3", "10", "1999"))
_YEAR = Literal("1999", Kind.DATE)
_VALUES = (
    *_NUMBERS,
    _YEAR,
    *(Literal(text, Kind.DATE) for text in ("1999-05-01", "2004-02-29T12:00:00Z")),
    *(Literal(text) for text in ("10", "calm", 'it\'s "{odd}" \\')),
    Literal("true", Kind.BOOLEAN),
)


@dataclass(frozen=True)
class Sample:
    """A graph as plain data."""

    facts: tuple[Fact, ...]
    nodes: tuple[Node, ...]


def random_graph(random: Random, *, qualifiers: bool = True, years: bool = True) -> Sample:
    """Without `years`, every date has a month and a day."""
    values = [v if years or v != _YEAR else Literal("1999-01-01", Kind.DATE) for v in _VALUES]
    nodes = [
        Node(f"{NAMESPACE}n{n}", f"Thing {n % 9}", tuple(random.sample(_TYPES, random.randint(0, 2))))
        for n in range(random.randint(4, 14))
    ]
    facts = []
    for _ in range(7 * len(nodes)):
        kind = random.choice(RELATIONS)
        ends: list[Term] = (
            [*nodes] if kind in EDGES else [*_NUMBERS] if kind == SIZE else [*values, *nodes[:2]]
        )
        count = random.choice((0, 1, 2, 3)) if qualifiers and kind in EDGES else 0
        pairs = {(random.choice(_KEYS), random.choice(values)) for _ in range(count)}
        ordered = tuple(sorted(pairs, key=lambda pair: (pair[0], pair[1].text, pair[1].kind)))
        # The last node has no facts.
        end = random.choice([end for end in ends if end != nodes[-1]])
        facts.append(Fact(random.choice(nodes[:-1]), kind, end, ordered))
    return Sample(tuple(dict.fromkeys(facts)), tuple(nodes))


class RandomPlans:
    """Plans of every kind over a sample, now and then with a term, type or relation that it lacks.

    Left to chance most deep plans would be empty, so `evaluate` is used to draw an empty set again.
    """

    def __init__(
        self, random: Random, sample: Sample, evaluate: Callable[[SetPlan], Collection[Term]]
    ) -> None:
        self._random, self._evaluate = random, evaluate
        self._terms: list[Term] = [*sample.nodes, *sample.nodes, *_VALUES, Node(NAMESPACE + "absent")]

    def plan(self, depth: int) -> Plan:
        match self._random.randrange(8):
            case 0:
                return plans.Count(self.set(depth))
            case 1:
                return plans.Exists(self.set(depth))
            case 2:
                return plans.Total(*self._measured(depth), average=self._random.random() < 0.5)
        return self.set(depth)

    def set(self, depth: int) -> SetPlan:
        plan = self._any_set(depth)
        return plan if self._evaluate(plan) or self._random.random() < 0.1 else self.set(depth)

    def _any_set(self, depth: int) -> SetPlan:
        random, below = self._random, depth - 1
        if depth <= 0:
            if random.random() < 0.3:
                return plans.OfType(random.choice((*_TYPES, *_TYPES, "Absent")))
            return plans.Start(tuple(random.choices(self._terms, k=random.choice((0, 1, 2, 5, 9, 20, 20)))))
        match random.randrange(9):
            case 0:
                return plans.Reach(self.set(below), self._relation(), random.choice(list(Direction)))
            case 1:
                return plans.Qualifier(self.follow(below), random.choice(_KEYS))
            case 2 | 3 | 4:
                combine = random.choice((plans.Intersect, plans.Unite, plans.Subtract))
                return combine(*random.sample([self.set(below), self.set(random.randint(0, below))], 2))
            case 5:
                conditions = tuple(self._condition() for _ in range(random.choice((0, 1, 1, 1, 2))))
                return plans.Filter(*self._measured(below), conditions)
            case 6:
                return plans.Top(
                    *self._measured(below), random.random() < 0.5, random.choice((1, 1, 2, 3, 50))
                )
        return self.follow(depth)

    def follow(self, depth: int) -> Follow:
        random = self._random
        target = self.set(random.randint(0, max(depth - 1, 0))) if random.random() < 0.35 else None
        where = tuple(
            (random.choice(_KEYS), self._condition()) for _ in range(random.choice((0, 0, 0, 0, 1, 2)))
        )
        return Follow(self.set(depth - 1), self._relation(), random.choice(list(Direction)), target, where)

    def _relation(self) -> Relation:
        return relation("absent") if self._random.random() < 0.03 else self._random.choice(EDGES + RELATIONS)

    def _condition(self) -> Condition:
        random = self._random
        if random.random() < 0.7:
            return Condition(random.choice(list(Comparison)), random.choice(_VALUES))
        return Condition(Comparison.EQUAL, random.choice(self._terms))

    def _measured(self, depth: int) -> tuple[SetPlan, Measure]:
        random = self._random
        way, among = random.choice(list(Direction)), self.set(0) if random.random() < 0.3 else None
        match random.randrange(5):
            case 0:
                return self.follow(depth), plans.EdgeValue(random.choice(_KEYS))
            case 1:
                return self.set(depth), plans.Degree(self._relation(), way, among)
            case 2:
                return self.set(depth), plans.Property(random.choice(RELATIONS))
            case 3:
                figure, average = plans.Property(random.choice((SIZE, DETAIL))), random.random() < 0.5
                return self.set(depth), plans.Subtotal(self._relation(), way, figure, average, among)
        return plans.Unite(self.set(depth), Follow(self.set(0), DETAIL)), plans.Itself()
