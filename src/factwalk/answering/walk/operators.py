"""Steps that compute: bounds, comparisons, rankings, counts and totals."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from factwalk.answering.language.lexicon import stem
from factwalk.answering.reading import Bound, Cue, Reading
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.hops import hop_step
from factwalk.answering.walk.labels import is_date, is_number, is_time, label_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    Comparison,
    Condition,
    Count,
    Degree,
    Direction,
    EdgeValue,
    Exists,
    Filter,
    Follow,
    Intersect,
    Itself,
    Measure,
    Property,
    SetPlan,
    Start,
    Top,
    Total,
)
from factwalk.graphs.terms import Literal, Node, Term

_MEANT = 0.9
_RECORD_KINDS = 3
_CLOCK = re.compile(r"(\d\d?):(\d\d)\b")


@dataclass(frozen=True)
class _Scale:
    """Something that the members can be measured by, with one reading as a sample."""

    measure: Measure
    step: Step | None
    sample: Term

    @property
    def is_time(self) -> bool:
        named = self.step is None or not self.step.label.concepts.isdisjoint(
            {"time", "start", "end", "birth", "death"}
        )
        return is_date(self.sample) or (is_time(self.sample) and named)

    @property
    def is_money(self) -> bool:
        priced = self.step is not None and not self.step.label.concepts.isdisjoint(
            {"price", "money", "total"}
        )
        return priced and not isinstance(self.measure, Degree)

    @property
    def is_code(self) -> bool:
        return self.step is not None and self.step.label.words[-1] in ("id", "no", "nr", "number", "code")

    def called_for(self, anchor: range, implied: float = 0.0) -> Step | None:
        if isinstance(self.measure, EdgeValue) and implied >= _MEANT:
            # Where both have a length, "the longest link" is about the edge and not its far end.
            implied = 1.0
        return self.step and replace(self.step, anchor=anchor, implied=implied)


def operators(draft: Draft, starts: Sequence[Draft], reading: Reading, survey: Survey) -> Iterator[Draft]:
    bounds = [bound for bound in reading.bounds if draft.used.isdisjoint(bound.span)]
    rankings = [cue for cue in reading.rankings if draft.used.isdisjoint(cue.span)]
    if not bounds and not rankings and not reading.find(">", "<"):
        return
    if draft.echoes and len(draft.members) == 1 and not draft.hops and reading.wish != "whether":
        # One named thing needs no narrowing.
        return
    scales = _affordable(list(_scales(draft, survey)), draft, reading, survey)
    for bound in bounds:
        yield from _bounded(draft, bound, scales, reading)
        yield from _during(draft, bound, scales)
        yield from _through_neighbours(draft, bound, scales, reading, survey)
    for cue in rankings:
        if not any(than.span.start > cue.span.start for than in reading.find("than")) or reading.find("or"):
            yield from _ranked(draft, cue, scales, bounds)
            yield from _ranked_by_name(draft, cue, survey)
    for other in starts:
        if other.echoes and draft.used.isdisjoint(other.used):
            yield from _compared(draft, other, rankings, scales, reading, survey)


def endings(draft: Draft, reading: Reading, survey: Survey) -> Iterator[Draft]:
    """The ways to turn a draft into the kind of answer that the question wants."""
    totals = [cue for cue in reading.find("sum", "average") if draft.used.isdisjoint(cue.span)]
    if reading.wish == "whether":
        if draft.hops or len(draft.mentions) > 1 or draft.operators:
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
        scales = [scale for scale in _scales(draft, survey) if is_number(scale.sample) and not scale.is_time]
        figures = [scale for scale in scales if not isinstance(scale.measure, Degree)]
        for scale in scales if average else figures:
            step = scale.called_for(totals[0].span, 0.6 * (figures == [scale]))
            total = draft.then(draft.plan, step, *(cue.span for cue in totals), echoes=False)
            yield replace(total, ending=Total(draft.plan, scale.measure, average), settled=draft.settled)


def _scales(draft: Draft, survey: Survey) -> Iterator[_Scale]:
    first = draft.members[0]
    if isinstance(first, Literal):
        if first.magnitude is not None:
            yield _Scale(Itself(), None, first)
        return
    for offer in survey.offers(draft.plan):
        step = replace(hop_step(draft, offer, survey), role=Role.MEASURE, profile="", implied=0.0)
        sample = offer.samples[0].object
        if offer.direction is Direction.OUT and (is_number(sample) or is_date(sample)):
            yield _Scale(Property(offer.relation), step, sample)
        elif isinstance(sample, Node):
            yield _Scale(Degree(offer.relation, offer.direction), step, Literal.of_number(1))
    if isinstance(draft.plan, Follow):
        for key, value in dict(
            pair for fact in survey.qualified(draft.plan) for pair in fact.qualifiers
        ).items():
            if is_number(value) or is_date(value):
                yield _Scale(EdgeValue(key), Step(Role.MEASURE, label_of(key)), value)


def _affordable(scales: list[_Scale], draft: Draft, reading: Reading, survey: Survey) -> list[_Scale]:
    """Counting each member's neighbours takes seconds on a huge set, so there a word must call for it."""
    counts = [scale for scale in scales if isinstance(scale.measure, Degree)]
    if not counts or all(offer.complete for offer in survey.offers(draft.plan)):
        return scales
    language, walked = reading.sentence.language, {hop.label for hop in draft.hops}
    said = {stem(reading.sentence.tokens[i].key, language) for i in reading.content if i not in draft.used}

    def is_named(step: Step | None) -> bool:
        words = step.label.words if step and step.label not in walked else ()
        return any(stem(word, language) in said for word in words)

    return [scale for scale in scales if scale not in counts or is_named(scale.step)] or scales


