"""Asking, and saved conversations."""

import asyncio
import json
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from factwalk.errors import InputError
from factwalk.events import with_units
from factwalk.outputs.spreadsheets import spreadsheet_csv
from factwalk.server import schemas
from factwalk.server.chat.conversations import Conversations
from factwalk.server.chat.transcripts import conversation_markdown
from factwalk.server.chat.turns import Chat
from factwalk.server.failures import Json, NotFound
from factwalk.server.web.responses import EVENTS, download, job_response, json_response
from factwalk.server.web.visitors import Caller
from factwalk.text import fold


def chat_routes(chat: Chat) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["chat"])

    @router.post("/ask", response_model=schemas.Answer, responses=EVENTS)
    async def ask(body: schemas.Ask, request: Request, visitor: Caller) -> Response:
        """Answers in JSON. Under `Accept: text/event-stream` it sends each step, then `answer` or `error`.

        Closing the connection stops the work.
        """
        job = await run_in_threadpool(chat.ask, body, visitor, asyncio.get_running_loop())
        return await job_response(job, request)

    @router.get("/conversations", response_model=list[schemas.ConversationSummary])
    def list_conversations(
        visitor: Caller,
        limit: Annotated[int, Query(ge=1, le=1000)] = 200,
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
    ) -> list[Json]:
        """The latest first."""
        return chat.saved(visitor).latest(limit, offset)

    @router.get("/conversations/{id}", response_model=schemas.Conversation)
    def read_conversation(id: str, visitor: Caller) -> Response:
        """Every turn with its steps, from which the walk can be replayed."""
        return json_response(chat.read(id, visitor))

    @router.patch("/conversations/{id}", response_model=schemas.ConversationSummary)
    def rename_conversation(id: str, visitor: Caller, body: schemas.Rename) -> Json:
        return changing(visitor).rename(id, body.title)

    @router.delete("/conversations/{id}", status_code=204)
    def delete_conversation(id: str, visitor: Caller) -> None:
        chat.stop(id, visitor)
        changing(visitor).delete(id)

    @router.post("/conversations/{id}/stop", status_code=204)
    def stop_conversation(id: str, visitor: Caller) -> None:
        """Stops its questions, whether they run or wait."""
        chat.stop(id, visitor)

    @router.put("/conversations/{id}/turns/{turn}/rating", status_code=204)
    def rate_answer(id: str, visitor: Caller, turn: schemas.TurnId, body: schemas.Rating) -> None:
        """The operator sees it. It changes no answer."""
        changing(visitor).rate(id, turn, body.rating)

    @router.get("/conversations/{id}/export", response_class=Response)
    def export_conversation(id: str, visitor: Caller, format: Literal["md", "json"] = "md") -> Response:
        conversation = chat.read(id, visitor)
        if format == "md":
            return download(conversation_markdown(conversation), conversation["title"], "md", "text/markdown")
        text = json.dumps(conversation, indent=2, ensure_ascii=False)
        return download(text, conversation["title"], "json", "application/json")

    @router.get("/conversations/{id}/turns/{turn}/values.csv", response_class=Response)
    def export_values(id: str, visitor: Caller, turn: int) -> Response:
        """An answer's values. One that a spreadsheet would run as a formula gets an apostrophe."""
        answer = answer_at(id, visitor, turn)
        content = spreadsheet_csv([value] for value in ("value", *answer["values"]))
        return download(content, answer["question"], "csv", "text/csv")

    @router.get("/conversations/{id}/turns/{turn}/rows.csv", response_class=Response)
    def export_rows(
        id: str,
        visitor: Caller,
        turn: int,
        sort: Annotated[int | None, Query(ge=0)] = None,
        descending: bool = False,
    ) -> Response:
        """An answer's table, guarded like its values. `sort` is a column's place, from 0."""
        answer = answer_at(id, visitor, turn)
        rows = answer["rows"] if sort is None else _sorted(answer, sort, descending)
        content = spreadsheet_csv([with_units(answer["columns"], answer["units"]), *rows])
        return download(content, answer["question"], "csv", "text/csv")

    def changing(visitor: Caller) -> Conversations:
        if visitor:
            chat.changes.take(visitor)
        return chat.saved(visitor)

    def answer_at(id: str, visitor: Caller, turn: int) -> Json:
        answer: Json | None = next(
            (t["answer"] for t in chat.read(id, visitor)["turns"] if t["id"] == turn), None
        )
        if answer is None:
            raise NotFound("This conversation has no answer at that turn.")
        return answer

    return router


def _sorted(answer: Json, column: int, descending: bool) -> list[list[str | None]]:
    """As the page sorts: numbers by size, text without case or accents, and empty cells last."""
    if column >= len(answer["columns"]):
        raise InputError(f"The table has no column {column}. The first is 0.")
    filled = [row for row in answer["rows"] if row[column] is not None]
    try:
        filled.sort(key=lambda row: float(row[column]), reverse=descending)
    except ValueError:
        filled.sort(key=lambda row: fold(row[column]), reverse=descending)
    return filled + [row for row in answer["rows"] if row[column] is None]
