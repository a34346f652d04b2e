"""Plans, offers and statistics for any graph, on top of its primitives."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, assert_never

from factwalk.errors import InputError
from factwalk.graphs import plans
from factwalk.graphs.batches import batches
from factwalk.graphs.columns import NODES_AT_ONCE
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Measure, Plan, SetPlan
from factwalk.graphs.primitives import Offer, Primitives, Result, Stats
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.metering import current_meter

_COMPARE: dict[Comparison, Callable[[float, float], bool]] = {
    Comparison.EQUAL: operator.eq,
    Comparison.LESS: operator.lt,
    Comparison.AT_MOST: operator.le,
    Comparison.GREATER: operator.gt,
    Comparison.AT_LEAST: operator.ge,
}

# A fact as it was crossed: (near end, fact, far end).
Hop = tuple[Term, Fact, Term]


def evaluate(graph: Primitives, plan: Plan, limit: int = 10_000) -> Result:
    return Evaluation(graph).result(plan, limit)


def followed_facts(graph: Primitives, step: Follow) -> list[Fact]:
    return sorted({fact for _, fact, _ in Evaluation(graph).followed(step)}, key=_fact_order)


def offers(graph: Primitives, plan: SetPlan, samples: int = 3) -> list[Offer]:
    run = Evaluation(graph)
    members = run.members(plan)
    steps = set(graph.relations(members)) if members else set()
    found = []
    for relation, direction in sorted(steps, key=lambda step: (step[0].id, step[1])):
        hops = sorted(run.hops(members, relation, direction), key=lambda hop: _fact_order(hop[1]))
        by_end: dict[Term, Fact] = {}
        for _, fact, far in hops:
            by_end.setdefault(far, fact)
        if hops:
            examples = tuple(dict.fromkeys(by_end.values()))[:samples]
            found.append(Offer(relation, direction, len({fact for _, fact, _ in hops}), examples))
    return found


def stats(graph: Primitives) -> Stats:
    nodes = list(graph.all_nodes())
    relations, edges = Counter[str](), 0
    for some in batches(nodes, NODES_AT_ONCE):
        for relation in dict.fromkeys(r for r, way in graph.relations(some) if way is not Direction.IN):
            facts = set(graph.follow(some, relation, Direction.OUT))
            relations[str(relation)] += len(facts)
            edges += sum(isinstance(fact.object, Node) for fact in facts)
    properties = relations.total() - edges
    return Stats(len(nodes), edges, properties, dict(relations.most_common()), graph.types())


def followed_step(source: SetPlan) -> Follow:
    """The source of an `EdgeValue`, which has to be a `Follow`."""
    if not isinstance(source, Follow):
        raise InputError("A plan can measure by an edge's value only right after it follows that edge.")
    return source


class Evaluation:
    """One evaluation. A part of the plan that occurs twice is worked out once."""

    def __init__(self, graph: Primitives) -> None:
        self._graph = graph
        self._known: dict[SetPlan, list[Term]] = {}

    @staticmethod
    def order(term: Term) -> tuple[Any, ...]:
        return _term_order(term)

    def result(self, plan: Plan, limit: int) -> Result:
        match plan:
            case plans.Count():
                return Result((Literal.of_number(len(self.members(plan.source))),))
            case plans.Exists():
                return Result((plans.YES if self.members(plan.source) else plans.NO,))
            case plans.Total():
                total = _total((value for _, value in self.readings(plan.source, plan.measure)), plan.average)
                return Result(() if total is None else (Literal.of_number(total),))
        members = self.members(plan)
        return Result(tuple(members[:limit]), complete=len(members) <= limit)

    def members(self, plan: SetPlan) -> list[Term]:
        if plan not in self._known:
            terms = list(dict.fromkeys(self._members(plan)))
            ordered = isinstance(plan, plans.Start | plans.Top)
            self._known[plan] = terms if ordered else sorted(terms, key=self.order)
        return self._known[plan]

    def _members(self, plan: SetPlan) -> Iterable[Term]:
        match plan:
            case plans.Start():
                return self._held(plan.terms)
            case plans.OfType():
                return self._graph.members(plan.type)
            case plans.Follow():
                return (far for _, _, far in self.followed(plan))
            case plans.Reach():
                return self._reach(plan)
            case plans.Qualifier():
                return (value for _, value in self.readings(plan.source, plans.EdgeValue(plan.key)))
            case plans.Intersect():
                return set(self.members(plan.left)) & set(self.members(plan.right))
            case plans.Unite():
                return self.members(plan.left) + self.members(plan.right)
            case plans.Subtract():
                return set(self.members(plan.left)) - set(self.members(plan.right))
            case plans.Filter():
                readings = self.readings(plan.source, plan.measure)
                return (member for member, value in readings if _meets(value, plan.conditions))
            case plans.Top():
                return self._top(plan)
        assert_never(plan)

    def _held(self, terms: Sequence[Term]) -> Iterable[Term]:
        ids = [term.id for term in terms if isinstance(term, Node)]
        stored = {node.id: node for node in self._graph.nodes(ids)} if ids else {}
        for term in terms:
            if isinstance(term, Literal):
                if self._graph.relations([term]):
                    yield term
            elif term.id in stored:
                yield stored[term.id]

    def hops(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Hop]:
        current_meter().check()
        hops: list[Hop] = []
        nodes = [term for term in terms if isinstance(term, Node)]
        if nodes and direction is not Direction.IN:
            hops += [(f.subject, f, f.object) for f in self._graph.follow(nodes, relation, Direction.OUT)]
        if terms and direction is not Direction.OUT:
            hops += [(f.object, f, f.subject) for f in self._graph.follow(terms, relation, Direction.IN)]
        return list(dict.fromkeys(hops))

    def followed(self, step: Follow) -> list[Hop]:
        hops = self.hops(self.members(step.source), step.relation, step.direction)
        if step.target is not None:
            target = set(self.members(step.target))
            hops = [hop for hop in hops if hop[2] in target]
        return meeting(hops, step)

    def _reach(self, plan: plans.Reach) -> set[Term]:
        reached: set[Term] = set()
        frontier = self.members(plan.source)
        while frontier:
            frontier = list(
                {far for _, _, far in self.hops(frontier, plan.relation, plan.direction)} - reached
            )
            reached.update(frontier)
        return reached

    def readings(self, source: SetPlan, measure: Measure) -> list[tuple[Term, Term]]:
        """Every reading of every member, as (member, value)."""
        match measure:
            case plans.Itself():
                return [(member, member) for member in self.members(source)]
            case plans.Property():
                return self._neighbours(Follow(source, measure.relation))
            case plans.Degree():
                degrees = Counter(m for m, _ in self._neighbours(plans.step_of(source, measure)))
                return [(member, Literal.of_number(degrees[member])) for member in self.members(source)]
            case plans.Subtotal():
                return self._subtotals(source, measure)
            case plans.EdgeValue():
                hops = self.followed(followed_step(source))
                return [
                    (far, value) for _, fact, far in hops for value in qualifier_values(fact, measure.key)
                ]
        assert_never(measure)

    def _neighbours(self, step: Follow) -> list[tuple[Term, Term]]:
        return list(dict.fromkeys((near, far) for near, _, far in self.followed(step)))

    def _subtotals(self, source: SetPlan, measure: plans.Subtotal) -> list[tuple[Term, Term]]:
        step = plans.step_of(source, measure)
        own = defaultdict[Term, list[Term]](list)
        for neighbour, value in self.readings(step, measure.of):
            own[neighbour].append(value)
        grouped = defaultdict[Term, list[Term]](list)
        for member, neighbour in self._neighbours(step):
            grouped[member] += own[neighbour]
        return [
            (member, Literal.of_number(round(total, plans.SUBTOTAL_DECIMALS)))
            for member, values in grouped.items()
            if (total := _total(values, measure.average)) is not None
        ]

    def _top(self, plan: plans.Top) -> list[Term]:
        scores: dict[Term, float] = {}
        for member, value in self.readings(plan.source, plan.measure):
            if (magnitude := _magnitude(value)) is not None:
                scores[member] = max(scores.get(member, -math.inf), magnitude if plan.largest else -magnitude)
        ranked = sorted(scores, key=lambda member: (-scores[member], self.order(member)))
        best = ranked[: max(plan.n, 0)]
        return [member for member in ranked if best and scores[member] >= scores[best[-1]]]


def meeting(hops: list[Hop], step: Follow) -> list[Hop]:
    """The hops whose qualifiers meet the step's conditions."""
    for key, conditions in step.conditions_by_key.items():
        hops = [hop for hop in hops if any(_meets(v, conditions) for v in qualifier_values(hop[1], key))]
    return hops


