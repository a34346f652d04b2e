"""Answers by a lesson where one fits, and otherwise by the method."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import wraps
from itertools import chain
from typing import TYPE_CHECKING

from factwalk.answering.choices import chosen
from factwalk.answering.lessons.lesson import Lesson, lessons_in
from factwalk.answering.lessons.prompts import SAME, VERDICTS, ask_the_same
from factwalk.answering.question import MAX_QUESTION_LENGTH, Method, Question
from factwalk.answering.runner import events_of
from factwalk.events import Answer, Event, Remark, Restated
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.text import words

if TYPE_CHECKING:
    from factwalk.answering.lessons.transfer import Transfer

_NOTE = "This reading of the question was confirmed."


def with_lessons(method: Method) -> Method:
    @wraps(method)
    def answer(question: Question, graph: Graph, model: Model) -> Iterator[Event]:
        lessons = lessons_in(graph.curation) if graph.curation and not question.seeds else []
        with closing(events_of(method, question, graph, model)) as events:
            # A follow-up is compared as the whole question, which the method's first event gives.
            first = [next(events)] if lessons and question.history else []
            restated = "".join(event.question for event in first if isinstance(event, Restated))
            whole = replace(question, text=restated[:MAX_QUESTION_LENGTH]) if restated.strip() else question
            if not (found := lessons and _learnt(lessons, whole, graph, model)):
                yield from chain(first, events)
                return
        lesson, learnt = found
        yield from first if restated else ()
        yield Remark(f"This asks the same as lesson {lesson.number}.")
        yield replace(learnt, question=question.text, restated=restated, notes=[*learnt.notes, _NOTE])

    return answer


def _learnt(
    lessons: Sequence[Lesson], question: Question, graph: Graph, model: Model
) -> tuple[Lesson, Answer] | None:
    from factwalk.answering.lessons.transfer import Asked

    asked = Asked(question, graph)
    transfers = [transfer for lesson in reversed(lessons) for transfer in asked.transfers(lesson)]
    for transfer in _likest_first(question.text, transfers, model):
        if answer := asked.answer(transfer):
            same = transfer.is_verbatim or _asks_the_same(transfer.question, question.text, model)
            return (transfer.lesson, answer) if same else None
    return None


def _likest_first(text: str, transfers: Sequence["Transfer"], model: Model) -> list["Transfer"]:
    if model.embedder and len(transfers) > 1:
        vectors = model.embedder.embed([text, *(transfer.question for transfer in transfers)])
        scores = list(map(float, vectors[1:] @ vectors[0]))
    else:
        own, others = set(words(text)), [set(words(transfer.question)) for transfer in transfers]
        scores = [len(own & other) / (len(own | other) or 1) for other in others]
    # Of those in the very same words, one that needs no other name knows best.
    ranked = sorted(
        zip(transfers, scores, strict=True),
        key=lambda pair: (
            not pair[0].is_verbatim,
            not pair[0].is_unchanged or not pair[0].is_verbatim,
            -pair[1],
        ),
    )
    return [transfer for transfer, _ in ranked]


def _asks_the_same(learnt: str, asked: str, model: Model) -> bool:
    return chosen(model, ask_the_same(learnt, asked), VERDICTS) == SAME
