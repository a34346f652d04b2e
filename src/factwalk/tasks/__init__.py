"""Long jobs that keep their state in a graph: tasks find their work in it and write their results back.

@for_each(Nodes("Word"))
def measure(word: Item) -> Changes:
    return Changes().set(word, "length", len(word.name))

start = Changes()
start.node("Word", "graph")
status = Orchestrator([measure], "words.db", start=start).run()
"""

from factwalk.tasks.agent import Agent
from factwalk.tasks.budget import Budget
from factwalk.tasks.calls import ModelCall
from factwalk.tasks.changes import Changes, node_id
from factwalk.tasks.events import Finished, Progressed, RunEvent, UnitDone, UnitFailed, UnitStarted
from factwalk.tasks.items import Item, Origin, Statement
from factwalk.tasks.orchestrator import Orchestrator
from factwalk.tasks.query import Nodes
from factwalk.tasks.runs import default_run_path, list_runs, open_run
from factwalk.tasks.status import Status, TaskStatus, UnitRecord
from factwalk.tasks.task import Rejected, Task, Unit, for_each
from factwalk.tasks.view import View
from factwalk.tasks.working import current_model, once_per_process

__all__ = [
    "Agent",
    "Budget",
    "Changes",
    "Finished",
    "Item",
    "ModelCall",
    "Nodes",
    "Orchestrator",
    "Origin",
    "Progressed",
    "Rejected",
    "RunEvent",
    "Statement",
    "Status",
    "Task",
    "TaskStatus",
    "Unit",
    "UnitDone",
    "UnitFailed",
    "UnitRecord",
    "UnitStarted",
    "View",
    "current_model",
    "default_run_path",
    "for_each",
    "list_runs",
    "node_id",
    "once_per_process",
    "open_run",
]
