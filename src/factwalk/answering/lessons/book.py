"""Confirms, lists, removes and exports a graph's lessons."""

import json
from datetime import date

from factwalk.addresses import Address
from factwalk.addresses.graphs import opened_graph
from factwalk.answering.lessons.lesson import LESSONS, Json, Lesson, lessons_in, wording
from factwalk.answering.question import Question
from factwalk.errors import InputError
from factwalk.events import Alternative, Answer
from factwalk.graphs.base import Graph
from factwalk.graphs.curation.live import curation_of
from factwalk.graphs.plan_json import plan_to_json
from factwalk.text import decoded


def confirm(
    question: str,
    reading: Answer | Alternative,
    graph: Graph | Address | None = None,
    today: date | None = None,
) -> Lesson:
    """Learn that `question` is answered by the `query` of `reading`, or else by its `program`.

    For a follow-up, give the whole question that it was taken for. `today` is the day it was asked on. It
    replaces an earlier lesson for the same question. Raises `InputError` if the reading gives no answer.
    """
    from factwalk.answering.lessons.transfer import Asked
    from factwalk.answering.picks import answer_of

    asked = Question(decoded(question, "question").strip(), today=today or date.today())
    query, program = reading.query, None if reading.query else reading.program
    if not (query or program):
        raise InputError("This answer has neither a query nor a plan, so there is no reading to learn.")
    with opened_graph(graph) as opened, opened.snapshot() as view:
        curation = curation_of(opened)
        answer = answer_of(asked, Alternative(reading.reading, query=query, program=program), view)
        if not answer.grounded:
            raise InputError("This reading gives no answer from the graph, so it was not learnt.")
        entry = {
            "asked": asked.today.isoformat(),
            "question": asked.text,
            "reading": answer.reading or reading.reading,
            "query": query,
            "program": program and plan_to_json(program),
        }
        entry |= Asked(asked, view).anatomy(query, program)
        same = (old.number for old in lessons_in(curation) if wording(old.question) == wording(asked.text))
        return Lesson(**curation.add(LESSONS, entry, next(same, None)))


def list_lessons(graph: Graph | Address | None = None) -> list[Lesson]:
    """Oldest first."""
    with opened_graph(graph) as opened:
        return lessons_in(curation_of(opened))


def remove_lesson(number: int, graph: Graph | Address | None = None) -> Lesson:
    with opened_graph(graph) as opened:
        return Lesson(**curation_of(opened).remove(LESSONS, number))


def export_lessons(graph: Graph | Address | None = None) -> str:
    """JSON Lines for `eval`: each question with what its reading gives now.

    One whose reading gives nothing today has no expected answer, and so is asked but not scored.
    """
    from factwalk.answering.lessons.transfer import Asked

    lines = []
    with opened_graph(graph) as opened, opened.snapshot() as view:
        for lesson in lessons_in(curation_of(opened)):
            asked, case = Asked(Question(lesson.question), view), Json(id=f"lesson-{lesson.number}")
            case["question"] = lesson.question
            own = next((one for one in asked.transfers(lesson) if one.is_verbatim), None)
            if (answer := own and asked.answer(own)) and answer.values:
                case |= {"rows": answer.rows} if len(answer.columns) > 1 else {"answers": answer.values}
            lines.append(json.dumps(case, ensure_ascii=False) + "\n")
    return "".join(lines)
