"""What the operator teaches a graph: corrections, synonyms and confirmed readings."""

from fastapi import APIRouter, Response

from factwalk import corrections
from factwalk.graphs.base import Graph
from factwalk.server import schemas
from factwalk.server.failures import problem
from factwalk.server.responses import json_response
from factwalk.server.review import Review
from factwalk.server.service import Service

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

    return router
