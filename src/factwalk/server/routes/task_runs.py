"""Any run of tasks as it goes: its graph, its traces, and the replies that it waits for."""

from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from factwalk.server.failures import Json, NotFound
from factwalk.server.research import run_kinds
from factwalk.server.research.served_runs import Runs
from factwalk.server.schemas import RequestBody
from factwalk.server.served.graphs import opaque_id
from factwalk.server.web.responses import json_response
from factwalk.tasks import Call, Status, open_run
from factwalk.tasks.people import reply_as_typed, wanted
from factwalk.tasks.run_graph.overview import latest_units, newest_nodes
from factwalk.tasks.status import Request, State, TaskStatus

_CALLS = 500


class TaskRunSummary(BaseModel):
    id: str
    kind: str
    title: str
    state: State


class TaskRuns(BaseModel):
    available: bool = Field(description="False on a server with a token, or whose overlay hides something.")
    runs: list[TaskRunSummary]


@dataclass(frozen=True)
class OpenRequest(Request):
    """`form` says in words what a reply looks like."""

    form: str


class UnitName(BaseModel):
    task: str
    key: str


class RunUnit(UnitName):
    attempts: int
    error: str | None


class RunNode(BaseModel):
    id: str
    name: str
    types: list[str]
    properties: dict[str, str]
    units: list[UnitName]


class RunEdge(BaseModel):
    source: str
    relation: str
    target: str


class TaskRun(TaskRunSummary):
    summary: str
    tasks: list[TaskStatus]
    requests: list[OpenRequest] = Field(description="The questions that wait for a person.")
    units: list[RunUnit] = Field(description="Up to 200: the failed ones, then the newest.")
    node_count: int
    nodes: list[RunNode] = Field(description="The newest 150.")
    edges: list[RunEdge]


class PersonReply(RequestBody):
    to: int = Field(description="The id of one of the run's `requests`.")
    text: str = Field(description="As a person would type it: text, a number, yes or no, or JSON.")


def task_run_routes(runs: Runs) -> APIRouter:
    """Prompts and approvals are for the machine's owner, so only a server without guests has these."""
    router = APIRouter(prefix="/api/task-runs", tags=["tasks"])
    paths: dict[str, Path] = {}

    def listed() -> list[Status]:
        statuses = runs.statuses() if runs.traces else []
        paths.update((_id(status), status.path) for status in statuses)
        return statuses

    def store(id: str) -> Path:
        if id not in paths:
            listed()
        if id not in paths and runs.traces and runs.summary(id) and (research := runs.store(id)):
            return research
        if id not in paths or not paths[id].exists():
            raise NotFound("There is no such run. See /api/task-runs.")
        return paths[id]

    @router.get("", response_model=TaskRuns)
    def list_task_runs() -> Response:
        """The latest first. Research is listed under /api/runs, whose ids also work here."""
        found = [_summary(status) for status in listed() if status.kind not in run_kinds.KINDS]
        return json_response({"available": runs.traces, "runs": found})

    @router.get("/{id}", response_model=TaskRun)
    def read_task_run(id: str) -> Response:
        with open_run(store(id)) as graph:
            status = graph.status()
            details = {
                "summary": str(status),
                "tasks": [asdict(task) for task in status.tasks],
                "requests": [asdict(request) | {"form": wanted(request)} for request in status.requests],
                "units": latest_units(graph),
            }
            return json_response(_summary(status) | details | newest_nodes(graph))

    @router.get("/{id}/calls", response_model=list[Call])
    def read_trace(id: str, task: str, key: str) -> Response:
        """One unit's prompts, replies, tool calls and results."""
        with open_run(store(id)) as graph:
            return json_response([asdict(call) for call in islice(graph.calls(task, key), _CALLS)])

    @router.post("/{id}/replies", status_code=204)
    def send_reply(id: str, body: PersonReply) -> None:
        """The run's own program goes on with it."""
        reply_as_typed(store(id), body.text, body.to)

    return router


def _id(status: Status) -> str:
    return opaque_id("run", str(status.path.resolve()))


def _summary(status: Status) -> Json:
    return {"id": _id(status), "kind": status.kind, "title": status.title, "state": status.state}
