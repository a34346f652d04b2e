"""Carries a lesson over to a question: its names and figures take the place of the lesson's own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

from factwalk.answering.lessons.figures import carried, figures_in, has_other_dates, unread
from factwalk.answering.lessons.forms import Cells, PlanForm, QueryForm
from factwalk.answering.lessons.lesson import Json, Lesson, wording
from factwalk.answering.mentions import Mention, link
from factwalk.answering.picks import answer_of
from factwalk.answering.question import Question
from factwalk.errors import InputError
from factwalk.events import Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.plan_json import plan_to_json
from factwalk.graphs.plans import Plan
from factwalk.text import words

_MOST_WAYS = 24

# Where some words begin and end in a question.
_Span = tuple[int, int]


class _Name(NamedTuple):
    span: _Span
    mention: Mention


@dataclass(frozen=True)
class Transfer:
    """`question` is the lesson's with the new names and figures, and `reading` answers it."""

    lesson: Lesson
    question: str
    reading: Alternative
    # Whether that is just what was asked, so that no model has to compare the two.
    is_verbatim: bool

    @property
    def is_unchanged(self) -> bool:
        return wording(self.question) == wording(self.lesson.question)


class Asked:
    """A question with its names."""

    def __init__(self, question: Question, graph: Graph) -> None:
        self._question, self._text, self._today, self._graph = question, question.text, question.today, graph
        found = ((self._text.find(mention.text), mention) for mention in link(self._text, graph))
        self._names = [_Name((at, at + len(m.text)), m) for at, m in found if at >= 0]

    @cached_property
    def _cells(self) -> Cells:
        return Cells(self._graph)

    def anatomy(self, query: str | None, program: Plan | None) -> Json:
        """What a lesson keeps on how this question and its reading hang together."""
        form = self._form(query, plan_to_json(program) if program else None, {})
        slots: list[Json] = []
        for span, mention in self._names:
            if _are_apart([span, *(slot["span"] for slot in slots)]) and (
                slot := form.slot(mention.text, mention.terms)
            ):
                slots.append({"span": span, **slot})
        figures = figures_in(_blanked(self._text, [slot["span"] for slot in slots]), self._today)
        return {
            "for_one_day": has_other_dates(form.values(), figures),
            "slots": sorted(slots, key=lambda slot: slot["span"]),
            "nodes": form.references() if isinstance(form, PlanForm) else {},
        }

    def transfers(self, lesson: Lesson) -> list[Transfer]:
        """The way to read this question by the lesson, if there is one. One that no longer runs has none."""
        if lesson.for_one_day and lesson.asked != self._today.isoformat():
            return []
        try:
            found = list(filter(None, (self._transfer(lesson, *way) for way in self._ways(lesson))))
        except InputError:
            return []
        # Which day it means lies in the wording alone.
        return [one for one in found if one.is_verbatim][:1] or ([] if lesson.for_one_day else found[:1])

    def answer(self, transfer: Transfer) -> Answer | None:
        try:
            answer = answer_of(self._question, transfer.reading, self._graph)
        except InputError:
            return None
        return answer if answer.grounded else None

    def _form(self, query: str | None, program: Json | None, nodes: dict[str, Json]) -> QueryForm | PlanForm:
        return QueryForm(query, self._cells) if query else PlanForm(program or {}, self._graph, nodes)

    def _ways(self, lesson: Lesson) -> Iterator[tuple[list[_Name], list[Any]]]:
        """A name for each slot, with what it fills in. Names in the lesson's own order come first."""
        form = self._form(lesson.query, lesson.program, lesson.nodes)
        choices = [
            [(name, filling) for name in self._names if (filling := form.filling(slot, name.mention.terms))]
            for slot in lesson.slots
        ]
        ways = [way for way in islice(product(*choices), _MOST_WAYS) if _are_apart([n.span for n, _ in way])]
        for way in sorted(ways, key=lambda way: [n.span for n, _ in way] != sorted(n.span for n, _ in way)):
            yield [name for name, _ in way], [filling for _, filling in way]

    def _transfer(self, lesson: Lesson, names: Sequence[_Name], fillings: Sequence[Any]) -> Transfer | None:
        spans, own = [name.span for name in names], [slot["span"] for slot in lesson.slots]
        old = figures_in(_blanked(lesson.question, own), date.fromisoformat(lesson.asked))
        new = figures_in(_blanked(self._text, spans), self._today)
        form = self._form(lesson.query, lesson.program, lesson.nodes)
        form.fill({key: value for filling in fillings for key, value in filling.items()})
        if (values := carried(form.values(), old, new)) is None:
            return None
        question = lesson.question
        pairs = zip([*own, *(f[:2] for f in old)], [*spans, *(f[:2] for f in new)], strict=True)
        for (start, end), (first, last) in sorted(((tuple(a), b) for a, b in pairs), reverse=True):
            question = question[:start] + self._text[first:last] + question[end:]
        # A name or a figure that the lesson has no place for would go unheeded.
        said = set(words(question))
        strays = [m for _, m in self._names if m.firm and m.whole and not said.issuperset(words(m.text))]
        if strays or unread(question) != unread(self._text):
            return None
        return Transfer(lesson, question, form.reading(values), wording(question) == wording(self._text))


def _are_apart(spans: Sequence[_Span]) -> bool:
    return all(a[1] <= b[0] or b[1] <= a[0] for at, a in enumerate(spans) for b in spans[:at])


def _blanked(text: str, spans: Sequence[_Span]) -> str:
    """The digits of a name are no figure."""
    for start, end in spans:
        text = text[:start] + "x" * (end - start) + text[end:]
    return text
