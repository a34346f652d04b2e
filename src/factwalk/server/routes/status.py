"""What the server offers, and how it is doing. These never wait for a thread, so load does not slow them."""

from collections.abc import Mapping
from dataclasses import asdict

from fastapi import APIRouter

import factwalk
from factwalk.answering.question import MAX_DEPTH, MAX_QUESTION_LENGTH, MAX_WIDTH
from factwalk.researching.tree.job import MAX_BUDGET
from factwalk.server import schemas
from factwalk.server.chat.turns import Chat
from factwalk.server.failures import Json
from factwalk.server.web.visitors import Caller


def status_routes(chat: Chat, sources: Mapping[str, str]) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["server"])
    service, public, version = chat.service, chat.public, factwalk.__version__
    named = [{"id": id, "label": label} for id, label in sources.items()]

    @router.get("/health")
    async def health() -> schemas.Health:
        """Needs no token."""
        return schemas.Health()

    @router.get("/config", response_model=schemas.Config)
    async def config(visitor: Caller) -> Json:
        """The graphs, models and methods to choose from, and the limits."""
        defaults = chat.order(schemas.Ask(question="?"), visitor).choices
        graphs = service.all_graphs().values()
        choices = {
            "graphs": [{"id": g.id, "label": g.label, "served": g.id in service.graphs} for g in graphs],
            "models": [{"id": model.id, "label": model.label} for model in service.models.values()],
            "methods": service.method_names,
        }
        return {
            "version": version,
            "visitor": bool(visitor),
            "public": public and asdict(public),
            "assistant": asdict(service.assistant),
            **{key: [] if visitor else options for key, options in choices.items()},
            "defaults": defaults,
            "strict_locked": defaults["strict"] if visitor else service.lock_strict,
            "limits": {
                "question_length": MAX_QUESTION_LENGTH,
                "depth": MAX_DEPTH,
                "width": MAX_WIDTH,
                "body_bytes": schemas.MAX_BODY_BYTES,
                "queue": service.queue,
            },
            "research": {"sources": named, "budget": MAX_BUDGET} if sources and not visitor else None,
        }

    @router.get("/status", response_model=schemas.Status)
    async def status() -> Json:
        """Each model's download and queue."""
        return {"models": [model.status() for model in service.models.values()]}

    return router