def _sense(cue: Cue, scale: _Scale) -> tuple[bool, float] | None:
    """Whether a ranking word wants more of this scale, and how surely it means this scale."""
    ranks = cue.ranks
    ideas = scale.step.label.concepts if scale.step else frozenset()
    if scale.is_time:
        return (ranks["time"], 0.8 if ideas & {"birth", "start"} else 0.6) if "time" in ranks else None
    if isinstance(scale.measure, Degree):
        return (ranks["any"], 0.0) if "any" in ranks else (ranks["size"], 0.1) if "size" in ranks else None
    if meant := sorted(ideas & ranks.keys()):
        return ranks[meant[0]], _MEANT
    return next(
        ((largest, 0.0) for concept, largest in ranks.items() if concept not in ("time", "age")), None
    )


def _filter(plan: SetPlan, measure: Measure, conditions: tuple[Condition, ...]) -> SetPlan:
    """A bound on a qualifier narrows the facts themselves, so that later steps read only those."""
    if isinstance(measure, EdgeValue) and isinstance(plan, Follow):
        return replace(plan, where=plan.where + tuple((measure.key, condition) for condition in conditions))
    return Filter(plan, measure, conditions)


def _bounded(draft: Draft, bound: Bound, scales: Sequence[_Scale], reading: Reading) -> Iterator[Draft]:
    spans = [bound.span]
    flipped = reading.cue_before(bound.span, "not", reach=2)
    figures = [s for s in scales if isinstance(s.measure, Property) and not s.is_time and not s.is_code]
    likely = [scale for scale in scales if scale.is_money] or figures[: len(figures) == 1]
    for scale in scales:
        comparison, implied = bound.comparison, 0.0
        if scale.is_time != bool(bound.quantity.end) and (scale.is_time or is_date(bound.quantity.value)):
            continue
        if bound.rank:
            if not (sense := _sense(bound.rank, scale)):
                continue
            comparison, implied = ">" if sense[0] else "<", sense[1]
        elif scale.is_time:
            implied = 0.55
        elif scale in likely and _is_bare(bound, reading):
            implied = 0.6
        if flipped and comparison in (">", "<"):
            comparison, spans = {">": "<=", "<": ">="}[comparison], [bound.span, flipped.span]
        conditions = bound.conditions(comparison, periods=is_date(scale.sample))
        yield draft.then(
            _filter(draft.plan, scale.measure, conditions), scale.called_for(bound.span, implied), *spans
        )


