"""Scales that measure a member by the records that belong to it, as a guest by the sum of their bookings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from factwalk.answering.language.lexicon import concepts
from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.hops import hop_step
from factwalk.answering.walk.labels import Label, is_date, is_text
from factwalk.answering.walk.scales import Scale, scales_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import Count, Degree, Direction, Filter, Follow, Property, Subtotal, step_of
from factwalk.graphs.terms import Literal

_RECORD_KINDS = 3


def tallies(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Scale]:
    """A column's text values, such as towns, by how many rows have each."""
    plan = draft.plan
    if not (draft.is_class and len(draft.hops) == 1 and isinstance(plan, Follow) and reading.rankings):
        return
    if not is_text(draft.members[0]):
        return
    holders = Follow(plan, plan.relation, Direction.IN)
    # The graph counts every row that has the value, so these must be the rows that were asked about.
    if survey.result(Count(holders)) != survey.result(Count(replace(holders, target=plan.source))):
        return
    for offer in survey.offers(plan):
        if offer.relation == plan.relation and offer.complete:
            step = replace(hop_step(draft, offer, survey), role=Role.MEASURE, returns=False, implied=0.0)
            counted = any(reading.cue_before(m.span, "largest.any", "smallest.any") for m in draft.mentions)
            yield Scale(
                Degree(plan.relation, Direction.IN), step, Literal.of_number(1), implied=0.9 * counted
            )


def by_records(draft: Draft, scales: Sequence[Scale], reading: Reading, survey: Survey) -> Iterator[Scale]:
    """Sums and averages of the members' records, and those and their count within a period."""
    periods = [b for b in reading.bounds if draft.used.isdisjoint(b.span) and reading.is_dated(b)]
    if not (_speaks_of_most(reading) or reading.find("sum", "average")):
        return
    if not all(offer.complete for offer in survey.offers(draft.plan)):
        return
    ties = [(s, s.measure, s.step) for s in scales if isinstance(s.measure, Degree) and s.step]
    for count, tie, step in sorted(ties, key=lambda t: t[1].direction is Direction.OUT)[:_RECORD_KINDS]:
        plan = step_of(draft.plan, tie)
        records = draft.then(plan, members=survey.result(plan).terms)
        kinds = draft.origin_kinds if is_text(draft.members[0]) else step.kinds
        if not (records.members and kinds and set(kinds).isdisjoint(survey.kinds(draft.members))):
            continue
        readings = list(scales_of(records, survey))
        sums = list(_sums(draft, tie, kinds[0], readings, reading))
        yield from sums
        date = next((s for s in readings if isinstance(s.measure, Property) and is_date(s.sample)), None)
        if date and periods and tie.direction is Direction.IN:
            among = Filter(plan, date.measure, periods[0].conditions(periods[0].comparison, periods=True))
            for scale in (count, *sums):
                measure = replace(cast(Degree | Subtotal, scale.measure), among=among)
                yield replace(scale, measure=measure, spans=(*scale.spans, periods[0].span))


def _speaks_of_most(reading: Reading) -> bool:
    """ "Spent the most" and "the most hours" add up without saying so. "The most expensive" does not."""
    cues = [cue for cue in reading.rankings if cue.ranks.keys() <= {"any", "frequency"}]
    following = [reading.sentence.tokens[cue.span.stop : cue.span.stop + 1] for cue in cues]
    return any(
        all(t.function or t.key.endswith("s") or "money" in concepts(t.key) for t in after)
        for after in following
    )


def _sums(
    draft: Draft, tie: Degree, kind: Label, readings: Sequence[Scale], reading: Reading
) -> Iterator[Scale]:
    cues = [cue for cue in reading.find("sum", "average") if draft.used.isdisjoint(cue.span)]
    average = any("average" in cue.roles for cue in cues)
    spans = [cue.span for cue in cues]
    if cues:
        tokens = reading.sentence.tokens
        spans += [range(i, i + 1) for i in reading.content if tokens[i].key.startswith(kind.words[-1:])]
    for figure in readings:
        adds_up = cues or tie.direction is Direction.IN
        if isinstance(figure.measure, Property) and figure.is_figure and adds_up:
            sold = figure.is_quantity and bool(reading.find("trade"))
            measure = Subtotal(tie.relation, tie.direction, figure.measure, average)
            yield replace(figure, measure=measure, spans=tuple(spans), implied=0.7 * sold)
