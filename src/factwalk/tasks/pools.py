"""Where units run: threads here, or a Dask cluster."""

import pickle
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import lru_cache, partial
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

from factwalk.errors import Cancelled, FactwalkError, InputError
from factwalk.models.base import Model
from factwalk.progress import OnProgress
from factwalk.tasks.cluster import Cluster, worker_model
from factwalk.tasks.task import Task, Unit, name_of
from factwalk.tasks.working import Attempt, attempt, described

_T = TypeVar("_T")


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many units to keep under way."""

    def start(self, task: Task, unit: Unit) -> Future[Attempt]: ...

    def outcome(self, future: Future[Attempt]) -> Attempt: ...

    def cancel(self) -> None:
        """Ask the units under way to stop."""

    def close(self) -> None: ...


class _DaemonThreads(Executor):
    """Unlike the standard pool, this lets the process end while a worker is stuck."""

    def __init__(self, size: int) -> None:
        self._size, self._started = size, 0
        self._calls: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()

    def submit(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> Future[_T]:
        future = Future[_T]()
        self._calls.put((future, partial(fn, *args, **kwargs)))
        if self._started < self._size:
            self._started += 1
            threading.Thread(target=self._serve, name=f"factwalk-worker-{self._started}", daemon=True).start()
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for _ in range(self._started):
            self._calls.put(None)

    def _serve(self) -> None:
        while call := self._calls.get():
            future, function = call
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)


class ThreadPool:
    def __init__(self, size: int, model: Model | str | None, progress: OnProgress) -> None:
        self.size = size
        self._executor = _DaemonThreads(size)
        self._cancel = threading.Event()
        self._given, self._progress = model, progress
        self._opened: Model | FactwalkError | None = None
        self._opening = threading.Lock()
        self._busy: set[Future[Attempt]] = set()

    def start(self, task: Task, unit: Unit) -> Future[Attempt]:
        future = self._executor.submit(attempt, task, unit, self._model, self._cancel)
        self._busy.add(future)
        return future

    def outcome(self, future: Future[Attempt]) -> Attempt:
        self._busy.discard(future)
        return future.result()

    def cancel(self) -> None:
        self._cancel.set()

    def close(self) -> None:
        self.cancel()
        self._executor.shutdown()
        # A worker that would not stop may still be inside the model.
        if isinstance(self._opened, Model) and all(future.done() for future in self._busy):
            self._opened.close()

    def _model(self) -> Model:
        if not isinstance(self._given, str):
            return self._given or _no_model()
        with self._opening:
            if self._opened is None:
                from factwalk.addresses import open_model

                try:
                    self._opened = open_model(self._given, progress=self._progress)
                except Cancelled:
                    raise
                except FactwalkError as error:
                    self._opened = error
        if isinstance(self._opened, FactwalkError):
            raise self._opened
        return self._opened


class ClusterPool:
    def __init__(self, address: str, tasks: list[Task], model: str | None) -> None:
        self._model = model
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

    def start(self, task: Task, unit: Unit) -> Future[Attempt]:
        return self._cluster.submit(_attempt_remotely, self._pickled[name_of(task)], unit, self._model)

    def outcome(self, future: Future[Attempt]) -> Attempt:
        try:
            return self._cluster.result(future)
        except FactwalkError as error:
            return Attempt(fatal=error)
        except Exception as error:  # Dask gives up on a unit that has killed several workers.
            return Attempt(error=described(error))

    def cancel(self) -> None:
        """Dask cannot stop a function that has started. Closing drops its result."""

    def close(self) -> None:
        self._cluster.shutdown()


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


def _attempt_remotely(pickled: bytes, unit: Unit, model: str | None) -> Attempt:
    try:
        task = _unpickled(pickled)
    except Exception as error:
        advice = "Install the same code on every machine"
        return Attempt(fatal=InputError(f"A worker cannot load a task ({described(error)}). {advice}."))
    return attempt(task, unit, partial(worker_model, model) if model else _no_model, threading.Event())


def _no_model() -> Model:
    raise InputError("A worker asked for the model, but the run has none. Give the orchestrator a model.")
