"""Runs tasks on a store until none finds work."""

import json
import os
import threading
from collections import deque
from collections.abc import AsyncGenerator, Generator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from factwalk.errors import InputError
from factwalk.files.paths import user_path
from factwalk.metering import current_meter
from factwalk.models.base import Model
from factwalk.progress import OnProgress, ignore_progress
from factwalk.tasks.budget import Budget
from factwalk.tasks.dependencies import check_tasks
from factwalk.tasks.events import Finished, RunEvent
from factwalk.tasks.loops import at_length, iterated
from factwalk.tasks.people import reply
from factwalk.tasks.run_files import path_for
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.run_graph.values import to_json
from factwalk.tasks.run_graph.view import View
from factwalk.tasks.scheduler.dispatch import Dispatcher
from factwalk.tasks.scheduler.ledger import open_ledger
from factwalk.tasks.status import Request, Status
from factwalk.tasks.steps.flow import Flow
from factwalk.tasks.steps.step import Step
from factwalk.tasks.task import Task, name_of, works_async
from factwalk.tasks.workers.pools import ClusterPool, LocalPool, Machine, Pool
from factwalk.tasks.workers.run_models import Models
from factwalk.tasks.workers.spans import TraceSpan
from factwalk.tasks.workers.worker import Workplace

_THREADS = 4
_ASYNC_UNITS = 1000


class Orchestrator:
    """A run of `tasks` on the store at `path`, which is made if there is none and resumed if there is.

    status = Orchestrator([read, summarise], "notes.db", model="ollama:llama3.2").run()

    path: by default one under FACTWALK_HOME, named after the tasks, `kind`, `title`, `inputs` and `start`.
    start: what the graph begins with. It is written once, and again only if it differs.
    model: what `current_model()` gives. A cluster needs an address. A `Model` is the caller's to close.
    inputs: JSON that the results depend on, which steps get by name. A resume with others is refused.
    kind, title: what `factwalk runs` shows.
    threads: how many units run at once on this machine: by default 4, and 1,000 async ones.
    cluster: the address of a Dask scheduler, for every task that is not `local`.
    retry_failed: first try again the units that are on record as failed. By default, those of steps.
    cancel: stops the run from any thread.
    progress: hears of the model's download.
    cache: keeps the models' replies for every run, in this folder or with True under FACTWALK_HOME.
    trace: with False, no prompt, reply or tool call is recorded.
    """

    def __init__(
        self,
        tasks: Sequence[Task | Step[..., Any]],
        path: str | os.PathLike[str] | None = None,
        *,
        start: Changes | None = None,
        model: Model | str | None = None,
        inputs: Mapping[str, Any] | None = None,
        kind: str = "tasks",
        title: str = "",
        budget: Budget | None = None,
        threads: int | None = None,
        cluster: str | None = None,
        retry_failed: bool | None = None,
        cancel: threading.Event | None = None,
        progress: OnProgress = ignore_progress,
        cache: bool | str | os.PathLike[str] = False,
        trace: bool = True,
    ) -> None:
        self._members = list(tasks)
        self._inputs = json.loads(to_json(dict(inputs or {}), "A run's inputs"))
        checked = Flow(self._members, self._inputs).tasks
        check_tasks(checked)
        if threads is not None and threads < 1:
            raise InputError(f"A run needs at least one thread, not {threads}.")
        if cluster is not None and isinstance(model, Model) and not all(task.local for task in checked):
            raise InputError("Each worker of a cluster loads the model itself, so give its address.")
        self._title = title or ", ".join(map(name_of, checked))
        given = None if path is None else user_path(path)
        if given is not None and given.suffix.lower() != ".db":
            raise InputError(f"A run is a store, whose name ends in .db, and {given} does not.")
        self._given, self._trace = given, trace
        self._cache = cache if isinstance(cache, bool) else user_path(cache).absolute()
        self._start, self._model, self._kind, self._budget = start, model, kind, budget or Budget()
        self._threads, self._cluster, self._retry_failed = threads, cluster, retry_failed
        self._cancel, self._progress = cancel, progress

    @cached_property
    def path(self) -> Path:
        return self._given or path_for(self._kind, self._title, self._inputs, self._start)

    def run(self) -> Status:
        """Work until no task finds more, or the run is stopped. Only a `complete` status is success."""
        with closing(self._events(watched=False)) as events:
            [last] = deque(events, maxlen=1)
        assert isinstance(last, Finished)
        return last.status

    def stream(self) -> Generator[RunEvent, None, None]:
        """Like `run`, as events that end in `Finished`. Closing the stream stops the run."""
        return self._events(watched=True)

    async def arun(self) -> Status:
        """`run` for async code, whose loop the async units then share. Cancelling it stops the run."""
        return await at_length(self.run)

    def astream(self) -> AsyncGenerator[RunEvent, None]:
        """`stream` for async code. Closing or cancelling it stops the run."""
        return iterated(self.stream, grace=None)

    def reply(self, value: Any, *, to: Request | int | None = None) -> Request:
        """Give a waiting unit its reply. `to` is one of `status.requests` or its id, if there are several."""
        return reply(self.path, value, to=to)

    def _events(self, *, watched: bool) -> Generator[RunEvent, None, None]:
        flow = Flow(self._members, self._inputs)
        with ExitStack() as stack:
            if span := TraceSpan.of_run(self._kind, self._title):
                stack.callback(span.end)
            pools = self._pools(stack, flow.tasks, span)
            ledger = stack.enter_context(open_ledger(self.path))
            ledger.begin(list(pools), self._kind, self._title, self._inputs, self._budget, self._start)
            cancels = [current_meter().cancel, *filter(None, [self._cancel])]
            dispatcher = Dispatcher(
                flow.tasks, pools, ledger, self._budget, cancels, self._retry_failed, watched
            )
            status = yield from dispatcher.events()
            finished = Finished(replace(status, outputs=flow.outputs(View(ledger.matcher, ledger.status))))
        # The store is free by now, so whoever gets this can start the next run on it.
        yield finished

    def _pools(self, stack: ExitStack, tasks: list[Task], span: TraceSpan | None) -> dict[str, Pool]:
        models = Models(self._model, partial(_open_model, progress=self._progress), self._cache, {})
        threads = self._threads or _THREADS
        machine = Machine(threads, Workplace(models, threading.Event(), span), self._trace)
        stack.callback(machine.close)
        awaited = {name_of(task) for task in tasks if works_async(task)}
        places = partial(LocalPool, machine, awaited=awaited)
        plain = places(threads)
        # Units under way finish whatever they cost, so many at once would overrun such a budget.
        frugal = self._budget.model_calls is not None or self._budget.tokens is not None
        awaiting = plain if self._threads or frugal else places(_ASYNC_UNITS)
        pools: dict[str, Pool] = {}
        for task in tasks:
            own = places(task.concurrency) if task.concurrency else awaiting
            pools[name_of(task)] = own if name_of(task) in awaited else plain
        if self._cluster is not None and (remote := [task for task in tasks if not task.local]):
            address = self._model if isinstance(self._model, str) else None
            cluster = ClusterPool(self._cluster, remote, address, self._cache, span, self._trace)
            stack.callback(cluster.close)
            pools |= {name_of(task): cluster for task in remote}
        return pools


def _open_model(address: str, progress: OnProgress) -> Model:
    from factwalk.addresses.models import open_model

    return open_model(address, progress=progress)
