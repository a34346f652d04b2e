"""The shortest chain of facts between two things."""

from collections.abc import Sequence

from factwalk.answering.walk.labels import relation_label
from factwalk.answering.walk.survey import Survey, far_end
from factwalk.graphs.plans import Direction, Follow, SetPlan, Start
from factwalk.graphs.terms import Fact, Node, Term

_FACTS_PER_RELATION = 300
_WIDEST_FRONTIER = 500

_Trail = tuple[tuple[Fact, Direction, Term], ...]


def connect(first: Sequence[Term], second: Sequence[Term], survey: Survey, longest: int) -> SetPlan | None:
    """A plan that walks from `first` to `second`, found by searching from both ends.

    Sharing a type connects nothing, and narrow relations are tried before hubs.
    """
    trails: list[dict[Term, _Trail]] = [dict.fromkeys(first, ()), dict.fromkeys(second, ())]
    frontiers = [list(first), list(second)]
    for _ in range(longest):
        side = min((0, 1), key=lambda side: (not frontiers[side], len(frontiers[side])))
        frontiers[side] = _advance(frontiers[side], trails[side], frontiers[1 - side], survey)
        if meeting := next((term for term in frontiers[side] if term in trails[1 - side]), None):
            return _as_plan(trails[0][meeting], trails[1][meeting], meeting)
    return None


def _advance(
    frontier: list[Term], trails: dict[Term, _Trail], goal: list[Term], survey: Survey
) -> list[Term]:
    """Extends `trails` by one step, and returns what is new."""
    source = Start(tuple(frontier[:_WIDEST_FRONTIER]))
    reached: list[Term] = []
    for offer in sorted(survey.offers(source), key=lambda offer: offer.count) if frontier else ():
        if relation_label(offer.relation).gives_type or not isinstance(offer.samples[0].object, Node):
            continue
        facts = survey.graph.facts(Follow(source, offer.relation, offer.direction), _FACTS_PER_RELATION)
        if offer.count > _FACTS_PER_RELATION:
            facts += survey.graph.facts(
                Follow(source, offer.relation, offer.direction, Start(tuple(goal))), 1
            )
        for fact in facts:
            far = far_end(fact, offer.direction, source.terms)
            near = fact.subject if far == fact.object else fact.object
            if far not in trails:
                trails[far] = (*trails[near], (fact, offer.direction, near))
                reached.append(far)
    return reached


def _as_plan(outward: _Trail, homeward: _Trail, meeting: Term) -> SetPlan:
    stops = [*(near for _, _, near in outward), meeting, *(near for _, _, near in reversed(homeward))]
    steps = [(fact, way) for fact, way, _ in outward] + [
        (fact, way.reverse) for fact, way, _ in reversed(homeward)
    ]
    plan: SetPlan = Start((stops[0],))
    for (fact, direction), stop in zip(steps, stops[1:], strict=True):
        plan = Follow(plan, fact.relation, direction, target=Start((stop,)))
    return plan
