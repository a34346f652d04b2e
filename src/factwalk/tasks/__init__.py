"""Long jobs that keep their state in a graph: tasks find their work in it and write their results back.

@for_each(Nodes("Word"))
def measure(word: Item) -> Changes:
    return Changes().set(word, "length", len(word.name))

start = Changes()
start.node("Word", "graph")
status = Orchestrator([measure], "words.db", start=start).run()
"""

from factwalk.tasks.agents.agent import Agent
from factwalk.tasks.agents.calls import ModelCall
from factwalk.tasks.agents.mcp_servers import McpServer
from factwalk.tasks.budget import Budget
from factwalk.tasks.events import (
    Called,
    Finished,
    Progressed,
    RunEvent,
    UnitDone,
    UnitFailed,
    UnitStarted,
    UnitWaiting,
)
from factwalk.tasks.orchestrator import Orchestrator
from factwalk.tasks.people import ask_person, reply
from factwalk.tasks.run_files import default_run_path, list_runs, open_run
from factwalk.tasks.run_graph.changes import Changes, node_id
from factwalk.tasks.run_graph.items import Item, Origin, Statement
from factwalk.tasks.run_graph.query import Nodes
from factwalk.tasks.run_graph.view import View
from factwalk.tasks.status import Call, Request, Status, TaskStatus, UnitRecord
from factwalk.tasks.steps.step import Step, step
from factwalk.tasks.task import Rejected, Task, Unit, for_each
from factwalk.tasks.workers.worker import current_model, once_per_process

__all__ = [
    "Agent",
    "Budget",
    "Call",
    "Called",
    "Changes",
    "Finished",
    "Item",
    "McpServer",
    "ModelCall",
    "Nodes",
    "Orchestrator",
    "Origin",
    "Progressed",
    "Rejected",
    "Request",
    "RunEvent",
    "Statement",
    "Status",
    "Step",
    "Task",
    "TaskStatus",
    "Unit",
    "UnitDone",
    "UnitFailed",
    "UnitRecord",
    "UnitStarted",
    "UnitWaiting",
    "View",
    "ask_person",
    "current_model",
    "default_run_path",
    "for_each",
    "list_runs",
    "node_id",
    "once_per_process",
    "open_run",
    "reply",
    "step",
]
