"""Steps that keep the members within a bound, such as "over 500" or "in 1961"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from factwalk.answering.reading import Bound, Reading
from factwalk.answering.walk.drafts import Draft, Role
from factwalk.answering.walk.labels import is_date
from factwalk.answering.walk.scales import Scale, filtered, scales_of, sense_of, unsaid
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    Comparison,
    Condition,
    Degree,
    Direction,
    EdgeValue,
    Follow,
    Intersect,
    Property,
)

_RECORD_KINDS = 3


def bounded(draft: Draft, bound: Bound, scales: Sequence[Scale], reading: Reading) -> Iterator[Draft]:
    spans = [bound.span]
    flipped = reading.cue_before(bound.span, "not", reach=2)
    likely = unsaid(scales)
    for scale in scales:
        comparison, implied = bound.comparison, 0.0
        if scale.is_time != bool(bound.quantity.end) and (scale.is_time or is_date(bound.quantity.value)):
            continue
        if bound.rank:
            if not (sense := sense_of(bound.rank, scale)):
                continue
            comparison, implied = ">" if sense[0] else "<", sense[1]
        elif scale.is_time:
            if reading.has_role(bound.span.start, "undated"):
                continue
            implied = 0.55
        elif scale in likely and _is_bare(bound, reading):
            implied = 0.6
        if flipped and comparison in (">", "<"):
            comparison, spans = {">": "<=", "<": ">="}[comparison], [bound.span, flipped.span]
        conditions = bound.conditions(comparison, periods=is_date(scale.sample))
        step = scale.called_for(bound.span, implied)
        yield draft.then(filtered(draft.plan, scale.measure, conditions), step, *spans)


def _is_bare(bound: Bound, reading: Reading) -> bool:
    """Nothing says what the figure measures, as in "over 500", which means money or the only figure."""
    return bound.comparison != "=" and not reading.is_dated(bound) and bound.span.stop not in reading.content


def through_neighbours(
    draft: Draft, bound: Bound, scales: Sequence[Scale], reading: Reading, survey: Survey
) -> Iterator[Draft]:
    """ "Which guests paid over 500?" keeps those that some booking over 500 points to."""
    records = [
        (scale.measure, scale.step)
        for scale in scales
        if isinstance(scale.measure, Degree) and scale.measure.direction is Direction.IN and scale.step
    ]
    if not draft.is_class or draft.hops:
        return
    for measure, step in [pair for pair in records if pair[1].kinds and pair[1].kinds[0].words][
        :_RECORD_KINDS
    ]:
        plan = Follow(draft.plan, measure.relation, Direction.IN)
        tie = replace(step, role=Role.CONDITION, anchor=bound.span, implied=0.6)
        moved = draft.then(plan, tie, members=survey.result(plan).terms)
        named = any(token.key.startswith(step.kinds[0].words[-1]) for token in reading.sentence.tokens)
        # A record's date or size is not its owner's, so without a word for the record only money counts.
        figures = [
            s
            for s in scales_of(moved, survey)
            if isinstance(s.measure, Property) and (named or (s.is_money and not reading.is_dated(bound)))
        ]
        note = f"“{reading.sentence.quote(bound.span)}” was checked for each {step.kinds[0].text} on its own."
        for kept in bounded(moved, bound, figures, reading):
            back = Intersect(draft.plan, Follow(kept.plan, measure.relation, Direction.OUT))
            yield kept.then(
                back, members=draft.members, notes=(*draft.notes, note), liberty=kept.liberty + 0.1
            )


def during(draft: Draft, bound: Bound, scales: Sequence[Scale]) -> Iterator[Draft]:
    """ "In 2010" also holds for a fact that started before and ended after."""
    edges = [scale for scale in scales if isinstance(scale.measure, EdgeValue) and scale.is_time]
    opens = next((s.measure for s in edges if s.step and "start" in s.step.label.concepts), None)
    closes = next((s.measure for s in edges if s.step and "end" in s.step.label.concepts), None)
    if opens and closes and bound.comparison == "=" and bound.quantity.end:
        started = filtered(draft.plan, opens, (Condition(Comparison.LESS, bound.quantity.end),))
        plan = filtered(started, closes, (Condition(Comparison.AT_LEAST, bound.quantity.value),))
        yield draft.then(plan, None, bound.span)
