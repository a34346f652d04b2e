"""Failures, downloads, and a job's events as HTTP responses."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Callable, Mapping
from typing import Any
from urllib.parse import quote

from sse_starlette import EventSourceResponse
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from factwalk.server.failures import STATUSES, Json
from factwalk.server.jobs import Job
from factwalk.text import fold, words

_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>factwalk</title>
<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">
<style>:root {{ color-scheme: light dark }} body {{ font: 1rem/1.5 system-ui; max-width: 34rem;
margin: 18vh auto; padding: 0 1rem }} input, button {{ font: inherit; padding: .4rem .7rem }}</style>
<h1>factwalk</h1>{}</html>"""
# A client that reads nothing for this long is gone.
_SEND_TIMEOUT = 60
EVENTS: dict[int | str, dict[str, Any]] = {200: {"content": {"text/event-stream": {}}}}


def notice_page(html: str) -> str:
    return _PAGE.format(html)


def json_response(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    """In ASCII, which carries even the lone surrogate that a model or a file name may hold."""
    return Response(json.dumps(value), status, headers, "application/json")


def failure(
    type: str, message: str, headers: Mapping[str, str] | None = None, status: int | None = None
) -> Response:
    return json_response({"error": {"message": message, "type": type}}, status or STATUSES[type], headers)


def download(content: str | bytes, title: str, extension: str, media_type: str) -> Response:
    name = "-".join(words(title))[:60].strip("-") or "factwalk"
    plain = re.sub("[^a-z0-9]+", "-", fold(name)).strip("-") or "factwalk"
    disposition = f"attachment; filename=\"{plain}.{extension}\"; filename*=UTF-8''{quote(name)}.{extension}"
    body = content.encode("utf-8", "replace") if isinstance(content, str) else content
    return Response(body, headers={"Content-Disposition": disposition}, media_type=media_type)


class JobStream(EventSourceResponse):
    """Server-sent events. However the response ends, the job ends with it."""

    def __init__(self, job: Job, messages: AsyncIterator[Json]) -> None:
        super().__init__(messages, sep="\n", send_timeout=_SEND_TIMEOUT)
        self._job = job

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def noticing_a_hang_up() -> Message:
            if (message := await receive())["type"] == "http.disconnect":
                self._job.stop()
            return message

        try:
            await super().__call__(scope, noticing_a_hang_up, send)
        finally:
            self._job.interrupt()


async def hang_up(request: Request, stop: Callable[[], None]) -> None:
    """Calls `stop` once the client has gone."""
    while (await request.receive())["type"] != "http.disconnect":
        pass
    stop()


async def last_event(job: Job, request: Request) -> Json:
    """The answer or the error. A client that hangs up stops the job."""
    watcher = asyncio.create_task(hang_up(request, job.stop))
    try:
        return await job.outcome()
    finally:
        watcher.cancel()


async def job_response(job: Job, request: Request) -> Response:
    """Its events for a client that accepts a stream, and otherwise only its result."""
    if "text/event-stream" in request.headers.get("accept", "").lower():
        return JobStream(job, ({"event": e["event"], "data": json.dumps(e)} async for e in job.events()))
    last = await last_event(job, request)
    if last.pop("event") == "error":
        return failure(last["type"], last["message"])
    return json_response(last)
