"""A plan's result as an `Answer`, or as one of the readings of an unsure one."""

from collections.abc import Sequence

from factwalk.answering.stock import listed
from factwalk.events import Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.evidence import evidence
from factwalk.graphs.plan_sentence import heading, sentence
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Exists, Follow, Plan, Property, Total
from factwalk.graphs.terms import Fact, Kind, Literal, Term
from factwalk.graphs.view.figures import currency_in, with_unit
from factwalk.text.tokens import tokenize

MOST_VALUES = 10_000
_MOST_FACTS_A_STEP = 1000


def plan_answer(
    question: str, plan: Plan, graph: Graph, premises: Sequence[Fact] = (), notes: Sequence[str] = ()
) -> Answer:
    """`premises` are the facts by which the question's names were found."""
    result = graph.evaluate(plan, MOST_VALUES)
    values, notes = [str(term) for term in result.terms], list(notes)
    if not result.complete:
        notes.append("A limit cut the result, so the graph may hold more.")
    if len(values) > _MOST_FACTS_A_STEP:
        notes.append(f"The facts shown are those of the first {_MOST_FACTS_A_STEP:,} values.")
    language, unit = tokenize(question).language, _unit(plan, result.terms)
    shown = [with_unit(value, unit) for value in values]
    if not values:
        text = language.phrases["none"]
        notes.append(f"Nothing is recorded for: {describe(plan)}")
    else:
        text = language.phrases[values[0]] if isinstance(plan, Exists) else listed(shown, language)
    return Answer(
        question,
        text,
        values,
        grounded=bool(values),
        complete=result.complete,
        plan=describe(plan),
        notes=list(dict.fromkeys(notes)),
        evidence=list(dict.fromkeys([*premises, *evidence(graph, plan, _MOST_FACTS_A_STEP)])),
        program=plan,
        units=[unit],
        reading=sentence(plan),
    )


def _unit(plan: Plan, terms: Sequence[Term]) -> str:
    match plan:
        case Follow(relation=relation) | Total(measure=Property(relation)):
            are_numbers = all(isinstance(term, Literal) and term.kind is Kind.NUMBER for term in terms)
            return currency_in(str(relation)) if are_numbers else ""
    return ""


def plan_alternative(plan: Plan, graph: Graph) -> Alternative:
    values = [str(term) for term in graph.evaluate(plan, MOST_VALUES).terms]
    return Alternative(sentence(plan), values, [heading(plan)], [[value] for value in values], program=plan)


def as_alternative(answer: Answer) -> Alternative:
    rows = answer.rows or [[value] for value in answer.values]
    program = None if answer.query else answer.program
    return Alternative(
        answer.reading, answer.values, answer.columns or ["value"], rows, answer.query, program
    )
