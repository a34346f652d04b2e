"""Types that a graph states as facts, as many do whose nodes all have one label."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from factwalk.answering.survey import MEMBERS_SEEN, Survey
from factwalk.graphs.base import Offer
from factwalk.graphs.plans import Direction, Follow, OfType, SetPlan, Start
from factwalk.graphs.terms import Node, Relation, Term

_NEARLY_ALL = 0.9
_COMPARED = 3
_MOST_FACTS = 10_000


class StatedTypes(Survey):
    """It shows the nodes that `relation` leads to as the graph's types."""

    def __init__(self, survey: Survey, relation: Relation, kinds: Sequence[Term]) -> None:
        vars(self).update(vars(survey))
        self._relation, self._kinds = relation, {str(kind): kind for kind in kinds}
        self._stated: dict[Term, tuple[str, ...]] = {}

    @property
    def types(self) -> Mapping[str, int]:
        """Their sizes only break ties, so the graph is not asked for them."""
        return dict.fromkeys(self._kinds, 1)

    def of_type(self, name: str) -> SetPlan:
        return Follow(Start((self._kinds[name],)), self._relation, Direction.IN)

    def is_type(self, term: Term) -> bool:
        return term in self._kinds.values()

    def offers(self, plan: SetPlan) -> list[Offer]:
        offers = [offer for offer in super().offers(plan) if offer.relation != self._relation]
        # In one look-up, rather than one for each step.
        self._learn(end for offer in offers for fact in offer.samples for end in (fact.subject, fact.object))
        return offers

    def _types_of(self, terms: Sequence[Term]) -> list[tuple[str, ...]]:
        self._learn(terms)
        return [self._stated.get(term, ()) for term in terms]

    def _learn(self, terms: Iterable[Term]) -> None:
        new = tuple(
            term for term in dict.fromkeys(terms) if isinstance(term, Node) and term not in self._stated
        )
        self._stated |= dict.fromkeys(new, ())
        for fact in self.graph.facts(Follow(Start(new), self._relation), _MOST_FACTS) if new else ():
            self._stated[fact.subject] += (str(fact.object),)


def with_stated_types(survey: Survey) -> Survey:
    """Such a relation leads from nearly every node to a few that lead nowhere, and sorts unlike things."""
    if len(survey.types) != 1 or survey.graph.tables():
        return survey
    every = OfType(*survey.types)
    if len(some := survey.result(every).terms) < MEMBERS_SEEN:
        return survey
    for offer in filter(_leads_to_nodes, survey.offers(Start(some))):
        ends = Start(tuple(dict.fromkeys(fact.object for fact in offer.samples)))
        if offer.count >= _NEARLY_ALL * len(some) and not any(map(_leads_to_nodes, survey.offers(ends))):
            kinds = survey.result(Follow(every, offer.relation))
            if kinds.complete and _differ(kinds.terms, offer.relation, survey):
                return StatedTypes(survey, offer.relation, kinds.terms)
    return survey


def _differ(kinds: Sequence[Term], relation: Relation, survey: Survey) -> bool:
    """Those who work in two departments have the same relations, but a ferry and a port do not."""
    members = (Follow(Start((kind,)), relation, Direction.IN) for kind in sorted(kinds, key=str)[:_COMPARED])
    edges = [
        {(o.relation, o.direction) for o in survey.offers(plan) if isinstance(o.samples[0].object, Node)}
        - {(relation, Direction.OUT)}
        for plan in members
    ]
    return any(one and other and one.isdisjoint(other) for one, other in combinations(edges, 2))


def _leads_to_nodes(offer: Offer) -> bool:
    return offer.direction is Direction.OUT and isinstance(offer.samples[0].object, Node)
