"""The table and the reading of an answer that no query gave."""

from dataclasses import replace

from factwalk.events import Answer
from factwalk.graphs import plans
from factwalk.graphs.base import Graph
from factwalk.graphs.plan_sentence import heading, measure_words, sentence
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Follow, Plan, Start, Top
from factwalk.graphs.terms import Term

_MOST_RANKED = 100


def with_table(answer: Answer, graph: Graph) -> Answer:
    """A grounded answer's values as rows. A ranking has its figure beside each name."""
    if not answer.grounded or answer.columns or not answer.values:
        return answer
    # A program may be only a part of what was asked, or just what a follow-up can start from.
    plan = answer.program if answer.program and describe(answer.program) == answer.plan else None
    columns = [heading(plan) if plan else "value"]
    rows: list[list[str | None]] = [[value] for value in answer.values]
    if isinstance(plan, Top) and not isinstance(plan.measure, plans.Itself) and len(rows) <= _MOST_RANKED:
        columns.append(measure_words(plan.measure))
        rows = [[str(member), _figure(graph, plan, member)] for member in graph.evaluate(plan).terms]
    reading = answer.reading or (sentence(plan) if plan else answer.plan and f"Looked up: {answer.plan}.")
    return replace(
        answer,
        columns=columns,
        rows=rows,
        units=[*(answer.units or [""]), *[""] * len(columns[1:])],
        reading=reading,
    )


def _figure(graph: Graph, ranking: Top, member: Term) -> str | None:
    alone, figure = Start((member,)), list[Plan]()
    match ranking.measure:
        case plans.Property(relation):
            figure = [Top(Follow(alone, relation), plans.Itself(), ranking.largest)]
        case plans.Degree() as degree:
            figure = [plans.Count(plans.step_of(alone, degree))]
        case plans.Subtotal() as part:
            figure = [plans.Total(plans.step_of(alone, part), part.of, part.average)]
        case plans.EdgeValue(key) if isinstance(ranking.source, Follow):
            values = plans.Qualifier(replace(ranking.source, target=alone), key)
            figure = [Top(values, plans.Itself(), ranking.largest)]
    return next((str(term) for plan in figure for term in graph.evaluate(plan).terms), None)
