"""The operator's view of what was asked."""

import json
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response

from factwalk.outputs.spreadsheets import spreadsheet_csv
from factwalk.server import schemas
from factwalk.server.chat.review import Review
from factwalk.server.failures import Json
from factwalk.server.web.responses import download, json_response

_Kind = Annotated[Literal["all", "open"] | schemas.Outcome, Query(description="`open`: bad and not handled.")]
_Text = Annotated[str, Query(max_length=500, description="Only questions that hold this.")]
_EXPORTED = ("question", "kind", "times", "thumbs_up", "handled", "last_asked", "answer", "reading", "notes")


def review_routes(review: Review) -> APIRouter:
    router = APIRouter(prefix="/api/questions", tags=["operator"])

    @router.get("", response_model=schemas.Questions)
    def list_questions(
        kind: _Kind = "all",
        q: _Text = "",
        limit: Annotated[int, Query(ge=1, le=200)] = 50,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> Response:
        """Everyone's. Those that went badly come first, and then the most frequent."""
        return json_response(review.questions(kind, q, limit, offset))

    @router.get("/export", response_class=Response)
    def export_questions(
        kind: _Kind = "all", q: _Text = "", format: Literal["csv", "jsonl"] = "csv"
    ) -> Response:
        lines = [_line(asked) for asked in review.questions(kind, q)["questions"]]
        if format == "jsonl":
            text = "".join(f"{json.dumps(line, ensure_ascii=False)}\n" for line in lines)
            return download(text, "questions", "jsonl", "application/jsonl")
        rows = ([str(cell) for cell in line.values()] for line in lines)
        return download(spreadsheet_csv([_EXPORTED, *rows]), "questions", "csv", "text/csv")

    @router.put("/{turn}/handled", status_code=204)
    def mark_handled(turn: schemas.TurnId, body: schemas.Handled) -> None:
        review.handle(turn, body.handled)

    return router


def _line(asked: Json) -> Json:
    turn = asked["turn"]
    answer = turn["answer"] or {"answer": "", "reading": "", "notes": [turn["error"]["message"]]}
    line = asked | answer | {"question": asked["wording"], "last_asked": turn["asked"]}
    return {key: line[key] for key in _EXPORTED} | {"notes": " ".join(answer["notes"])}
