"""Where units run: threads and an event loop here, or a Dask cluster."""

import asyncio
import pickle
import threading
from collections.abc import Callable, Container, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import Context, copy_context
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Protocol

from factwalk.errors import FactwalkError, InputError, described
from factwalk.tasks.loops import DaemonThreads, free_loop, home_loop, resolved
from factwalk.tasks.status import Call
from factwalk.tasks.task import Task, name_of
from factwalk.tasks.workers.cluster import Cluster
from factwalk.tasks.workers.run_models import Models
from factwalk.tasks.workers.spans import TraceSpan
from factwalk.tasks.workers.worker import (
    UnitAttempt,
    Work,
    WorkOrder,
    Workplace,
    once_per_process,
    worker_model,
)

# Is told of each call as it ends, and last of the outcome. Any thread may call it.
Report = Callable[[Call | UnitAttempt], None]


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many units to keep under way."""

    def start(self, task: Task, order: WorkOrder, report: Report) -> None: ...

    def cancel(self) -> None:
        """Ask the units under way to stop."""


class Machine:
    """Runs plain workers on threads, and all async ones on one loop."""

    def __init__(self, threads: int, site: Workplace, trace: bool) -> None:
        self._site, self._trace = site, trace
        self._threads = DaemonThreads(threads)
        self._context = copy_context()
        self._loop = free_loop()
        self._context.run(home_loop.set, self._loop)
        self._awaited: set[asyncio.Task[None]] = set()
        self._busy: set[Work] = set()

    def start(self, task: Task, order: WorkOrder, report: Report, *, awaited: bool) -> None:
        work, context = Work(task, order, self._site, report if self._trace else None), self._context.copy()
        self._busy.add(work)
        begin = partial(self._begin, work, context, report)
        if awaited:
            begin()
        else:
            self._threads.post(begin)

    def cancel(self) -> None:
        if self._site.cancel.is_set():
            return
        self._site.cancel.set()
        if self._busy:
            with suppress(RuntimeError):  # The caller's loop is closed.
                self._loop.call_soon_threadsafe(self._cancel_awaited)

    def close(self) -> None:
        self.cancel()
        self._threads.shutdown()
        # A worker that would not stop may still be inside a model.
        if not self._busy:
            self._site.models.close()

    def _begin(self, work: Work, context: Context, report: Report) -> None:
        outcome = context.run(work.begin)
        if isinstance(outcome, UnitAttempt):
            self._busy.discard(work)
            report(outcome)
        else:
            self._loop.call_soon_threadsafe(self._await, work, outcome, report, context=context)

    def _await(self, work: Work, rest: Coroutine[Any, Any, UnitAttempt], report: Report) -> None:
        async def finish() -> None:
            attempt = await rest
            self._busy.discard(work)
            report(attempt)

        self._awaited.add(task := self._loop.create_task(finish()))
        task.add_done_callback(self._awaited.discard)
        if self._site.cancel.is_set():
            self._loop.call_soon(task.cancel)

    def _cancel_awaited(self) -> None:
        for task in self._awaited:
            # After its first step, or it would never report.
            self._loop.call_soon(task.cancel)


class LocalPool:
    """Places for so many units on this machine. The tasks named in `awaited` need no thread."""

    def __init__(self, machine: Machine, size: int, awaited: Container[str]) -> None:
        self.size, self.cancel = size, machine.cancel
        self._machine, self._awaited = machine, awaited

    def start(self, task: Task, order: WorkOrder, report: Report) -> None:
        self._machine.start(task, order, report, awaited=name_of(task) in self._awaited)


class ClusterPool:
    def __init__(
        self,
        address: str,
        tasks: list[Task],
        model: str | None,
        cache: bool | Path,
        span: TraceSpan | None,
        trace: bool,
    ) -> None:
        self._remotely = partial(_attempt_remotely, model, cache, span, trace)
        self._cluster = Cluster(address)
        self._pickled: dict[str, bytes] = {}
        try:
            self._pickled = {name_of(task): _pickled(task) for task in tasks}
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        return self._cluster.size

    def start(self, task: Task, order: WorkOrder, report: Report) -> None:
        future = self._cluster.submit(self._remotely, self._pickled[name_of(task)], order)
        future.add_done_callback(partial(self._report, report))

    def cancel(self) -> None:
        """Dask cannot stop a function that has started. Closing drops its result."""

    def close(self) -> None:
        self._cluster.shutdown()

    def _report(self, report: Report, future: Future[UnitAttempt]) -> None:
        try:
            attempt = self._cluster.result(future)
        except FactwalkError as error:
            attempt = UnitAttempt(fatal=error)
        except Exception as error:  # Dask gives up on a unit that has killed several workers.
            attempt = UnitAttempt(error=described(error))
        for call in attempt.calls:
            report(call)
        report(attempt)


def _pickled(task: Task) -> bytes:
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(task))
    except Exception as error:
        raise InputError(
            f"The task {name_of(task)} cannot be sent to the cluster ({described(error)}). Let it hold "
            "addresses and open them with once_per_process, or set local = True on it."
        ) from error


_unpickled = lru_cache(64)(pickle.loads)


def _attempt_remotely(
    model: str | None,
    cache: bool | Path,
    span: TraceSpan | None,
    trace: bool,
    pickled: bytes,
    order: WorkOrder,
) -> UnitAttempt:
    try:
        task = _unpickled(pickled)
    except Exception as error:
        advice = "Install the same code on every machine"
        return UnitAttempt(fatal=InputError(f"A worker cannot load a task ({described(error)}). {advice}."))
    models = Models(model, worker_model, cache, once_per_process("factwalk caches", dict))
    work = Work(
        task, order, Workplace(models, threading.Event(), span), (lambda call: None) if trace else None
    )
    return copy_context().run(lambda: resolved(work.begin()))
