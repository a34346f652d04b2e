"""Files as graphs."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from factwalk.server import schemas
from factwalk.server.chat.conversations import Conversations
from factwalk.server.served.uploads import Uploads
from factwalk.server.web.responses import EVENTS, job_response, json_response

_Option = Annotated[str | None, Form(description="As for `factwalk import`.")]


def upload_routes(uploads: Uploads, conversations: Conversations) -> APIRouter:
    router = APIRouter(prefix="/api/uploads", tags=["files"])

    @router.get("", response_model=list[schemas.Upload])
    async def list_uploads() -> Response:
        """The latest first."""
        return json_response(uploads.latest())

    @router.post("", response_model=schemas.Upload, responses=EVENTS)
    async def upload(
        files: list[UploadFile],
        request: Request,
        dates: _Option = None,
        decimal: _Option = None,
        encoding: _Option = None,
        map: _Option = None,
    ) -> Response:
        """Makes one graph of the files, or keeps nothing. Closing the connection stops it."""
        reading = {"dates": dates, "decimal": decimal, "encoding": encoding, "map": map}
        job = await run_in_threadpool(
            uploads.start,
            [(file.filename or "", file.file) for file in files],
            {key: value for key, value in reading.items() if value},
            asyncio.get_running_loop(),
        )
        return await job_response(job, request)

    @router.delete("/{id}", status_code=204)
    def delete_upload(id: str) -> None:
        """With the conversations about it."""
        uploads.delete(id)
        conversations.delete_about(id)

    return router
