"""Works a plan out here, from the triples of one step at a time."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeVar

from factwalk.graphs import plans
from factwalk.graphs.batches import batches
from factwalk.graphs.evaluator import Evaluation, Hop, followed_step, meeting, qualifier_values
from factwalk.graphs.plans import Direction, Follow, Measure, SetPlan
from factwalk.graphs.sparql.facts import Triple
from factwalk.graphs.sparql.neighbours import Neighbours, term_order
from factwalk.graphs.sparql.patterns import ways
from factwalk.graphs.terms import Fact, Node, Relation, Term
from factwalk.metering import current_meter

T = TypeVar("T")

# A set up to this size is tested member by member against one that is not known yet.
_FEW = 500
_FIRST = 99
# What follows from a cut set is incomplete anyway, so this many of its members will do.
_OF_A_CUT_SET = 1000


class Steps(Evaluation):
    """Lasts for one question. Its nodes have no names. `cut` is set once a bound has left something out."""

    order = staticmethod(term_order)

    def __init__(self, neighbours: Neighbours) -> None:
        self.neighbours, self.cut = neighbours, False
        self._known = {}
        self._cut_sets: set[SetPlan] = set()
        self._triples: dict[Fact, Triple] = {}

    def tried(self, work: Callable[[], T]) -> tuple[T, bool]:
        """A result, and whether it is cut, which the work around it does not come to know."""
        outer, self.cut = self.cut, False
        try:
            return work(), self.cut
        finally:
            self.cut = outer

    def members(self, plan: SetPlan) -> list[Term]:
        members, cut = self.tried(lambda: Evaluation.members(self, plan))
        if cut:
            self._cut_sets.add(plan)
        self.cut |= plan in self._cut_sets
        return members

    def _members(self, plan: SetPlan) -> Iterable[Term]:
        match plan:
            case plans.OfType():
                classes = [Node(kind.value) for kind in self.neighbours.catalog.classes(plan.type)]
                classifiers = map(Relation, self.neighbours.catalog.classifiers)
                return [far for by in classifiers for _, _, far in self.hops(classes, by, Direction.IN)]
            case plans.Intersect():
                first, second = sorted((plan.left, plan.right), key=lambda side: not self._at_hand(side))
                members, cut = self.tried(lambda: self.members(first))
                if cut and not self.tried(lambda: self.members(second))[1]:
                    return self._within(first, self.members(second))
                self.cut |= cut
                return self._within(second, members)
            case plans.Subtract():
                left = self.members(plan.left)
                return set(left) - self._within(plan.right, left)
        return super()._members(plan)

    def parts(self, plan: SetPlan) -> list[plans.Start]:
        """The members in order, a few at first and then as many as a query takes."""
        members = sorted(self._sources(Follow(plan, Relation(""))), key=term_order)
        runs = [members[:_FIRST], *batches(members[_FIRST:], self.neighbours.terms_at_once)]
        parts = [plans.Start(tuple(run)) for run in runs]
        if not isinstance(plan, plans.Start):  # the graph is known to hold them
            self._known |= {part: list(part.terms) for part in parts}
        return parts

    def _held(self, terms: Sequence[Term]) -> Iterable[Term]:
        return self.neighbours.held(terms)

    def _at_hand(self, plan: SetPlan) -> bool:
        """Whether all its members are known without a query of any size."""
        if plan in self._known or isinstance(plan, plans.Start):
            return plan not in self._cut_sets
        if not isinstance(plan, Follow) or not self._at_hand(plan.source):
            return False
        near = self._sources(plan)
        return not any(self.neighbours.lacking(near, (plan.relation.id, way)) for way in ways(plan.direction))

    def _within(self, plan: SetPlan, candidates: Sequence[Term]) -> set[Term]:
        """The candidates that are members. A hub's side of a join is read from the other side."""
        if not candidates:
            return set()
        if not self._at_hand(plan) and (len(candidates) <= _FEW or self.tried(lambda: self.members(plan))[1]):
            if isinstance(plan, plans.OfType):
                named = self.neighbours.named(candidates)
                return {term for term in named if isinstance(term, Node) and plan.type in term.types}
            if isinstance(plan, Follow) and not plan.where:
                hops, cut = self.tried(lambda: self._backwards(plan, candidates))
                if not cut:
                    ends = list(dict.fromkeys(far for _, _, far in hops))
                    return self._within(plan.target, ends) if plan.target else set(ends)
        return set(candidates).intersection(self.members(plan))

    def _backwards(self, step: Follow, ends: Sequence[Term]) -> list[Hop]:
        hops = self.hops(ends, step.relation, step.direction.reverse)
        sources = self._within(step.source, list(dict.fromkeys(near for _, _, near in hops)))
        return [(near, fact, far) for far, fact, near in hops if near in sources]

    def _sources(self, step: Follow) -> Sequence[Term]:
        if isinstance(step.source, plans.Start):  # a term that the graph lacks leads nowhere
            return list(dict.fromkeys(step.source.terms))
        members = self.members(step.source)
        return members[:_OF_A_CUT_SET] if step.source in self._cut_sets else members

    def hops(self, terms: Sequence[Term], relation: Relation, direction: Direction) -> list[Hop]:
        current_meter().check()
        hops: list[Hop] = []
        for way in ways(direction):
            triples, cut = self.neighbours.step(terms, (relation.id, way))
            self.cut |= cut
            facts = dict(zip(self.neighbours.bare_facts(triples), triples, strict=True))
            self._triples |= facts
            out = way is Direction.OUT
            hops += [(f.subject, f, f.object) if out else (f.object, f, f.subject) for f in facts]
        # Two values, such as a year and its first day, may be spelled alike on the server.
        asked = set(terms)
        return [hop for hop in dict.fromkeys(hops) if hop[0] in asked]

    def followed(self, step: Follow) -> list[Hop]:
        if not step.where:
            return self._plainly(step)
        selectable = Relation(self.neighbours.selectable(step.relation.id))
        return meeting(self.described(self._plainly(replace(step, relation=selectable))), step)

    def _plainly(self, step: Follow) -> list[Hop]:
        if step.target is None:
            return self.hops(self._sources(step), step.relation, step.direction)
        target = step.target
        if self._at_hand(target) and not self._at_hand(step) and len(self.members(target)) <= _FEW:
            back = Follow(target, step.relation, step.direction.reverse)
            # An edge's object is far more often a hub than its subject.
            if self._at_hand(back) or step.direction is Direction.IN or not self._at_hand(step.source):
                hops, cut = self.tried(lambda: self._backwards(step, self.members(target)))
                if not cut:
                    return hops
        hops = self.hops(self._sources(step), step.relation, step.direction)
        wanted = self._within(target, list(dict.fromkeys(far for _, _, far in hops)))
        return [hop for hop in hops if hop[2] in wanted]

    def described(self, hops: Sequence[Hop]) -> list[Hop]:
        """The hops with names and qualifiers, one for each statement."""
        each = self.neighbours.facts([self._triples[fact] for _, fact, _ in hops])
        return list(
            dict.fromkeys(
                (near, f, far) for (near, _, far), facts in zip(hops, each, strict=True) for f in facts
            )
        )

    def readings(self, source: SetPlan, measure: Measure) -> list[tuple[Term, Term]]:
        if not isinstance(measure, plans.EdgeValue):
            return super().readings(source, measure)
        step = followed_step(source)
        hops = self.followed(step) if step.where else self.described(self.followed(step))
        return [(far, value) for _, fact, far in hops for value in qualifier_values(fact, measure.key)]

    def _reach(self, plan: plans.Reach) -> set[Term]:
        return self.levels(plan, self.neighbours.bound)

    def levels(self, plan: plans.Reach, enough: int) -> set[Term]:
        reached: set[Term] = set()
        frontier = self.members(plan.source)
        while frontier:
            hops = self.hops(frontier, plan.relation, plan.direction)
            frontier = sorted({far for _, _, far in hops} - reached, key=term_order)
            reached.update(frontier)
            self.cut |= len(reached) > enough
            if self.cut:
                break
        return reached
