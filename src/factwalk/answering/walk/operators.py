"""Steps that narrow a set by a measure: bounds, comparisons and rankings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from factwalk.answering.reading import Bound, Cue, Reading
from factwalk.answering.walk.bounds import bounded, during, through_neighbours
from factwalk.answering.walk.drafts import Draft
from factwalk.answering.walk.scales import MEANT, Scale, affordable, scales_of, sense_of, unsaid
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    Comparison,
    Condition,
    Filter,
    Follow,
    Intersect,
    Property,
    Start,
    Top,
)

_CLOCK = re.compile(r"(\d\d?):(\d\d)\b")


def operators(draft: Draft, starts: Sequence[Draft], reading: Reading, survey: Survey) -> Iterator[Draft]:
    bounds = [bound for bound in reading.bounds if draft.used.isdisjoint(bound.span)]
    rankings = [cue for cue in reading.rankings if draft.used.isdisjoint(cue.span)]
    if not bounds and not rankings and not reading.find(">", "<"):
        return
    if draft.echoes and len(draft.members) == 1 and not draft.hops and reading.wish != "whether":
        # One named thing needs no narrowing.
        return
    scales = affordable(list(scales_of(draft, survey)), draft, reading, survey)
    for bound in bounds:
        yield from bounded(draft, bound, scales, reading)
        yield from during(draft, bound, scales)
        yield from through_neighbours(draft, bound, scales, reading, survey)
    for cue in rankings:
        if not any(than.span.start > cue.span.start for than in reading.find("than")) or reading.find("or"):
            yield from _ranked(draft, cue, scales, bounds, reading)
            yield from _ranked_by_name(draft, cue, survey)
    for other in starts:
        if other.echoes and draft.used.isdisjoint(other.used):
            yield from _compared(draft, other, rankings, scales, reading, survey)


def _ranked(
    draft: Draft, cue: Cue, scales: Sequence[Scale], bounds: Sequence[Bound], reading: Reading
) -> Iterator[Draft]:
    if len(draft.members) == 1 and draft.echoes:
        return
    n, spans, summed = 1, [cue.span], reading.has_role(cue.span.stop, "sum")
    for bound in bounds:
        beside = -2 <= bound.span.start - cue.span.start <= len(cue.span)
        # "Which three …"
        beside = beside or reading.has_role(bound.span.start - 1, "what")
        if (
            beside
            and bound.comparison == "="
            and bound.quantity.value.text.isdigit()
            and not bound.quantity.end
        ):
            n, spans = max(int(bound.quantity.value.text), 1), [cue.span, bound.span]
    senses = [(scale, sense) for scale in scales if (sense := sense_of(cue, scale))]
    # "The longest" is about a length where there is one, whatever word comes next.
    meant = [pair for pair in senses if pair[1][1] >= MEANT and "any" not in cue.ranks]
    for scale, (largest, sure) in meant or senses:
        plan = Top(draft.plan, scale.measure, largest, n)
        if "size" in cue.ranks and scale.is_money and unsaid(scales) == [scale]:
            # "The largest invoice"
            sure = max(sure, 0.6)
        step = scale.called_for(cue.span, sure)
        # "The highest total amount" is seldom the highest single one.
        single = bool(step and summed and "total" not in step.label.concepts)
        yield draft.then(plan, step, *spans, echoes=False, liberty=draft.liberty + 0.5 * single)


def _ranked_by_name(draft: Draft, cue: Cue, survey: Survey) -> Iterator[Draft]:
    """Times of day are text to a graph, so their order is worked out here."""
    if "time" not in cue.ranks or not all(_CLOCK.match(str(member)) for member in draft.members):
        return
    everything = survey.graph.evaluate(draft.plan)
    clocks = {term: _CLOCK.match(str(term)) for term in everything.terms}
    minutes = {term: int(clock[1]) * 60 + int(clock[2]) for term, clock in clocks.items() if clock}
    if everything.complete and len(minutes) == len(clocks):
        best = (max if cue.ranks["time"] else min)(minutes.values())
        plan = Intersect(draft.plan, Start(tuple(term for term in minutes if minutes[term] == best)))
        note = f"The {len(minutes)} times were ordered by the clock time that they begin with."
        yield draft.then(
            plan, None, cue.span, notes=(*draft.notes, note), liberty=draft.liberty - 0.1 * (len(minutes) > 1)
        )


def _compared(
    draft: Draft,
    other: Draft,
    rankings: Sequence[Cue],
    scales: Sequence[Scale],
    reading: Reading,
    survey: Survey,
) -> Iterator[Draft]:
    """ "Taller than X" and "before X" take their bound from X."""
    cue = reading.cue_before(other.mentions[0].span, "than", ">", "<")
    if not cue or len(other.members) != 1:
        return
    for scale in scales:
        if not isinstance(scale.measure, Property):
            continue
        sense: tuple[bool, float] | None = (">" in cue.roles, 0.5 * scale.is_time)
        spans = [cue.span]
        if "than" in cue.roles:
            sense, spans = (
                (sense_of(rankings[0], scale), [cue.span, rankings[0].span]) if rankings else (None, [])
            )
        facts = survey.graph.facts(Follow(other.plan, scale.measure.relation), 1) if sense else []
        if sense and facts:
            condition = Condition(Comparison.GREATER if sense[0] else Comparison.LESS, facts[0].object)
            both = draft.with_mention(replace(other, premises=(*other.premises, facts[0])))
            yield both.then(
                Filter(draft.plan, scale.measure, (condition,)), scale.called_for(cue.span, sense[1]), *spans
            )
