"""Puts the server together."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from starlette.exceptions import HTTPException
from uvicorn.middleware.proxy_headers import ProxyHeadersMiddleware

import factwalk
from factwalk.addresses import Address
from factwalk.answering.question import Method
from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.files.permissions import private_home
from factwalk.graphs.base import Graph
from factwalk.models.base import Model
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.server.chat.conversations import Conversations
from factwalk.server.chat.review import Review
from factwalk.server.chat.turns import Chat
from factwalk.server.database import Database
from factwalk.server.failures import Busy, problem
from factwalk.server.research.materials import Materials, Shelf
from factwalk.server.research.served_runs import Runs
from factwalk.server.routes.chat import chat_routes
from factwalk.server.routes.curation import curation_routes
from factwalk.server.routes.graphs import graph_routes
from factwalk.server.routes.openai import openai_routes
from factwalk.server.routes.pages import add_pages
from factwalk.server.routes.research import run_routes
from factwalk.server.routes.review import review_routes
from factwalk.server.routes.status import status_routes
from factwalk.server.routes.task_runs import task_run_routes
from factwalk.server.routes.uploads import upload_routes
from factwalk.server.schemas import Failure
from factwalk.server.served.graphs import hidden, opaque_id
from factwalk.server.served.service import DEFAULT_QUEUE, Service
from factwalk.server.served.uploads import Uploads
from factwalk.server.web.access import Guard
from factwalk.server.web.responses import failure
from factwalk.server.web.visitors import Public, for_visitors
from factwalk.settings import Settings, load_settings
from factwalk.text import shorten

_SECONDS_BETWEEN_SWEEPS = 60
# By the validator's name for a fault, with the fields of its context.
_FAULTS = {
    "missing": "is missing",
    "extra_forbidden": "is unknown. Check its spelling",
    "string_pattern_mismatch": "is empty",
    "string_too_long": "is too long. Give at most {max_length:,} characters",
    "too_long": "has too many items. Give at most {max_length:,}",
    "greater_than_equal": "is too small. Give at least {ge:,}",
    "less_than_equal": "is too large. Give at most {le:,}",
    "literal_error": "must be {expected}",
    "enum": "must be {expected}",
    **dict.fromkeys(("int_parsing", "int_type", "int_from_float"), "must be a whole number"),
    **dict.fromkeys(("bool_parsing", "bool_type"), "must be true or false"),
    **dict.fromkeys(("string_type", "string_unicode"), "must be text"),
    "list_type": "must be a list",
}


def create_app(
    *,
    graphs: Sequence[Graph | Address] = (),
    models: Sequence[Model | Address] = (),
    methods: Mapping[str, Method] | None = None,
    research: Materials | None = None,
    runs: Sequence[Address] = (),
    all_runs: bool = False,
    lock_strict: bool = False,
    token: str | None = None,
    hosts: Sequence[str] = (),
    public: Public | None = None,
    queue: int = DEFAULT_QUEUE,
    settings: Settings | None = None,
    progress: OnProgress = ignore_progress,
) -> FastAPI:
    """The ASGI application. What is left out comes from the settings.

    The first graph and model are the defaults, and `methods` adds to the installed ones. `hosts` are the
    names that it answers to besides loopback's ("*" for any), and they need a `token`. `runs` are the
    stores of runs to show, and `all_runs` shows every one that FACTWALK_HOME knows. With `public`, callers
    without the token are visitors.
    """
    if public and not token:
        raise InputError("A public server needs a token for its operator.")
    if hosts and not token:
        raise InputError("A server that answers to other names than loopback's needs a token.")
    if token is not None and not (token and token.isascii() and token.isprintable() and " " not in token):
        raise InputError("The token must be ASCII letters, digits and punctuation, without spaces.")
    settings = settings or load_settings()
    with ExitStack() as stack:
        database = Database(private_home(settings.home) / "conversations.sqlite")
        stack.callback(database.close)
        if database.unsaved:
            progress(Progress(f"Conversations last only until the server stops. {database.unsaved}"))
        service = Service(
            settings, graphs, models, methods=methods, lock_strict=lock_strict, queue=queue, progress=progress
        )
        stack.callback(service.close)
        shelf = Shelf(research or Materials(), list(service.graphs.values()), settings)
        shown = Runs(
            service, shelf, database, runs, everything=all_runs, traces=not token and not hidden(settings)
        )
        stack.callback(shown.close)
        # Whoever has a token must not see what was dropped on a server without one.
        uploads = Uploads(service, opaque_id(service.graph().id, bool(token)))
        stack.callback(uploads.close)
        conversations = Conversations(database, service.all_graphs)
        if public:
            conversations.shorten_lives(public.seconds)
        conversations.delete_expired()
        resources = stack.pop_all()

    async def sweep() -> None:
        while True:
            await asyncio.sleep(max(1, min(_SECONDS_BETWEEN_SWEEPS, public.seconds if public else 3600)))
            with suppress(ServiceError):
                await run_in_threadpool(conversations.delete_expired)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        service.warm_up()
        sweeping = asyncio.create_task(sweep())
        try:
            yield
        finally:
            sweeping.cancel()
            await run_in_threadpool(resources.close)

    app = FastAPI(
        title="factwalk",
        version=factwalk.__version__,
        summary="Answers from a knowledge graph, with the facts behind them.",
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
        responses={"4XX": {"model": Failure}, 503: {"model": Failure}},
        generate_unique_id_function=lambda route: route.name,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    chat, review = Chat(service, conversations, public), Review(database, service.all_graphs)
    app.include_router(chat_routes(chat))
    app.include_router(review_routes(review))
    app.include_router(curation_routes(service, review))
    app.include_router(upload_routes(uploads, conversations))
    app.include_router(graph_routes(service))
    app.include_router(openai_routes(service))
    app.include_router(run_routes(shown, conversations))
    app.include_router(task_run_routes(shown))
    app.include_router(status_routes(chat, shelf.labels))
    add_pages(app, public, service.assistant.name)
    for kind in (FactwalkError, RequestValidationError, HTTPException, Exception):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(GZipMiddleware, minimum_size=2000, compresslevel=3)
    app.add_middleware(Guard, token=token, hosts=hosts, public=public)
    if public:
        app.add_middleware(ProxyHeadersMiddleware, trusted_hosts=["127.0.0.1", "::1", *public.proxies])
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, RequestValidationError):
        return failure("input", _invalid(error))
    if isinstance(error, HTTPException):
        kind = "not_found" if error.status_code == 404 else "input"
        return failure(kind, error.detail, error.headers, error.status_code)
    headers = {"Retry-After": str(error.retry_after)} if isinstance(error, Busy) else None
    found = problem(error)
    is_private = request.scope.get("visitor") and found["type"] == "service"
    return failure(**(for_visitors(found) if is_private else found), headers=headers)


def _invalid(error: RequestValidationError) -> str:
    """Names the fields, without sending their values back."""
    found = error.errors()
    if any(item["type"] == "json_invalid" or tuple(item["loc"]) == ("body",) for item in found):
        return "The body must be a JSON object, sent with 'Content-Type: application/json'."
    return " ".join(map(_fault, found[:5]))


def _fault(item: dict[str, Any]) -> str:
    place = shorten(next((part for part in item["loc"][1:] if isinstance(part, str)), "request"), 60)
    return f"The {place} {_FAULTS.get(item['type'], 'cannot be used').format(**item.get('ctx', {}))}."
