"""All that is known of one question while its paths are made."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from functools import cached_property
from weakref import WeakKeyDictionary

from factwalk.answering.choices import chosen, shares
from factwalk.answering.fact_text import name_of, wording
from factwalk.answering.intent import Ask, Intent
from factwalk.answering.likeness import Likeness
from factwalk.answering.mentions import Mention
from factwalk.answering.paths import prompts
from factwalk.answering.paths.surroundings import relations_around
from factwalk.answering.periods import Period
from factwalk.answering.question import Question
from factwalk.answering.stated_types import with_stated_types
from factwalk.answering.survey import Survey
from factwalk.graphs.plans import Comparison, Condition
from factwalk.graphs.terms import Kind, Literal, Relation
from factwalk.models.base import Model
from factwalk.text import spoken, words
from factwalk.text.quantities import place_in_order, quantities
from factwalk.text.tokens import Sentence, stems, tokenize

# A longer name is cut, in the question and in the samples alike, since each path pays for reading it.
_LONGEST_NAME, _CUT_NAME = 5, 3
# A kind of question that the model believes less is not proposed.
_POSSIBLE = 0.03
_SURELY_OPEN, _SURELY_ONE = -2.0, 0.7
_MOST_FIGURES = 3
_NAMESAKES = 4
_MOST_TYPES, _TYPES_COMPARED = 2, 300
_RELATIONS_SHOWN = 20

_natures: WeakKeyDictionary[Model, dict[str, str]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Limit:
    """A figure or a period of the question, as a test on values; or else a list's length, or a place."""

    span: range
    value: Literal
    words: str
    conditions: tuple[Condition, ...]
    # It can be compared with a date.
    timely: bool
    is_place: bool = False


