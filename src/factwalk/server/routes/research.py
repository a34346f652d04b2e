"""Starting research, and watching it."""

import asyncio
from typing import Literal

from fastapi import APIRouter, Response
from fastapi.concurrency import run_in_threadpool

from factwalk.server.chat.conversations import Conversations
from factwalk.server.failures import NotFound
from factwalk.server.research import run_kinds
from factwalk.server.research.run_schemas import Run, RunSummary, StartRun
from factwalk.server.research.served_runs import Runs
from factwalk.server.schemas import Rename
from factwalk.server.web.responses import download, json_response


def run_routes(runs: Runs, conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/api/runs", tags=["research"])

    @router.get("", response_model=list[RunSummary])
    def list_runs() -> Response:
        """The latest first."""
        return json_response(runs.latest())

    @router.post("", response_model=RunSummary)
    async def start_run(body: StartRun) -> Response:
        return json_response(await run_in_threadpool(runs.start, body, asyncio.get_running_loop()))

    @router.get("/{id}", response_model=Run)
    def read_run(id: str) -> Response:
        """Its progress, and its tree, matrix or map so far."""
        summary, store = runs.summary(id), runs.store(id)
        return json_response({**summary, "view": store and run_kinds.view(summary["kind"], store)})

    @router.patch("/{id}", response_model=RunSummary)
    def rename_run(id: str, body: Rename) -> Response:
        return json_response(runs.rename(id, body.title))

    @router.delete("/{id}", status_code=204)
    def delete_run(id: str) -> None:
        """With its store, and the conversations about it."""
        runs.delete(id)
        conversations.delete_about(id)

    @router.post("/{id}/stop", status_code=204)
    def stop_run(id: str) -> None:
        runs.stop(id)

    @router.get("/{id}/report", response_class=Response)
    def export_run(id: str, format: Literal["md", "html", "csv", "xlsx"] = "md") -> Response:
        """CSV and xlsx are for a matrix."""
        summary, store = runs.summary(id), runs.store(id)
        if store is None:
            raise NotFound("This run has found nothing yet.")
        content = run_kinds.report(summary["kind"], store, format)
        return download(content, summary["question"], format, run_kinds.MEDIA_TYPES[format])

    return router
