"""Steps that read a yes-or-no property, as in "which rooms are heated?"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce

from factwalk.answering.language.lexicon import stem
from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.hops import hop_step
from factwalk.answering.walk.labels import Label, truth_of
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

_OPPOSING = ("un", "in", "non")


def flagged(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """Keeps the members that say yes, or after "not" those that say no."""
    if not isinstance(draft.members[0], Node):
        return
    if draft.echoes and len(draft.members) == 1 and reading.wish != "whether":
        return
    for offer in survey.offers(draft.plan):
        if offer.direction is not Direction.OUT or any(truth_of(f.object) is None for f in offer.samples):
            continue
        step = replace(hop_step(draft, offer, survey), role=Role.MEASURE, implied=0.9)
        named, opposed = _naming(step.label, draft, reading)
        if not named and not opposed:
            continue
        stated = survey.result(Follow(draft.plan, offer.relation)).terms
        plan = _saying(draft.plan, offer.relation, [term for term in stated if truth_of(term)] or [YES])
        if opposed:
            noes = [term for term in stated if truth_of(term) is False]
            plan = _saying(draft.plan, offer.relation, noes) if noes else Subtract(draft.plan, plan)
        yield draft.then(plan, step, *named, *opposed, echoes=False)


def _naming(label: Label, draft: Draft, reading: Reading) -> tuple[list[range], list[range]]:
    """The words that spell the label, and those that ask for its opposite.

    Only spelling counts, since by embedding "unpaid" is close to "paid" and "closed" to "open".
    """
    language = reading.sentence.language
    own = {stem(word, language) for word in label.words}
    keys = {range(i, i + 1): t.key for i, t in enumerate(reading.sentence.tokens) if i not in draft.used}
    named = [at for at, key in keys.items() if stem(key, language) in own]
    opposed = [
        at
        for at, key in keys.items()
        if at not in named and any(stem(key.removeprefix(prefix), language) in own for prefix in _OPPOSING)
    ]
    if named and (cue := reading.cue_before(named[0], "not", "lacking", reach=1)):
        opposed.append(cue.span)
    return named, opposed


def _saying(plan: SetPlan, relation: Relation, spellings: Sequence[Term]) -> SetPlan:
    each: list[SetPlan] = [
        Filter(plan, Property(relation), (Condition(Comparison.EQUAL, spelling),)) for spelling in spellings
    ]
    return reduce(Unite, each)