def qualifier_values(fact: Fact, key: str) -> list[Term]:
    return list(dict.fromkeys(value for name, value in fact.qualifiers if name == key))


def _total(values: Iterable[Term], average: bool) -> float | None:
    numbers = [
        value.magnitude
        for value in values
        if isinstance(value, Literal) and value.kind is Kind.NUMBER and value.magnitude is not None
    ]
    return math.fsum(numbers) / (len(numbers) if average else 1) if numbers else None


def _magnitude(term: Term) -> float | None:
    return term.magnitude if isinstance(term, Literal) else None


def _meets(term: Term, conditions: Iterable[Condition]) -> bool:
    return all(_holds(term, condition) for condition in conditions)


def _holds(term: Term, condition: Condition) -> bool:
    bound, magnitude = condition.bound, _magnitude(term)
    if bound is None:
        return condition.comparison is Comparison.EQUAL and term == condition.value
    return magnitude is not None and _COMPARE[condition.comparison](magnitude, bound)


def _term_order(term: Term) -> tuple[str, str, str]:
    return (str(term), "", term.id) if isinstance(term, Node) else (term.text, term.kind, "")


def _fact_order(fact: Fact) -> tuple[object, ...]:
    qualifiers = [(key, _term_order(value)) for key, value in fact.qualifiers]
    return _term_order(fact.subject), _term_order(fact.object), qualifiers
