"""What one question has learned of the graph so far, so that nothing is asked twice."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from factwalk.answering.walk.labels import Label, label_of, relation_label
from factwalk.graphs.base import Graph, Offer, Result
from factwalk.graphs.plans import Direction, Follow, Plan, SetPlan, Start
from factwalk.graphs.terms import Fact, Literal, Node, Relation, Term

MEMBERS_SEEN = 30
_MOST_KINDS = 4
# As a graph's only type, these say nothing about its nodes.
_GENERIC = ("entity", "node", "vertex", "resource", "thing", "object", "concept", "item")


class Survey:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        # Every relation met on the way.
        self.labels: set[Label] = set()
        self._offers: dict[SetPlan, list[Offer]] = {}
        self._results: dict[Plan, Result] = {}
        self._facts: dict[Follow, list[Fact]] = {}
        self._qualified: set[Relation] = set()
        self._typing: Relation | None = None
        self._stated_types: dict[Term, list[str]] = {}
        self._profiles: dict[tuple[Relation, Direction], str] = {}

    @cached_property
    def all_types(self) -> Mapping[str, int]:
        return self.graph.types()

    @property
    def types(self) -> Mapping[str, int]:
        """The types that tell nodes apart, which a single one does not."""
        return self.all_types if len(self.all_types) > 1 else {}

    def result(self, plan: Plan) -> Result:
        if plan not in self._results:
            self._results[plan] = self.graph.evaluate(plan, MEMBERS_SEEN)
        return self._results[plan]

    def offers(self, plan: SetPlan) -> list[Offer]:
        """The steps worth taking. Sets with the same members share one answer."""
        known = self._results.get(plan)
        if known and known.complete:
            plan = Start(known.terms)
        if plan not in self._offers:
            # In one order on every back end, so that ties fall alike.
            offered = sorted(
                self.graph.offers(plan), key=lambda o: (o.direction is Direction.IN, str(o.relation))
            )
            offers = _join_mutual([offer for offer in offered if not _repeats_name(offer)])
            self._offers[plan] = offers
            self.labels.update(relation_label(offer.relation) for offer in offers)
            self._qualified.update(o.relation for o in offers if any(fact.qualifiers for fact in o.samples))
            self._learn_types(offers)
        return self._offers[plan]

    def qualified(self, step: Follow) -> list[Fact]:
        """Some facts of a step, if its relation has qualifiers."""
        if step.relation not in self._qualified:
            return []
        if step not in self._facts:
            self._facts[step] = self.graph.facts(step, MEMBERS_SEEN)
        return self._facts[step]

    def kinds(self, terms: Sequence[Term]) -> tuple[Label, ...]:
        """The types that all of `terms` have."""
        each = [self._types_of(term) for term in terms[:5]]
        shared = [name for name in each[0] if all(name in others for others in each)] if each else []
        return tuple(label_of(name) for name in shared[:_MOST_KINDS])

    def profile(self, term: Term, reached_by: tuple[Relation, Direction] | None = None) -> str:
        """For a node with no type, the relations that leave it, which hint at what it is."""
        if not isinstance(term, Node) or self._types_of(term):
            return ""
        key = reached_by or (Relation(term.id), Direction.BOTH)
        if key not in self._profiles:
            leaving = [relation for relation, way in self.graph.relations([term]) if way is Direction.OUT]
            self._profiles[key] = ", ".join(
                sorted(relation_label(relation).text for relation in leaving)[:12]
            )
        return self._profiles[key]

    def _types_of(self, term: Term) -> Sequence[str]:
        own = term.types if isinstance(term, Node) else ()
        if self.types:
            return own
        return self._stated_types.get(term) or [name for name in own if label_of(name).text not in _GENERIC]

    def _learn_types(self, offers: Sequence[Offer]) -> None:
        """Some graphs state types as ordinary edges."""
        if self.types:
            return
        for offer in offers:
            if relation_label(offer.relation).gives_type:
                self._typing = offer.relation
        ends = (end for offer in offers for fact in offer.samples for end in (fact.subject, fact.object))
        unknown = {
            end: list[str]() for end in ends if isinstance(end, Node) and end not in self._stated_types
        }
        if self._typing and unknown:
            self._stated_types.update(unknown.items())
            for fact in self.graph.facts(Follow(Start(tuple(unknown)), self._typing)):
                self._stated_types[fact.subject].append(str(fact.object))


def far_end(fact: Fact, direction: Direction, near: Sequence[Term]) -> Term:
    if direction is Direction.BOTH:
        return fact.subject if fact.object in near and fact.subject not in near else fact.object
    return fact.object if direction is Direction.OUT else fact.subject


def _repeats_name(offer: Offer) -> bool:
    """A property that only spells the node's name or type again answers nothing new."""
    if offer.direction is not Direction.OUT or not all(isinstance(f.object, Literal) for f in offer.samples):
        return False
    same = all(str(fact.object).strip('"') == fact.subject.name for fact in offer.samples)
    return same or relation_label(offer.relation).gives_name


def _join_mutual(offers: list[Offer]) -> list[Offer]:
    """A relation such as "spouse" holds both ways, whichever way it was stored."""
    joined: dict[tuple[Relation, Direction], Offer] = {}
    for offer in offers:
        twin = joined.get((offer.relation, offer.direction.reverse))
        label = relation_label(offer.relation)
        if twin and "mutual" in label.concepts and offer.direction is not Direction.BOTH:
            del joined[offer.relation, offer.direction.reverse]
            offer = replace(twin, direction=Direction.BOTH, count=twin.count + offer.count)
        joined[offer.relation, offer.direction] = offer
    return list(joined.values())
