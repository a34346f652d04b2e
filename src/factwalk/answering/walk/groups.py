"""Scales that measure a member by the records that belong to it, as a guest by the sum of their bookings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factwalk.answering.reading import Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.hops import hop_step
from factwalk.answering.walk.labels import is_text
from factwalk.answering.walk.scales import Scale, scales_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import Count, Degree, Direction, Follow, Property, Subtotal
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


def subtotals(draft: Draft, scales: Sequence[Scale], reading: Reading, survey: Survey) -> Iterator[Scale]:
    """The figures of the members' records, added up or averaged, where the question asks for that."""
    cues = [cue for cue in reading.find("sum", "average") if draft.used.isdisjoint(cue.span)]
    # "Spent the most" adds up without saying so. "The highest price" does not.
    most = any(cue.ranks.keys() == {"any"} for cue in reading.rankings)
    if not (cues or most) or not all(offer.complete for offer in survey.offers(draft.plan)):
        return
    average = any("average" in cue.roles for cue in cues)
    ties = [(s.measure, s.step) for s in scales if isinstance(s.measure, Degree) and s.step]
    for tie, step in sorted(ties, key=lambda pair: pair[0].direction is Direction.OUT)[:_RECORD_KINDS]:
        plan = Follow(draft.plan, tie.relation, tie.direction)
        records = draft.then(plan, members=survey.result(plan).terms)
        if (
            not records.members
            or not step.kinds
            or not set(step.kinds).isdisjoint(survey.kinds(draft.members))
        ):
            continue
        spans = [cue.span for cue in cues]
        if cues:
            noun = step.kinds[0].words[-1:]
            tokens = reading.sentence.tokens
            spans += [range(i, i + 1) for i in reading.content if tokens[i].key.startswith(noun)]
        for figure in scales_of(records, survey):
            adds_up = cues or (tie.direction is Direction.IN and (figure.is_money or figure.is_quantity))
            if isinstance(figure.measure, Property) and figure.is_figure and adds_up:
                sold = figure.is_quantity and bool(reading.find("trade"))
                measure = Subtotal(tie.relation, tie.direction, figure.measure, average)
                yield replace(figure, measure=measure, spans=tuple(spans), implied=0.7 * sold)
