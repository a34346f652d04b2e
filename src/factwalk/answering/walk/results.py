"""Runs the chosen plans, and makes the answer from what they yield."""

from collections.abc import Generator, Sequence
from functools import reduce
from typing import cast

from factwalk.answering.language.tokens import tokenize
from factwalk.answering.question import Question
from factwalk.answering.walk.choosing import Candidate
from factwalk.answering.walk.passages import Writer
from factwalk.answering.walk.wording import listed, written
from factwalk.events import Answer, Event
from factwalk.graphs.base import Graph
from factwalk.graphs.evidence import evidence
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Plan, SetPlan, Unite
from factwalk.models.base import Model

MOST_VALUES = 10_000
_MOST_FACTS_A_STEP = 1000
# A longer list reads best as a list.
_MOST_VALUES_WORDED = 5
_UNCHECKED, _UNANSWERED = "The plan does not check", "Part of the question is unanswered."


def is_partial(answer: Answer) -> bool:
    """Whether the walk left some of the question's words unchecked or unanswered."""
    return any(note.startswith((_UNCHECKED, _UNANSWERED)) for note in answer.notes)


def result(
    question: Question, chosen: Sequence[Candidate], unanswered: Sequence[str], graph: Graph, model: Model
) -> Generator[Event, None, Answer]:
    """`chosen` has a plan for each part of the question, and `unanswered` a reason for each that has none."""
    plans = list(dict.fromkeys(candidate.draft.program for candidate in chosen))
    results = [graph.evaluate(plan, MOST_VALUES) for plan in plans]
    terms = list(dict.fromkeys(term for found in results for term in found.terms))
    premises = [fact for candidate in chosen for fact in candidate.draft.premises]
    facts = list(
        dict.fromkeys([*premises, *(f for plan in plans for f in evidence(graph, plan, _MOST_FACTS_A_STEP))])
    )

    notes = [note for candidate in chosen for note in candidate.draft.notes]
    notes += [f"{_UNCHECKED} “{words}”." for candidate in chosen for words in candidate.doubts.unused]
    notes += [f"{_UNANSWERED} {reason}" for reason in unanswered]
    if cut := not all(found.complete for found in results):
        notes.append("A limit cut the result, so the graph may hold more.")
    if len(terms) > _MOST_FACTS_A_STEP:
        notes.append(f"The facts shown are those of the first {_MOST_FACTS_A_STEP:,} values.")

    language = tokenize(question.text).language
    text = listed(terms, language) if terms else language.phrases["none"]
    plain = any(candidate.draft.ending for candidate in chosen) or len(facts) > 4 * _MOST_VALUES_WORDED
    if 0 < len(terms) <= _MOST_VALUES_WORDED and not plain and model.profile.fluent:
        text = (yield from written(question.text, Writer(200).sentences(facts), terms, model, 120)) or text
    program: Plan = plans[0]
    if not any(candidate.draft.ending for candidate in chosen):
        program = reduce(Unite, cast(list[SetPlan], plans))
    return Answer(
        question.text,
        text,
        [str(term) for term in terms],
        grounded=bool(terms),
        complete=not cut,
        plan="; ".join(map(describe, plans)),
        notes=list(dict.fromkeys(notes)),
        evidence=facts,
        program=program,
    )
