"""Steps that tie a set to another mention: intersect, subtract, or keep only that mention."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.hops import hop_step, nests
from factwalk.answering.walk.labels import label_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    Comparison,
    Condition,
    Degree,
    Direction,
    Filter,
    Follow,
    Intersect,
    Reach,
    SetPlan,
    Subtract,
    Top,
)
from factwalk.graphs.terms import Literal, Node
from factwalk.text import words


def joins(draft: Draft, starts: Sequence[Draft], reading: Reading, survey: Survey) -> Iterator[Draft]:
    if isinstance(draft.plan, Top):
        # "The longest river in X" ranks what is left after every condition.
        return
    for other in starts:
        if draft.used & other.used or not other.used:
            continue
        both = draft.with_mention(other)
        if isinstance(draft.members[0], Node):
            yield from _conditions(both, other, reading, survey)
        if (
            not other.is_class
            and draft.hops
            and not draft.hops[-1].description
            and type(other.members[0]) is type(draft.members[0])
        ):
            yield from _by_identity(both, other, reading)
    yield from _by_qualifier(draft, reading, survey)
    yield from _lacking(draft, reading, survey)
    yield from _back_to_start(draft, reading)


def _conditions(draft: Draft, other: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """Keeps, or after "not" drops, the members that are one step from the other mention."""
    span = other.mentions[0].span
    negation = reading.cue_before(span, "not", reach=2) or next(
        (c for c in reading.find("not") if c.span.start == span.stop), None
    )
    if negation and (
        negation.span.start in draft.used
        or any(negation.span.start < m.span.start < span.start and m.firm for m in draft.mentions)
    ):
        negation = None

    def narrowed(condition: SetPlan, step: Step | None) -> Draft:
        if negation:
            return draft.then(Subtract(draft.plan, condition), step, negation.span)
        return draft.then(Intersect(draft.plan, condition), step)

    if other.is_class and negation and (lacking := list(_without_any(draft, other, negation.span, survey))):
        yield from lacking
        return
    if other.is_class:
        typed = narrowed(other.plan, None)
        # The type calls for the step that led here.
        yield typed.with_last_hop(typed_as=span) if draft.hops else typed
        return
    arrivals = {(offer.relation, offer.direction.reverse) for offer in survey.offers(draft.plan)}
    for offer in survey.offers(other.plan):
        if (offer.relation, offer.direction) in arrivals or (offer.relation, Direction.BOTH) in arrivals:
            step = replace(
                hop_step(other, offer, survey), role=Role.CONDITION, kinds=other.origin_kinds, profile=""
            )
            if draft.echoes and not draft.hops and len(draft.members) == 1 and reading.wish != "whether":
                # It says more about a named thing, which is needed only to tell namesakes apart.
                step = replace(step, idle=len(draft.mentions[0].terms) == 1)
            yield narrowed(Follow(other.plan, offer.relation, offer.direction), step)
            if nests(step) and isinstance(other.members[0], Node):
                deep = narrowed(Reach(other.plan, offer.relation, offer.direction), step)
                yield replace(deep, liberty=deep.liberty - 0.02)


def _back_to_start(draft: Draft, reading: Reading) -> Iterator[Draft]:
    """In "which of those are in Rome?", a step to their museums is only part of the condition."""
    plan = draft.plan
    if not (reading.picks_among and len(draft.hops) == 1 and len(draft.mentions) > 1):
        return
    if isinstance(plan, Intersect) and isinstance(step := plan.left, Follow) and draft.mentions[-1].terms:
        back = Intersect(step.source, Follow(plan, step.relation, step.direction.reverse))
        tied = draft.with_last_hop(role=Role.CONDITION, implied=0.5)
        yield tied.then(back, members=draft.origin, liberty=draft.liberty + 0.3)


def _without_any(draft: Draft, other: Draft, negation: range, survey: Survey) -> Iterator[Draft]:
    """ "Which rooms have no bookings?" rules out a tie to that type, since no room is a booking."""
    wanted = set(other.origin_kinds)
    if not wanted.isdisjoint(survey.kinds(draft.members)):
        return
    for offer in survey.offers(draft.plan):
        step = hop_step(draft, offer, survey)
        if not wanted.isdisjoint(step.kinds):
            plan = Subtract(draft.plan, Follow(other.plan, offer.relation, offer.direction.reverse))
            yield draft.then(plan, replace(step, role=Role.CONDITION, anchor=negation, implied=0.8), negation)


def _by_identity(draft: Draft, other: Draft, reading: Reading) -> Iterator[Draft]:
    span = other.mentions[0].span
    if excepted := reading.cue_before(span, "except", "not", reach=1) or next(
        iter(reading.find("same")), None
    ):
        also = [cue.span for cue in reading.find("same")]
        yield draft.then(
            Subtract(draft.plan, other.plan), None, excepted.span, *also, liberty=draft.liberty + 0.1
        )
    plan = draft.plan
    pinned = replace(plan, target=other.plan) if isinstance(plan, Follow) and not plan.target else None
    arrived = draft.then(pinned or Intersect(plan, other.plan), members=other.members, echoes=True)
    kinds = draft.hops[-1].kinds
    if kinds and other.origin_kinds and set(kinds).isdisjoint(other.origin_kinds):
        # That a talk is not a topic is true, and is not what "is there a talk on that topic?" asks.
        arrived = replace(arrived, liberty=arrived.liberty + 0.4 * (reading.wish == "whether"))
    yield arrived.with_last_hop(implied=max(draft.hops[-1].implied, 0.5), facts=1)


def _by_qualifier(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """Keeps the facts whose qualifier the question spells out."""
    if not isinstance(draft.plan, Follow):
        return
    keys = [token.key for token in reading.sentence.tokens]
    for key, value in dict.fromkeys(
        pair for fact in survey.qualified(draft.plan) for pair in fact.qualifiers
    ):
        spelled = words(str(value))
        if not spelled or (isinstance(value, Literal) and value.magnitude is not None):
            continue
        for i in reading.content:
            span = range(i, i + len(spelled))
            if keys[i : span.stop] == spelled and draft.used.isdisjoint(span):
                plan = replace(
                    draft.plan, where=(*draft.plan.where, (key, Condition(Comparison.EQUAL, value)))
                )
                yield draft.then(plan, Step(Role.KEY, label_of(key), anchor=span), span)


def _lacking(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """ "Which of them have no children?" """
    for cue in reading.find("not"):
        if cue.span.start in draft.used or draft.echoes or not isinstance(draft.members[0], Node):
            continue
        for offer in survey.offers(draft.plan):
            step = replace(hop_step(draft, offer, survey), role=Role.MEASURE, anchor=cue.span, implied=0.0)
            none = (Condition(Comparison.EQUAL, Literal.of_number(0)),)
            plan = Filter(draft.plan, Degree(offer.relation, offer.direction), none)
            yield draft.then(plan, step, cue.span, liberty=draft.liberty + 0.4)