def _is_dated(bound: Bound, reading: Reading) -> bool:
    """Whether a figure such as 2000 is a year."""
    return bool(bound.quantity.end) and (
        bound.comparison == "=" or reading.has_role(bound.span.start, "dated")
    )


def _is_bare(bound: Bound, reading: Reading) -> bool:
    """Nothing says what the figure measures, as in "over 500", which means money or the only figure."""
    return (
        bound.comparison != "=" and not _is_dated(bound, reading) and bound.span.stop not in reading.content
    )


def _through_neighbours(
    draft: Draft, bound: Bound, scales: Sequence[_Scale], reading: Reading, survey: Survey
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
            for s in _scales(moved, survey)
            if isinstance(s.measure, Property) and (named or (s.is_money and not _is_dated(bound, reading)))
        ]
        note = f"“{reading.sentence.quote(bound.span)}” was checked for each {step.kinds[0].text} on its own."
        for kept in _bounded(moved, bound, figures, reading):
            back = Intersect(draft.plan, Follow(kept.plan, measure.relation, Direction.OUT))
            yield kept.then(
                back, members=draft.members, notes=(*draft.notes, note), liberty=kept.liberty + 0.1
            )


def _during(draft: Draft, bound: Bound, scales: Sequence[_Scale]) -> Iterator[Draft]:
    """ "In 2010" also holds for a fact that started before and ended after."""
    edges = [scale for scale in scales if isinstance(scale.measure, EdgeValue) and scale.is_time]
    opens = next((s.measure for s in edges if s.step and "start" in s.step.label.concepts), None)
    closes = next((s.measure for s in edges if s.step and "end" in s.step.label.concepts), None)
    if opens and closes and bound.comparison == "=" and bound.quantity.end:
        started = _filter(draft.plan, opens, (Condition(Comparison.LESS, bound.quantity.end),))
        plan = _filter(started, closes, (Condition(Comparison.AT_LEAST, bound.quantity.value),))
        yield draft.then(plan, None, bound.span)


def _ranked(draft: Draft, cue: Cue, scales: Sequence[_Scale], bounds: Sequence[Bound]) -> Iterator[Draft]:
    if len(draft.members) == 1 and draft.echoes:
        return
    n, spans = 1, [cue.span]
    for bound in bounds:
        beside = -2 <= bound.span.start - cue.span.start <= len(cue.span)
        if (
            beside
            and bound.comparison == "="
            and bound.quantity.value.text.isdigit()
            and not bound.quantity.end
        ):
            n, spans = max(int(bound.quantity.value.text), 1), [cue.span, bound.span]
    senses = [(scale, sense) for scale in scales if (sense := _sense(cue, scale))]
    # "The longest" is about a length where there is one, whatever word comes next.
    meant = [pair for pair in senses if pair[1][1] >= _MEANT and "any" not in cue.ranks]
    for scale, (largest, sure) in meant or senses:
        plan = Top(draft.plan, scale.measure, largest, n)
        yield draft.then(plan, scale.called_for(cue.span, sure), *spans, echoes=False)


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
    scales: Sequence[_Scale],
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
                (_sense(rankings[0], scale), [cue.span, rankings[0].span]) if rankings else (None, [])
            )
        facts = survey.graph.facts(Follow(other.plan, scale.measure.relation), 1) if sense else []
        if sense and facts:
            condition = Condition(Comparison.GREATER if sense[0] else Comparison.LESS, facts[0].object)
            both = draft.with_mention(replace(other, premises=(*other.premises, facts[0])))
            yield both.then(
                Filter(draft.plan, scale.measure, (condition,)), scale.called_for(cue.span, sense[1]), *spans
            )
