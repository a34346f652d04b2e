"""One attempt at a unit, in whichever thread or process it was sent to."""

import threading
import time
import zlib
from collections.abc import Awaitable, Callable, Coroutine, Hashable, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import partial
from inspect import isawaitable
from itertools import count
from typing import Any, NamedTuple, TypeVar, cast

from factwalk.errors import Cancelled, FactwalkError, InputError, InvalidReply, described
from factwalk.metering import Meter, Usage
from factwalk.models.base import Model
from factwalk.tasks.loops import in_thread, resolved
from factwalk.tasks.run_graph.changes import Changes
from factwalk.tasks.status import Call
from factwalk.tasks.task import Rejected, Task, Unit, name_of
from factwalk.tasks.workers.redaction import redacted
from factwalk.tasks.workers.run_models import Models, TracedModel
from factwalk.tasks.workers.spans import TraceSpan
from factwalk.tasks.workers.traces import Trace, current_trace

_T = TypeVar("_T")

_resources: dict[Hashable, Any] = {}
_resources_lock = threading.RLock()
_current: ContextVar["Work | None"] = ContextVar("work", default=None)
_draws = count()


class CutReply(InvalidReply):
    """A reply ran out of tokens, and another attempt would have no more."""


class AskedPerson(NamedTuple):
    """A question to a person. The reply, which fits `schema`, goes to `slot` of the unit's memory."""

    slot: str
    question: str
    schema: Mapping[str, Any]


@dataclass
class UnitAttempt:
    """`changes` if it worked, `asked` if it needs a person, and otherwise `error`."""

    usage: Usage = field(default_factory=Usage)
    changes: Changes | None = None
    error: str = ""
    # The error is a validator's reason.
    rejected: bool = False
    # The same input would fail in the same way.
    permanent: bool = False
    # No unit can succeed, so the run stops with this.
    fatal: FactwalkError | None = None
    asked: AskedPerson | None = None
    memory: Mapping[str, str] = field(default_factory=dict)
    calls: Sequence[Call] = ()


class WorkOrder(NamedTuple):
    """What a worker is sent. `memory` is that of a unit which has waited for a person."""

    unit: Unit
    attempt: int
    memory: Mapping[str, str]


@dataclass(frozen=True)
class Workplace:
    """What the units of a run share within one process."""

    models: Models
    cancel: threading.Event
    span: TraceSpan | None


class _NoModel(BaseException):
    """Passes through a worker's own `except Exception`."""


class Work:
    def __init__(
        self, task: Task, order: WorkOrder, site: Workplace, on_call: Callable[[Call], None] | None
    ) -> None:
        self._task, self.unit, self._site = task, order.unit, site
        about = name_of(task), order.unit.key, order.attempt
        self.trace = Trace(about, order.memory, on_call, site.span and site.span.unit(*about))
        self.asked: AskedPerson | None = None
        self.draws = count()
        self._fatal: FactwalkError | None = None
        self._meter = Meter(cancel=site.cancel)
        self._began = 0.0

    def begin(self) -> UnitAttempt | Coroutine[Any, Any, UnitAttempt]:
        """The outcome, or the rest of an async worker for a loop to finish. Neither raises.

        Both belong in one context, which serves nothing else.
        """
        self._began = time.monotonic()
        _current.set(self)
        current_trace.set(self.trace)
        if self.trace.span:
            self.trace.span.attach()
        try:
            with self._meter.running():
                self._meter.check()
                if isawaitable(result := self._task.work(self.unit)):
                    return self._rest(result)
                return self._end(self._checked(result))
        except BaseException as error:  # Even a worker that calls sys.exit fails only its own unit.
            return self._end(error)

    def model(self, model: Model | str | None) -> Model:
        if isinstance(model, TracedModel):
            return model
        try:
            found = self._site.models.get(model)
        except Cancelled:
            raise
        except FactwalkError as error:
            self._fatal = error
            raise _NoModel from error
        return cast(Model, TracedModel(found))

    async def _rest(self, result: Awaitable[Changes | None]) -> UnitAttempt:
        try:
            with self._meter.running():
                check = partial(self._checked, await result)
                # A validator may call a model, which must not hold up the loop.
                plain = getattr(self._task.check, "__func__", None) is Task.check
                return self._end(check() if plain else await in_thread(check))
        except BaseException as error:
            return self._end(error)

    def _checked(self, changes: object) -> Changes:
        if changes is None:
            changes = Changes()
        if not isinstance(changes, Changes):
            raise InputError(
                f"A worker returns Changes or None, but this one gave a {type(changes).__name__}."
            )
        if reason := resolved(self._task.check(self.unit, changes)):
            raise Rejected(reason)
        return changes

    def _end(self, outcome: Changes | BaseException) -> UnitAttempt:
        attempt = UnitAttempt(
            self._meter.usage, calls=sorted(self.trace.calls, key=lambda call: call.started)
        )
        attempt.usage.seconds = round(time.monotonic() - self._began, 6)
        # These two hold even if the worker has caught the exception, or a task group has wrapped it.
        if self._fatal:
            attempt.fatal, attempt.error = self._fatal, str(self._fatal)
        elif self.asked:
            attempt.asked, attempt.memory = self.asked, dict(self.trace.memory)
        elif isinstance(outcome, Changes):
            attempt.changes = outcome
        else:
            attempt.error = described(outcome)
            attempt.rejected = isinstance(outcome, Rejected)
            attempt.permanent = isinstance(outcome, InputError | CutReply)
        if self.trace.span:
            self.trace.span.end(redacted(attempt.error))
        return attempt


def current_work() -> Work | None:
    return _current.get()


def current_model() -> Model:
    """The run's model, from within `Task.work`. One given by address is loaded on first use."""
    return model_for(None)


def model_for(model: Model | str | None) -> Model:
    """That model, or the one at that address, or else the run's. Within a run it is traced."""
    if work := _current.get():
        return work.model(model)
    if model is None:
        raise InputError("There is no current model outside a task's work. Pass a model instead.")
    return worker_model(model) if isinstance(model, str) else model


def model_key(address: str) -> str:
    return f"factwalk model {address}"


def worker_model(address: str) -> Model:
    """The model at `address`, which each process loads once."""
    from factwalk.addresses.models import open_model

    return once_per_process(model_key(address), lambda: open_model(address))


def current_feedback() -> tuple[str, ...]:
    """Why earlier attempts at the unit in progress were sent back."""
    work = _current.get()
    return work.unit.feedback if work else ()


def next_seed() -> int:
    """Differs from draw to draw, and is the same when a run is repeated, so that a cache can serve it."""
    work = _current.get()
    return zlib.crc32(repr((work.trace.unit, next(work.draws))).encode()) >> 1 if work else next(_draws)


def once_per_process(key: Hashable, make: Callable[[], _T]) -> _T:
    """What `make` returned when this process first asked for `key`. For what is slow to load on a worker."""
    resource: _T
    try:
        resource = _resources[key]
    except KeyError:
        with _resources_lock:
            resource = _resources[key] if key in _resources else _resources.setdefault(key, make())
    return resource


def release(key: Hashable) -> None:
    """Let go of what `once_per_process` made. It is not closed, since a call may still be using it."""
    _resources.pop(key, None)
