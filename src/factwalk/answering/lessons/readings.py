"""A reading as an answer."""

from factwalk.answering.question import Question
from factwalk.answering.tables import table_answer
from factwalk.events import Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.evidence import evidence
from factwalk.graphs.plan_sentence import sentence
from factwalk.graphs.plan_text import describe
from factwalk.graphs.view import View


def answer_of(question: Question, alternative: Alternative, graph: Graph) -> Answer:
    if (plan := alternative.program) is None:
        view = View(graph)
        return table_answer(view, view.run(alternative.query or ""), question.text)
    result = graph.evaluate(plan)
    values = list(dict.fromkeys(map(str, result.terms)))
    return Answer(
        question.text,
        ", ".join(values),
        values,
        grounded=bool(values),
        complete=result.complete,
        plan=describe(plan),
        evidence=evidence(graph, plan),
        program=plan,
        reading=sentence(plan),
    )
