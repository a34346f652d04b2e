"""Last steps that turn a set into one value: yes or no, a count or a total."""

from collections.abc import Iterator
from dataclasses import replace

from factwalk.answering.language.lexicon import concepts
from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.labels import is_number, truth_of
from factwalk.answering.walk.scales import Scale, scales_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import Count, Degree, Direction, Exists, Total
from factwalk.graphs.terms import Node


def endings(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """The ways to turn a draft into the kind of answer that the question wants."""
    totals = [cue for cue in reading.find("sum", "average") if draft.used.isdisjoint(cue.span)]
    if reading.wish == "whether":
        # That a "no" is recorded does not make the answer yes.
        states_no = bool(draft.hops) and any(truth_of(member) is not None for member in draft.members)
        if (_tests_something(draft)) and not (states_no and not draft.echoes):
            yield replace(draft, ending=Exists(draft.plan), echoes=False)
        return
    numeric = bool(draft.members) and is_number(draft.members[0])
    # A stated number may be text, such as "about 50".
    stated = numeric or (
        len(draft.members) == 1 and any("quantity" in hop.label.concepts for hop in draft.hops[-1:])
    )
    if reading.wish != "count" or stated:
        yield draft
    else:
        counted = draft.operators.union(*(cue.span for cue in [*reading.find("count"), *reading.find("sum")]))
        yield replace(draft, ending=Count(draft.plan), operators=counted)
    if totals and draft.members and not numeric and (draft.hops or len(draft.members) > 1):
        average = any("average" in cue.roles for cue in totals)
        scales = [
            scale for scale in scales_of(draft, survey) if is_number(scale.sample) and not scale.is_time
        ]
        figures = [scale for scale in scales if not isinstance(scale.measure, Degree)]
        for scale in scales if average else figures:
            step = scale.called_for(totals[0].span, 0.6 * (figures == [scale]))
            total = draft.then(draft.plan, step, *(cue.span for cue in totals), echoes=False)
            yield replace(total, ending=Total(draft.plan, scale.measure, average), settled=draft.settled)
    elif not totals:
        yield from _unspoken_sums(draft, reading, survey)


def _tests_something(draft: Draft) -> bool:
    steps = any(step.role in (Role.HOP, Role.MEASURE) for step in draft.steps)
    return steps or len(draft.mentions) > 1 or bool(draft.operators)


def _unspoken_sums(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """ "How much did X spend?" and "how many Xs were sold?" add up X's records."""
    if not (draft.members and isinstance(draft.members[0], Node) and draft.hops):
        return
    if draft.hops[-1].direction is not Direction.IN or reading.wish not in ("amount", "count"):
        return
    trade = reading.find("trade")
    spends = any("money" in concepts(reading.sentence.tokens[i].key) for i in reading.content)

    def is_meant(scale: Scale) -> bool:
        if reading.wish == "amount":
            return spends and scale.is_money
        counts_name = reading.cue_before(draft.mentions[0].span, "count")
        return bool(trade and counts_name and scale.is_quantity)

    if not (spends or trade):
        return
    for scale in filter(is_meant, scales_of(draft, survey)):
        spans = [cue.span for cue in trade if reading.wish == "count"]
        total = draft.then(draft.plan, scale.called_for(range(0), 0.7), *spans, liberty=draft.liberty - 0.5)
        yield replace(total, ending=Total(draft.plan, scale.measure), settled=draft.settled)
