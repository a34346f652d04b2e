"""What the members of a set can be measured by."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from factwalk.answering.language.lexicon import stem
from factwalk.answering.reading import Cue, Reading
from factwalk.answering.walk.drafts import Draft, Role, Step
from factwalk.answering.walk.hops import hop_step
from factwalk.answering.walk.labels import is_date, is_number, is_time, label_of
from factwalk.answering.walk.survey import Survey
from factwalk.graphs.plans import (
    Condition,
    Degree,
    Direction,
    EdgeValue,
    Filter,
    Follow,
    Itself,
    Measure,
    Property,
    SetPlan,
)
from factwalk.graphs.terms import Literal, Node, Term

MEANT = 0.9


@dataclass(frozen=True)
class Scale:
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

    @property
    def is_figure(self) -> bool:
        return isinstance(self.measure, Property) and not self.is_time and not self.is_code

    def called_for(self, anchor: range, implied: float = 0.0) -> Step | None:
        if isinstance(self.measure, EdgeValue) and implied >= MEANT:
            # Where both have a length, "the longest link" is about the edge and not its far end.
            implied = 1.0
        return self.step and replace(self.step, anchor=anchor, implied=implied)


def scales_of(draft: Draft, survey: Survey) -> Iterator[Scale]:
    first = draft.members[0]
    if isinstance(first, Literal):
        if first.magnitude is not None:
            yield Scale(Itself(), None, first)
        return
    for offer in survey.offers(draft.plan):
        step = replace(hop_step(draft, offer, survey), role=Role.MEASURE, profile="", implied=0.0)
        sample = offer.samples[0].object
        if offer.direction is Direction.OUT and (is_number(sample) or is_date(sample)):
            yield Scale(Property(offer.relation), step, sample)
        elif isinstance(sample, Node):
            yield Scale(Degree(offer.relation, offer.direction), step, Literal.of_number(1))
    if isinstance(draft.plan, Follow):
        for key, value in dict(
            pair for fact in survey.qualified(draft.plan) for pair in fact.qualifiers
        ).items():
            if is_number(value) or is_date(value):
                yield Scale(EdgeValue(key), Step(Role.MEASURE, label_of(key)), value)


def unsaid(scales: Sequence[Scale]) -> list[Scale]:
    """What a question measures by if it does not say: money, or else the only figure."""
    figures = [scale for scale in scales if scale.is_figure]
    return [scale for scale in scales if scale.is_money] or figures[: len(figures) == 1]


def affordable(scales: list[Scale], draft: Draft, reading: Reading, survey: Survey) -> list[Scale]:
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


def sense_of(cue: Cue, scale: Scale) -> tuple[bool, float] | None:
    """Whether a ranking word wants more of this scale, and how surely it means this scale."""
    ranks = cue.ranks
    ideas = scale.step.label.concepts if scale.step else frozenset()
    if scale.is_time:
        return (ranks["time"], 0.8 if ideas & {"birth", "start"} else 0.6) if "time" in ranks else None
    if isinstance(scale.measure, Degree):
        if "frequency" in ranks:
            return ranks["frequency"], 0.6
        return (ranks["any"], 0.0) if "any" in ranks else (ranks["size"], 0.1) if "size" in ranks else None
    if meant := sorted(ideas & ranks.keys()):
        return ranks[meant[0]], MEANT
    return next(
        ((largest, 0.0) for concept, largest in ranks.items() if concept not in ("time", "age", "frequency")),
        None,
    )


def filtered(plan: SetPlan, measure: Measure, conditions: tuple[Condition, ...]) -> SetPlan:
    """A bound on a qualifier narrows the facts themselves, so that later steps read only those."""
    if isinstance(measure, EdgeValue) and isinstance(plan, Follow):
        return replace(plan, where=plan.where + tuple((measure.key, condition) for condition in conditions))
    return Filter(plan, measure, conditions)
