"""OpenAI's chat API. Its "models" are the graphs."""

import asyncio
import json
import secrets
import time
from collections.abc import AsyncIterator
from dataclasses import asdict

from fastapi import APIRouter, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, ConfigDict, Field

from factwalk.errors import InputError
from factwalk.metering import Usage
from factwalk.server.chat.client_chores import housekeeping_reply, unwrapped
from factwalk.server.chat.exchanges import ExchangeJob, Replies
from factwalk.server.chat.transcripts import step_line
from factwalk.server.failures import Json, NotFound
from factwalk.server.jobs import Job
from factwalk.server.schemas import MAX_BODY_BYTES, Ask
from factwalk.server.served.service import Service
from factwalk.server.web.responses import EVENTS, JobStream, failure, json_response, last_event

_DEFAULT = "factwalk"


class _OpenAIBody(BaseModel):
    """Clients send many settings that mean nothing here, such as a temperature."""

    model_config = ConfigDict(extra="ignore", str_max_length=MAX_BODY_BYTES)


class ContentPart(_OpenAIBody):
    type: str
    text: str = ""


class Message(_OpenAIBody):
    role: str
    content: str | list[ContentPart] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class StreamOptions(_OpenAIBody):
    include_usage: bool | None = False


class Completion(_OpenAIBody):
    model: str = Field(_DEFAULT, description="An id from /v1/models.")
    messages: list[Message] = Field(min_length=1)
    stream: bool | None = False
    stream_options: StreamOptions | None = None
    n: int | None = Field(1, ge=1, le=1)
    strict: bool | None = Field(None, description="Decline instead of answering from the model's memory.")


class _Ready(Job):
    """A reply that needs neither a model nor a place in its queue."""

    def __init__(self, loop: asyncio.AbstractEventLoop, text: str) -> None:
        super().__init__(loop)
        self._text = text
        self.emit(self.run())

    def work(self) -> Json:
        return {"event": "answer", "text": self._text, "answer": {"usage": asdict(Usage())}}


def openai_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["OpenAI"])
    replies, started = Replies(), int(time.time())

    def graph_ids() -> dict[str, str]:
        first, *others = service.graphs.values()
        return {_DEFAULT: first.id, **{f"{_DEFAULT}/{graph.label}": graph.id for graph in others}}

    def described(name: str) -> Json:
        if name not in graph_ids():
            raise NotFound(f"There is no model {name[:80]!r}. Use one of: {', '.join(graph_ids())}.")
        return {"id": name, "object": "model", "created": started, "owned_by": "factwalk"}

    @router.get("/models")
    async def list_models() -> Json:
        return {"object": "list", "data": [described(name) for name in graph_ids()]}

    @router.get("/models/{name:path}")
    async def read_model(name: str) -> Json:
        return described(name)

    @router.post("/chat/completions", responses=EVENTS)
    async def complete_chat(body: Completion, request: Request) -> Response:
        """The last message is the question, and those before it are the conversation."""
        # Many clients insist on a name of their own, which then means the first graph.
        name = described(body.model)["id"] if body.model.startswith(f"{_DEFAULT}/") else _DEFAULT
        question, earlier = _conversation(body.messages)
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": int(time.time()), "model": body.model}
        loop = asyncio.get_running_loop()
        job: Job
        if (text := housekeeping_reply(question)) is not None:
            job = _Ready(loop, text)
        else:
            order = service.order(Ask(question=question, graph=graph_ids()[name], strict=body.strict))
            job = ExchangeJob(service, order, loop, earlier, replies)
            await run_in_threadpool(order.model.line.admit, lambda: job)
        if body.stream:
            with_usage = bool(body.stream_options and body.stream_options.include_usage)
            return JobStream(job, ({"data": data} async for data in _chunks(job, head, with_usage)))
        last = await last_event(job, request)
        if last["event"] == "error":
            return failure(last["type"], last["message"])
        message = {"role": "assistant", "content": last["text"], "refusal": None}
        choices = [{"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}]
        extras = {"usage": _usage(last["answer"]), "factwalk": last["answer"]}
        return json_response({**head, "object": "chat.completion", "choices": choices, **extras})

    return router


def _conversation(messages: list[Message]) -> tuple[str, list[tuple[str, str]]]:
    """The question, and the (question, reply) pairs before it. Instructions have no say in a walk."""
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if not spoken or spoken[-1].role != "user":
        raise InputError("The last message must be the user's question.")
    last = spoken.pop()
    if isinstance(last.content, list) and any(part.type != "text" for part in last.content):
        raise InputError("factwalk reads only text. Leave out images, audio and files.")
    pairs: list[tuple[str, str]] = []
    for message in spoken:
        if message.role == "user":
            pairs.append((unwrapped(message.text), ""))
        elif pairs:
            pairs[-1] = (pairs[-1][0], pairs[-1][1] or message.text)
    return unwrapped(last.text), pairs


async def _chunks(job: Job, head: Json, with_usage: bool) -> AsyncIterator[str]:
    """The model's words are sent only once they are checked, since a client cannot take them back."""

    def chunk(delta: Json | None, finish: str | None = None, **extras: object) -> str:
        choices = [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
        return json.dumps({**head, "object": "chat.completion.chunk", "choices": choices, **extras})

    yield chunk({"role": "assistant", "content": ""})
    async for event in job.events():
        if event["event"] == "error":
            yield json.dumps({"error": {"message": event["message"], "type": event["type"]}})
        elif event["event"] == "answer":
            for line in event["text"].splitlines(keepends=True):
                yield chunk({"content": line})
            yield chunk({}, "stop", factwalk=event["answer"])
            if with_usage:
                yield chunk(None, usage=_usage(event["answer"]))
        elif step := step_line(event):
            yield chunk({"reasoning_content": f"{step}\n\n"})
    yield "[DONE]"


def _usage(answer: Json) -> Json:
    read, written = answer["usage"]["input_tokens"], answer["usage"]["output_tokens"]
    return {
        "prompt_tokens": read,
        "completion_tokens": written,
        "total_tokens": read + written,
        "prompt_tokens_details": {"cached_tokens": answer["usage"]["cached_tokens"]},
    }
