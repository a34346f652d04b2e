"""The facts that a plan's result rests on."""

from collections.abc import Sequence
from dataclasses import replace

from factwalk.graphs.base import Graph
from factwalk.graphs.plans import (
    Count,
    Degree,
    Direction,
    Exists,
    Filter,
    Follow,
    Intersect,
    Measure,
    Plan,
    Property,
    Qualifier,
    Reach,
    SetPlan,
    Start,
    Subtotal,
    Subtract,
    Top,
    Total,
    Unite,
    step_of,
)
from factwalk.graphs.terms import Fact, Term

_LONGEST_CHAIN = 20
CHECKED_SHOWN = 50
RIVALS_SHOWN = 8


def evidence(graph: Graph, plan: Plan, limit: int = 1000) -> list[Fact]:
    """The facts along the way, at most `limit` a step. For an empty result, those that were checked."""
    source = plan.source if isinstance(plan, Count | Total | Exists) else plan
    members = graph.evaluate(source, limit).terms
    if not members:
        return list(dict.fromkeys(_checked(graph, source)))
    facts = support(graph, source, members, limit)
    if isinstance(plan, Total):
        facts += _readings(graph, plan.measure, members, limit)
    if isinstance(plan, Top):
        # What the winner was compared with.
        facts += _readings(
            graph, plan.measure, graph.evaluate(plan.source, RIVALS_SHOWN).terms, CHECKED_SHOWN
        )
    return list(dict.fromkeys(facts))


def support(graph: Graph, plan: SetPlan, members: Sequence[Term], limit: int) -> list[Fact]:
    """The facts that put `members` into the result, in walking order. A `limit` of 1 gives one path."""
    if not members:
        return []
    wanted = Start(tuple(members))
    match plan:
        case Follow():
            facts = graph.facts(replace(plan, target=wanted), limit)
            before = support(graph, plan.source, _leading_to(facts, plan.direction, members), limit)
            return before + facts + (support(graph, plan.target, members, limit) if plan.target else [])
        case Reach():
            return _chain(graph, plan, members, limit)
        case Qualifier(step, key):
            carrying = [
                f for f in graph.facts(step) if any(k == key and v in members for k, v in f.qualifiers)
            ]
            near = [end for fact in carrying[:limit] for end in near_ends(fact, step.direction)]
            return support(graph, step.source, list(dict.fromkeys(near)), limit) + carrying[:limit]
        case Intersect(left, right):
            return support(graph, left, members, limit) + support(graph, right, members, limit)
        case Unite(left, right):
            return [
                fact
                for side in (left, right)
                for fact in support(graph, side, _share(graph, side, wanted), limit)
            ]
        case Subtract(left, _):
            return support(graph, left, members, limit)
        case Filter(source, measure, _) | Top(source, measure, _, _):
            return support(graph, source, members, limit) + _readings(graph, measure, members, limit)
    return []


def _share(graph: Graph, side: SetPlan, wanted: Start) -> Sequence[Term]:
    """A start leaves out values that only qualifiers have, so those sides pick their own."""
    if isinstance(side, Qualifier | Unite):
        return wanted.terms
    return graph.evaluate(Intersect(wanted, side)).terms


def far_end(fact: Fact, near: Term) -> Term:
    return fact.object if fact.subject == near else fact.subject


def near_ends(fact: Fact, direction: Direction) -> tuple[Term, ...]:
    """The ends that a step in this direction may have left from."""
    if direction is Direction.BOTH:
        return fact.subject, fact.object
    return (fact.subject if direction is Direction.OUT else fact.object,)


def _leading_to(facts: Sequence[Fact], direction: Direction, far: Sequence[Term]) -> list[Term]:
    reached = set(far)
    near: list[Term] = []
    for fact in facts:
        if direction is not Direction.IN and fact.object in reached:
            near.append(fact.subject)
        if direction is not Direction.OUT and fact.subject in reached:
            near.append(fact.object)
    return list(dict.fromkeys(near))


def _chain(graph: Graph, plan: Reach, members: Sequence[Term], limit: int) -> list[Fact]:
    """Walks back from the members until every path has met the source."""
    chain: list[Fact] = []
    origins: list[Term] = []
    seen = set(members)
    for _ in range(_LONGEST_CHAIN):
        step = Follow(Unite(plan.source, plan), plan.relation, plan.direction, Start(tuple(members)))
        facts = graph.facts(step, limit)
        chain = facts + chain
        near = _leading_to(facts, plan.direction, members)
        origins += graph.evaluate(Intersect(Start(tuple(near)), plan.source)).terms
        members = [term for term in near if term not in seen and term not in origins]
        seen.update(near)
        if not members:
            break
    return support(graph, plan.source, origins, limit) + chain


def _readings(graph: Graph, measure: Measure, members: Sequence[Term], limit: int) -> list[Fact]:
    measured = Start(tuple(members))
    if isinstance(measure, Property):
        return graph.facts(Follow(measured, measure.relation), limit)
    if not isinstance(measure, Degree | Subtotal):
        return []
    step = step_of(measured, measure)
    facts = graph.facts(step, limit)
    if measure.among:
        facts += support(graph, measure.among, graph.evaluate(step, limit).terms, limit)
    if isinstance(measure, Subtotal):
        facts += graph.facts(Follow(step, measure.of.relation), limit)
    return facts


def _checked(graph: Graph, empty: SetPlan) -> list[Fact]:
    """The facts behind the last set that still had members."""
    match empty:
        case Follow() if empty.target or empty.where:
            return evidence(graph, replace(empty, target=None, where=()), CHECKED_SHOWN)
        case Filter(source, measure, _) | Top(source, measure, _, _):
            members = graph.evaluate(source, CHECKED_SHOWN).terms
            return evidence(graph, source, CHECKED_SHOWN) + _readings(graph, measure, members, CHECKED_SHOWN)
        case Intersect(left, Follow(_, relation, direction) | Reach(_, relation, direction)):
            # What the members have in place of the value that was asked for.
            instead = Follow(left, relation, direction.reverse)
            return evidence(graph, left, CHECKED_SHOWN) + graph.facts(instead, CHECKED_SHOWN)
        case Intersect(left, _):
            return evidence(graph, left, CHECKED_SHOWN)
        case Subtract(left, right) | Unite(left, right):
            return evidence(graph, left, CHECKED_SHOWN) + evidence(graph, right, CHECKED_SHOWN)
        case Follow() | Reach() | Qualifier():
            return evidence(graph, empty.source, CHECKED_SHOWN)
    return []
