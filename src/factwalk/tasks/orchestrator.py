"""Runs tasks on a store until none finds work."""

import os
import threading
from collections import deque
from collections.abc import Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from typing import Any

from factwalk.errors import InputError
from factwalk.metering import current_meter
from factwalk.models.base import Model
from factwalk.paths import user_path
from factwalk.progress import OnProgress, ignore_progress
from factwalk.tasks.budget import Budget
from factwalk.tasks.changes import Changes
from factwalk.tasks.dispatch import Dispatcher
from factwalk.tasks.events import Finished, RunEvent
from factwalk.tasks.lanes import check_tasks
from factwalk.tasks.ledger import open_ledger
from factwalk.tasks.pools import ClusterPool, Pool, ThreadPool
from factwalk.tasks.runs import default_run_path
from factwalk.tasks.status import Status
from factwalk.tasks.task import Task, name_of
from factwalk.tasks.values import to_json


class Orchestrator:
    """A run of `tasks` on the store at `path`, which is made if there is none and resumed if there is.

    status = Orchestrator([read, summarise], "notes.db", model="ollama:llama3.2").run()

    path: by default one under FACTWALK_HOME, named after the tasks, `kind`, `title` and `inputs`.
    start: what the graph begins with. It is written once, and again only if it differs.
    model: what `current_model()` gives. A cluster needs an address. A `Model` is the caller's to close.
    inputs: JSON that the results depend on. A resume with other inputs, or another `kind`, is refused.
    kind, title: what `factwalk runs` shows.
    threads: how many units run at once on this machine.
    cluster: the address of a Dask scheduler, for every task that is not `local`.
    retry_failed: first try again the units that are on record as failed.
    cancel: stops the run from any thread.
    progress: hears of the model's download.
    """

    def __init__(
        self,
        tasks: Sequence[Task],
        path: str | os.PathLike[str] | None = None,
        *,
        start: Changes | None = None,
        model: Model | str | None = None,
        inputs: Mapping[str, Any] | None = None,
        kind: str = "tasks",
        title: str = "",
        budget: Budget | None = None,
        threads: int = 4,
        cluster: str | None = None,
        retry_failed: bool = False,
        cancel: threading.Event | None = None,
        progress: OnProgress = ignore_progress,
    ) -> None:
        self._tasks = list(tasks)
        check_tasks(self._tasks)
        if threads < 1:
            raise InputError(f"A run needs at least one thread, not {threads}.")
        if cluster is not None and isinstance(model, Model) and not all(task.local for task in self._tasks):
            raise InputError("Each worker of a cluster loads the model itself, so give its address.")
        self._inputs = dict(inputs or {})
        to_json(self._inputs, "A run's inputs")
        self._title = title or ", ".join(map(name_of, self._tasks))
        given = None if path is None else user_path(path)
        if given is not None and given.suffix.lower() != ".db":
            raise InputError(f"A run is a store, whose name ends in .db, and {given} does not.")
        self.path = given or default_run_path(kind, self._title, self._inputs)
        self._start, self._model, self._kind, self._budget = start, model, kind, budget or Budget()
        self._threads, self._cluster, self._retry_failed = threads, cluster, retry_failed
        self._cancel, self._progress = cancel, progress

    def run(self) -> Status:
        """Work until no task finds more, or the run is stopped. Only a `complete` status is success."""
        with closing(self.stream()) as events:
            [last] = deque(events, maxlen=1)
        assert isinstance(last, Finished)
        return last.status

    def stream(self) -> Generator[RunEvent, None, None]:
        """Like `run`, as events that end in `Finished`. Closing the stream stops the run."""
        with ExitStack() as stack:
            pools = self._pools(stack)
            ledger = stack.enter_context(open_ledger(self.path))
            ledger.begin(list(pools), self._kind, self._title, self._inputs, self._budget, self._start)
            cancel = self._cancel or current_meter().cancel
            dispatcher = Dispatcher(self._tasks, pools, ledger, self._budget, cancel, self._retry_failed)
            finished = Finished((yield from dispatcher.events()))
        # The store is free by now, so whoever gets this can start the next run on it.
        yield finished

    def _pools(self, stack: ExitStack) -> dict[str, Pool]:
        here: Pool = stack.enter_context(closing(ThreadPool(self._threads, self._model, self._progress)))
        there, remote = here, [task for task in self._tasks if not task.local]
        if self._cluster is not None and remote:
            address = self._model if isinstance(self._model, str) else None
            there = stack.enter_context(closing(ClusterPool(self._cluster, remote, address)))
        return {name_of(task): here if task.local else there for task in self._tasks}
