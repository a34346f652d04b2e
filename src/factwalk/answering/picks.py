"""A reading that the user picked, as a grounded answer."""

from dataclasses import replace

from factwalk.answering.plan_answers import plan_answer
from factwalk.answering.question import Question
from factwalk.answering.tables import settled_answer
from factwalk.errors import InputError
from factwalk.events import Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.view import TableView


def picked(question: Question, graph: Graph) -> Answer | None:
    """If the message is the number of one of the last answer's readings, that reading's answer."""
    number = question.text.strip().rstrip(".)")
    # After a pick the readings are still on the screen, and the user may try another.
    for earlier in reversed(question.history):
        if (index := {str(n + 1): n for n in range(len(earlier.alternatives))}.get(number)) is not None:
            whole = earlier.restated or earlier.question
            answer = answer_of(replace(question, text=whole), earlier.alternatives[index], graph)
            return replace(answer, question=question.text, restated=whole)
        if not earlier.question.strip().rstrip(".)").isdecimal():
            break
    return None


def answer_of(question: Question, alternative: Alternative, graph: Graph) -> Answer:
    """Runs the reading again, since it holds no evidence and the graph may have changed."""
    if alternative.query:
        view = TableView(graph)
        return settled_answer(view, view.run(alternative.query), question.text)
    if alternative.program is None:
        raise InputError("This reading has no query or plan to run. Ask the question again.")
    return plan_answer(question.text, alternative.program, graph)
