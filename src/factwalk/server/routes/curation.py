"""What the operator teaches a graph: corrections, synonyms and confirmed readings."""

from fastapi import APIRouter, Response

from factwalk import corrections
from factwalk.answering import lessons
from factwalk.errors import InputError
from factwalk.graphs.base import Graph
from factwalk.server import schemas
from factwalk.server.chat.review import Review
from factwalk.server.failures import problem
from factwalk.server.served.service import Service
from factwalk.server.web.responses import download, json_response

_CHOICES = 30


def curation_routes(service: Service, review: Review) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["operator"])

    def opened(graph: str) -> Graph:
        return service.graph(graph).current()

    @router.get("/graphs/{graph}/corrections", response_model=list[schemas.Correction])
    def list_corrections(graph: str) -> Response:
        return json_response([one.to_json() for one in corrections.list_corrections(opened(graph))])

    @router.post("/graphs/{graph}/corrections", response_model=schemas.Correction)
    def correct(graph: str, body: schemas.Correct) -> Response:
        """As `factwalk correct`. The failure for an ambiguous name has the `choices`."""
        try:
            made = corrections.correct(
                body.subject,
                body.relation,
                *body.values,
                action=body.action,
                new=body.new,
                graph=opened(graph),
            )
        except corrections.AmbiguousName as error:
            choices = [choice._asdict() for choice in error.choices[:_CHOICES]]
            return json_response(
                {"error": {**problem(error), "ambiguous": error.name, "choices": choices}}, 400
            )
        return json_response(made.to_json())

    @router.delete("/graphs/{graph}/corrections/{number}", status_code=204)
    def undo_correction(graph: str, number: int) -> None:
        corrections.undo_correction(number, opened(graph))

    @router.get("/graphs/{graph}/synonyms", response_model=list[schemas.Entry])
    def list_synonyms(graph: str) -> Response:
        return json_response([one.to_json() for one in corrections.list_synonyms(opened(graph))])

    @router.post("/graphs/{graph}/synonyms", response_model=schemas.Entry)
    def add_synonym(graph: str, body: schemas.AddSynonym) -> Response:
        return json_response(corrections.add_synonym(body.name, body.synonym, opened(graph)).to_json())

    @router.delete("/graphs/{graph}/synonyms/{number}", status_code=204)
    def remove_synonym(graph: str, number: int) -> None:
        corrections.remove_synonym(number, opened(graph))

    @router.post("/questions/{turn}/confirm", response_model=schemas.Lesson)
    def confirm_reading(turn: schemas.TurnId, body: schemas.Confirm) -> Response:
        """Learns the reading for the turn's question, and marks that as handled."""
        graph, question, day, answer = review.answer(turn)
        if body.alternative is not None and body.alternative > len(answer.alternatives):
            raise InputError(f"This answer has no reading {body.alternative}.")
        reading = answer if body.alternative is None else answer.alternatives[body.alternative - 1]
        lesson = lessons.confirm(question, reading, opened(graph), day)
        review.handle(turn, True)
        return json_response(lesson.to_json())

    @router.get("/graphs/{graph}/lessons", response_model=list[schemas.Lesson])
    def list_lessons(graph: str) -> Response:
        return json_response([one.to_json() for one in lessons.list_lessons(opened(graph))])

    @router.get("/graphs/{graph}/lessons/export", response_class=Response)
    def export_lessons(graph: str) -> Response:
        """As a question set for `factwalk eval`."""
        return download(lessons.export_lessons(opened(graph)), "learnt", "jsonl", "application/jsonl")

    @router.delete("/graphs/{graph}/lessons/{number}", status_code=204)
    def remove_lesson(graph: str, number: int) -> None:
        lessons.remove_lesson(number, opened(graph))

    return router
