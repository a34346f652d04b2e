"""Looking around a graph."""

import asyncio
import threading
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from factwalk.graphs.plans import Direction
from factwalk.graphs.view import TableView
from factwalk.graphs.view.description import listing
from factwalk.server import schemas
from factwalk.server.exploration import neighbourhoods
from factwalk.server.exploration.suggestions import suggest
from factwalk.server.served.queries import run_query
from factwalk.server.served.service import Service
from factwalk.server.web.responses import hang_up, json_response


def graph_routes(service: Service) -> APIRouter:
    router = APIRouter(prefix="/api/graphs/{graph}", tags=["graphs"])

    @router.get("", response_model=schemas.Overview)
    def describe_graph(graph: str) -> Response:
        served = service.graph(graph)
        overview = served.described("overview", neighbourhoods.overview)
        return json_response({"id": served.id, "name": served.label, **overview})

    @router.get("/suggestions", response_model=schemas.Suggestions)
    def suggest_questions(graph: str) -> Response:
        """Questions made from the graph, each of which it answers."""
        served = service.graph(graph)
        if served.described("overview", neighbourhoods.overview)["nodes"] is None:
            return json_response({"questions": []})
        return json_response({"questions": served.described("questions", suggest)})

    @router.get("/schema", response_model=schemas.Schema)
    def describe_tables(graph: str) -> Response:
        """The graph as tables."""
        return json_response(service.graph(graph).described("schema", lambda view: listing(TableView(view))))

    @router.post("/query", response_model=schemas.QueryAnswer)
    async def query_tables(graph: str, body: schemas.Query, request: Request) -> Response:
        """Runs SQL on those tables, with no model. Closing the connection stops it."""
        stop = threading.Event()
        watcher = asyncio.create_task(hang_up(request, stop.set))
        try:
            return json_response(await run_query(service.graph(graph), body.sql, stop))
        finally:
            watcher.cancel()

    @router.get("/search", response_model=list[schemas.Node])
    def search_nodes(
        graph: str,
        q: Annotated[str, Query(pattern=r"\S", max_length=500)],
        limit: Annotated[int, Query(ge=1, le=50)] = 10,
    ) -> Response:
        with service.graph(graph).current().snapshot() as view:
            return json_response(neighbourhoods.search_nodes(view, q, limit))

    @router.get("/node", response_model=schemas.NodeDetails)
    def describe_node(graph: str, id: str) -> Response:
        """A node's origins, and the first facts of each of its relations."""
        with service.graph(graph).current().snapshot() as view:
            return json_response(neighbourhoods.node_details(view, neighbourhoods.node_by_id(view, id)))

    @router.get("/facts", response_model=schemas.FactPage)
    def list_facts(
        graph: str,
        id: str,
        relation: Annotated[str, Query(description="A `relation_id` of the node.")],
        direction: Direction = Direction.OUT,
        offset: Annotated[int, Query(ge=0, le=1_000_000)] = 0,
        limit: Annotated[int, Query(ge=1, le=500)] = 50,
    ) -> Response:
        with service.graph(graph).current().snapshot() as view:
            node = neighbourhoods.node_by_id(view, id)
            return json_response(neighbourhoods.fact_page(view, node, relation, direction, offset, limit))

    return router
