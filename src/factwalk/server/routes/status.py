"""What the server offers, and how it is doing. These never wait for a thread, so load does not slow them."""

from collections.abc import Mapping

from fastapi import APIRouter

import factwalk
from factwalk.answering.question import MAX_DEPTH, MAX_QUESTION_LENGTH, MAX_WIDTH
from factwalk.researching.tree.running import MAX_BUDGET
from factwalk.server import schemas
from factwalk.server.failures import Json
from factwalk.server.service import Service


def status_routes(service: Service, sources: Mapping[str, str]) -> APIRouter:
    router = APIRouter(prefix="/api", tags=["server"])
    version = factwalk.__version__
    named = [{"id": id, "label": label} for id, label in sources.items()]

    @router.get("/health")
    async def health() -> schemas.Health:
        """Needs no token."""
        return schemas.Health()

    @router.get("/config", response_model=schemas.Config)
    async def config() -> Json:
        """The graphs, models and methods to choose from, and the limits."""
        return {
            "version": version,
            "graphs": [{"id": graph.id, "label": graph.label} for graph in service.all_graphs().values()],
            "models": [{"id": model.id, "label": model.label} for model in service.models.values()],
            "methods": service.method_names,
            "defaults": service.order(schemas.Ask(question="?")).choices,
            "strict_locked": service.lock_strict,
            "limits": {
                "question_length": MAX_QUESTION_LENGTH,
                "depth": MAX_DEPTH,
                "width": MAX_WIDTH,
                "body_bytes": schemas.MAX_BODY_BYTES,
                "queue": service.queue,
            },
            "research": {"sources": named, "budget": MAX_BUDGET} if sources else None,
        }

    @router.get("/status", response_model=schemas.Status)
    async def status() -> Json:
        """Each model's download and queue."""
        return {"models": [model.status() for model in service.models.values()]}

    return router
