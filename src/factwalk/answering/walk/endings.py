"""Last steps that turn a set into one value: yes or no, a count or a total."""

from collections.abc import Iterator
from dataclasses import replace

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.labels import is_number, truth_of
from factwalk.answering.walk.scales import scales_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import Count, Degree, Exists, Total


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


def _tests_something(draft: Draft) -> bool:
    steps = any(step.role in (Role.HOP, Role.MEASURE) for step in draft.steps)
    return steps or len(draft.mentions) > 1 or bool(draft.operators)
