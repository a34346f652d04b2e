"""Steps that read a yes-or-no property, as in "which rooms are heated?"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.hops import hop_step
from factwalk.answering.walk.labels import truth_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    YES,
    Comparison,
    Condition,
    Direction,
    Filter,
    Follow,
    Property,
    SetPlan,
    Subtract,
    Unite,
)
from factwalk.graphs.terms import Node, Relation, Term


def flagged(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """Keeps the members that say yes, or after "not" those that say no."""
    if not isinstance(draft.members[0], Node):
        return
    if draft.echoes and len(draft.members) == 1 and reading.wish != "whether":
        return
    negation = next((cue for cue in reading.find("not") if draft.used.isdisjoint(cue.span)), None)
    for offer in survey.offers(draft.plan):
        if offer.direction is not Direction.OUT or any(truth_of(f.object) is None for f in offer.samples):
            continue
        step = replace(hop_step(draft, offer, survey), role=Role.MEASURE, implied=0.0)
        stated = survey.result(Follow(draft.plan, offer.relation)).terms
        if any(other.label == step.label for other in draft.steps):
            continue
        yes = _saying(draft.plan, offer.relation, [term for term in stated if truth_of(term)] or [YES])
        yield draft.then(yes, step, echoes=False)
        if negation:
            noes = [term for term in stated if truth_of(term) is False]
            no = _saying(draft.plan, offer.relation, noes) if noes else Subtract(draft.plan, yes)
            yield draft.then(no, replace(step, anchor=negation.span), negation.span, echoes=False)


def _saying(plan: SetPlan, relation: Relation, spellings: Sequence[Term]) -> SetPlan:
    each: list[SetPlan] = [
        Filter(plan, Property(relation), (Condition(Comparison.EQUAL, spelling),)) for spelling in spellings
    ]
    return reduce(Unite, each)
