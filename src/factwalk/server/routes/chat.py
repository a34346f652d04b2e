"""Asking, and saved conversations."""

import asyncio
import json
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from factwalk.events import with_units
from factwalk.outputs import spreadsheet_csv
from factwalk.server import schemas
from factwalk.server.chatting import Chat
from factwalk.server.failures import Json, NotFound
from factwalk.server.responses import JobStream, download, failure, json_response, last_event
from factwalk.server.transcripts import conversation_markdown


def chat_routes(chat: Chat) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["chat"])

    @router.post(
        "/ask", response_model=schemas.Answer, responses={200: {"content": {"text/event-stream": {}}}}
    )
    async def ask(body: schemas.Ask, request: Request) -> Response:
        """Answers in JSON. Under `Accept: text/event-stream` it sends each step, then `answer` or `error`.

        Closing the connection stops the work.
        """
        job = await run_in_threadpool(chat.ask, body, asyncio.get_running_loop())
        if "text/event-stream" in request.headers.get("accept", "").lower():
            return JobStream(job, ({"event": e["event"], "data": json.dumps(e)} async for e in job.events()))
        last = await last_event(job, request)
        if last.pop("event") == "error":
            return failure(last["type"], last["message"])
        return json_response(last)

    @router.get("/conversations", response_model=list[schemas.ConversationSummary])
    def list_conversations(
        limit: Annotated[int, Query(ge=1, le=1000)] = 200, offset: Annotated[int, Query(ge=0, le=10**9)] = 0
    ) -> list[Json]:
        """The latest first."""
        return chat.conversations.latest(limit, offset)

    @router.get("/conversations/{id}", response_model=schemas.Conversation)
    def read_conversation(id: str) -> Response:
        """Every turn with its steps, from which the walk can be replayed."""
        return json_response(chat.read(id))

    @router.patch("/conversations/{id}", response_model=schemas.ConversationSummary)
    def rename_conversation(id: str, body: schemas.Rename) -> Json:
        return chat.conversations.rename(id, body.title)

    @router.delete("/conversations/{id}", status_code=204)
    def delete_conversation(id: str) -> None:
        chat.stop(id)
        chat.conversations.delete(id)

    @router.post("/conversations/{id}/stop", status_code=204)
    def stop_conversation(id: str) -> None:
        """Stops its questions, whether they run or wait."""
        chat.stop(id)

    @router.get("/conversations/{id}/export", response_class=Response)
    def export_conversation(id: str, format: Literal["md", "json"] = "md") -> Response:
        conversation = chat.read(id)
        if format == "md":
            return download(conversation_markdown(conversation), conversation["title"], "md", "text/markdown")
        text = json.dumps(conversation, indent=2, ensure_ascii=False)
        return download(text, conversation["title"], "json", "application/json")

    @router.get("/conversations/{id}/turns/{turn}/values.csv", response_class=Response)
    def export_values(id: str, turn: int) -> Response:
        """An answer's values. One that a spreadsheet would run as a formula gets an apostrophe."""
        answer = answer_at(id, turn)
        content = spreadsheet_csv([value] for value in ("value", *answer["values"]))
        return download(content, answer["question"], "csv", "text/csv")

    @router.get("/conversations/{id}/turns/{turn}/rows.csv", response_class=Response)
    def export_rows(id: str, turn: int) -> Response:
        """An answer's table, guarded like its values."""
        answer = answer_at(id, turn)
        content = spreadsheet_csv([with_units(answer["columns"], answer["units"]), *answer["rows"]])
        return download(content, answer["question"], "csv", "text/csv")

    def answer_at(id: str, turn: int) -> Json:
        answer: Json | None = next((t["answer"] for t in chat.read(id)["turns"] if t["id"] == turn), None)
        if answer is None:
            raise NotFound("This conversation has no answer at that turn.")
        return answer

    return router
