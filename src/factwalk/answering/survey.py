"""What one question has learned of the graph so far, so that nothing is asked twice."""

from collections.abc import Mapping, Sequence
from functools import cached_property

from factwalk.errors import InputError
from factwalk.graphs.base import Graph, Offer, Result
from factwalk.graphs.plans import Direction, Follow, OfType, Plan, SetPlan, Start
from factwalk.graphs.terms import Fact, Literal, Node, Term
from factwalk.graphs.view import TableView

MEMBERS_SEEN = 30
SAMPLES = 4
# Finding the columns of more types than this takes too long for one question.
_MOST_TYPES = 200


class Survey:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self._offers: dict[SetPlan, list[Offer]] = {}
        self._results: dict[Plan, Result] = {}
        self._facts: dict[tuple[Follow, int], list[Fact]] = {}

    @cached_property
    def labels(self) -> Mapping[str, int]:
        """The types that the graph itself knows as such."""
        return self.graph.types()

    @property
    def types(self) -> Mapping[str, int]:
        return self.labels

    def of_type(self, name: str) -> SetPlan:
        return OfType(name)

    def is_type(self, term: Term) -> bool:
        return False

    @cached_property
    def is_all_tables(self) -> bool:
        imported = {table.type for table in self.graph.tables()}
        return bool(imported) and imported >= self.labels.keys()

    @cached_property
    def view(self) -> TableView | None:
        """None for a graph that is too large to be seen as tables, or that cannot be listed."""
        too_large = (
            len(self.labels) > _MOST_TYPES or max(self.labels.values(), default=0) > self.graph.most_rows
        )
        if too_large and not self.graph.tables():
            return None
        try:
            return view if (view := TableView(self.graph)).schema.tables else None
        except InputError:
            return None

    def result(self, plan: Plan) -> Result:
        if plan not in self._results:
            self._results[plan] = self.graph.evaluate(plan, MEMBERS_SEEN)
        return self._results[plan]

    def learn(self, plan: SetPlan, members: Sequence[Term]) -> None:
        """Note that these are all of a plan's members."""
        self._results.setdefault(plan, Result(tuple(members)))

    def plain(self, plan: SetPlan) -> SetPlan:
        """The plan's members themselves if they are all known, which any graph answers for sooner."""
        known = self._results.get(plan)
        return Start(tuple(sorted(known.terms, key=repr))) if known and known.complete else plan

    def offers(self, plan: SetPlan) -> list[Offer]:
        """The steps worth taking, in one order on every back end, so that ties fall alike."""
        if (plan := self.plain(plan)) not in self._offers:
            offered = [] if plan == Start(()) else self.graph.offers(plan, SAMPLES)
            offered.sort(key=lambda offer: (offer.direction is Direction.IN, str(offer.relation)))
            self._offers[plan] = [offer for offer in offered if offer.samples and not _repeats_name(offer)]
        return self._offers[plan]

    def facts(self, step: Follow, limit: int = MEMBERS_SEEN) -> list[Fact]:
        if (step, limit) not in self._facts:
            self._facts[step, limit] = self.graph.facts(step, limit)
        return self._facts[step, limit]

    def kind(self, terms: Sequence[Term]) -> str:
        """The narrowest type that all of `terms` have, unless it is the graph's only one."""
        each = self._types_of(terms)
        shared = [name for name in each[0] if all(name in others for others in each)] if each else []
        return (
            min(shared, key=lambda name: self.types.get(name, 0)) if shared and len(self.types) != 1 else ""
        )

    def _types_of(self, terms: Sequence[Term]) -> list[tuple[str, ...]]:
        return [term.types if isinstance(term, Node) else () for term in terms]


def far_end(fact: Fact, direction: Direction, near: Sequence[Term]) -> Term:
    if direction is Direction.BOTH:
        return fact.subject if fact.object in near and fact.subject not in near else fact.object
    return fact.object if direction is Direction.OUT else fact.subject


def _repeats_name(offer: Offer) -> bool:
    """A property that only spells the node's name or type again answers nothing new."""
    if offer.direction is not Direction.OUT or not isinstance(offer.samples[0].object, Literal):
        return False
    return all(
        str(fact.object).strip('"') in (fact.subject.name, *fact.subject.types) for fact in offer.samples
    )