@dataclass
class Scene:
    question: Question
    mentions: Sequence[Mention]
    survey: Survey
    model: Model
    # None where no call may be spent on a shortlist.
    intent: Intent | None
    sentence: Sentence = field(init=False)
    _period: tuple[Limit, ...] | None = field(init=False, default=None)

    def __post_init__(self) -> None:
        self.sentence = tokenize(self.question.text)
        if self.intent:
            self.survey = with_stated_types(self.survey)

    @cached_property
    def likeness(self) -> Likeness:
        named = {i for mention in self.names for i in mention.span}
        spelled = stems(" ".join(mention.text for mention in self.names))
        needs = [need for need in (self.intent.needs if self.intent else ()) if not stems(need) <= spelled]
        return Likeness(self.sentence, named, needs, self.model.embedder)

    @cached_property
    def names(self) -> list[Mention]:
        """The mentions that an answer must use. They do not overlap."""
        kept: list[Mention] = []
        # A short phrase that is some property's value gives way to a name in it.
        for mention in sorted(
            self.mentions, key=lambda m: len(m.span) < _LONGEST_NAME and isinstance(m.terms[0], Literal)
        ):
            if (
                mention.firm
                and not self._is_type(mention)
                and all(set(mention.span).isdisjoint(other.span) for other in kept)
            ):
                kept.append(mention)
        return sorted(kept, key=lambda mention: mention.span.start)

    @cached_property
    def likely_types(self) -> list[str]:
        sizes = self.survey.types
        types = sorted(sizes, key=lambda name: (-sizes[name], name))[:_TYPES_COMPARED]
        self.likeness.prepare((spoken(name), ()) for name in types)
        return sorted(types, key=lambda name: -self.likeness.best(spoken(name)))[:_MOST_TYPES]

    @cached_property
    def picks(self) -> Mapping[str, float]:
        """The model's belief that each relation nearby holds the answer. This works in any language."""
        if not (self.intent and self.model.profile.weighs and any(self._around)):
            return {}
        self.likeness.prepare((said, ()) for level in self._around for said in level)
        near = [w for level in self._around for w in sorted(level, key=lambda w: -self.likeness.best(w))]
        prompt, options = prompts.field_with_answer(self.text, near[:_RELATIONS_SHOWN])
        return dict(zip(options, self.model.choose(prompt, options).probabilities or (), strict=False))

    @cached_property
    def _around(self) -> list[list[str]]:
        mentions = self.names or self.mentions
        terms = [*self.question.seeds, *(term for mention in mentions for term in mention.terms[:_NAMESAKES])]
        for name in () if self.names or self.question.seeds else self.likely_types:
            terms += self.survey.result(self.survey.of_type(name)).terms[:_NAMESAKES]
        return relations_around(
            list(dict.fromkeys(terms)), self.question.depth, _RELATIONS_SHOWN, self.survey
        )

    @cached_property
    def text(self) -> str:
        """The question as it is weighed."""
        text = self.sentence.text
        for mention in self.names:
            text = text.replace(mention.text, self.short(mention), 1)
        return name_of(text, 400)

    def means_type(self, mention: Mention) -> bool:
        """Whether the words are a type's name, though some node or value has them too."""
        return self.survey.is_type(mention.terms[0]) or (not mention.firm and self._is_type(mention))

    def _is_type(self, mention: Mention) -> bool:
        said = stems(mention.text)
        return any(said == name or (said and said < name and not mention.whole) for name in self._type_stems)

    @cached_property
    def _type_stems(self) -> list[set[str]]:
        return [stems(spoken(name)) for name in self.survey.types]

    def short(self, mention: Mention) -> str:
        is_long = len(mention.span) > _LONGEST_NAME
        return name_of(self.sentence.quote(mention.span[:_CUT_NAME]) if is_long else mention.text, 80)

    def belief(self, ask: Ask) -> float:
        if not self.intent:
            return float(ask is Ask.LOOK_UP)
        if ask is not Ask.WHETHER:
            return self.intent.belief[ask]
        # A link between two named things may be asked as a test.
        belief = self.intent.belief[ask] + self.intent.belief[Ask.CONNECT]
        return belief if belief < _POSSIBLE or self.intent.closedness > _SURELY_OPEN else 0.0

    def may(self, ask: Ask) -> bool:
        return self.belief(ask) >= _POSSIBLE

    def nature(self, relation: Relation) -> str:
        """Whether the relation holds both ways or passes on, which only its meaning tells."""
        known, said = _natures.setdefault(self.model, {}), wording(relation)
        if said not in known and self.intent:
            known[said] = chosen(self.model, *prompts.nature(said, self.model)) or prompts.NEITHER
        return known.get(said, prompts.NEITHER)

    def lists(self, first: str, second: str) -> bool:
        """Whether two names play the same part, as they do not in "from A to B"."""
        asked = prompts.same_part(self.text, first, second)
        return not self.intent or chosen(self.model, *asked) != prompts.DIFFERENT

    def asks_for_one(self) -> bool:
        """Whether the question surely has just one part."""
        return shares(self.model, *prompts.number_of_parts(self.text, self.model))[0] > _SURELY_ONE

    @cached_property
    def bounds(self) -> list[Limit]:
        if not self.intent:
            return []
        in_names = frozenset(i for m in self.names if not m.text.isdigit() for i in m.span)
        found = []
        for span, value, end in quantities(self.sentence, in_names)[:_MOST_FIGURES]:
            said = self.sentence.quote(span)
            use = chosen(self.model, *prompts.use_of_figure(self.text, said)) or prompts.EXACTLY
            test = said if use == prompts.EXACTLY else f"{use} {said}"
            found.append(Limit(span, value, test, _conditions(use, value, end), end is not None))
        if place := place_in_order(self.sentence, in_names):
            found.append(
                Limit(place.span, place.value, self.sentence.quote(place.span), (), False, is_place=True)
            )
        return found

    def meet_date(self) -> tuple[Limit, ...]:
        """The question's period. It is asked for only once a path has met a date."""
        if self._period is None:
            period = self.intent and self.intent.period
            self._period = self._as_bounds(period) if period else ()
        return self._period

    @property
    def has_met_date(self) -> bool:
        return self._period is not None

    def _as_bounds(self, period: Period) -> tuple[Limit, ...]:
        first, end = (Literal(str(day), Kind.DATE) for day in (period.first, period.last + timedelta(1)))
        # Where the question words it otherwise, it stands after the last word.
        keys, name = [token.key for token in self.sentence.tokens], words(period.name)
        at = next((at for at in range(len(keys)) if keys[at : at + len(name)] == name), None)
        span = range(len(keys), len(keys) + 1) if at is None else range(at, at + len(name))
        days = Limit(span, first, period.name, _conditions(prompts.EXACTLY, first, end), True)
        # No path tests the time of day, so each falls short of it, and a query has to answer.
        hours = Limit(range(len(keys) + 1, len(keys) + 2), first, period.part, (), False)
        return (days, hours) if period.part else (days,)

    @property
    def limits(self) -> tuple[Limit, ...]:
        """The bounds, and the period if some path has met a date by now."""
        return (*self.bounds, *(self._period or ()))


def _conditions(use: str, value: Literal, end: Literal | None) -> tuple[Condition, ...]:
    """`end` is where the period that begins at `value` stops."""
    start = Condition(Comparison.AT_LEAST, value)
    up_to = Condition(Comparison.LESS, end) if end else Condition(Comparison.AT_MOST, value)
    return {
        prompts.MORE: (Condition(Comparison.AT_LEAST, end) if end else Condition(Comparison.GREATER, value),),
        prompts.LESS: (Condition(Comparison.LESS, value),),
        prompts.AT_LEAST: (start,),
        prompts.AT_MOST: (up_to,),
        prompts.EXACTLY: (start, up_to) if end else (Condition(Comparison.EQUAL, value),),
    }.get(use, ())
