"""One attempt at a unit, in whichever thread or process it was sent to."""

import threading
import time
from collections.abc import Awaitable, Callable, Hashable
from contextvars import ContextVar
from dataclasses import dataclass, field
from inspect import isawaitable
from typing import Any, TypeVar

from factwalk.errors import Cancelled, FactwalkError, InputError
from factwalk.metering import Meter, Usage, current_meter
from factwalk.models.base import Model
from factwalk.tasks.changes import Changes
from factwalk.tasks.task import Rejected, Task, Unit

_T = TypeVar("_T")

_SECONDS_BETWEEN_CHECKS = 0.05

_resources: dict[Hashable, Any] = {}
_resources_lock = threading.RLock()
_current: ContextVar[tuple[Unit, Callable[[], Model]] | None] = ContextVar("unit", default=None)


@dataclass(frozen=True)
class Attempt:
    """`changes` if it worked, and otherwise `error`."""

    usage: Usage = field(default_factory=Usage)
    changes: Changes | None = None
    error: str = ""
    # The error is a validator's reason.
    rejected: bool = False
    # The same input would fail in the same way.
    permanent: bool = False
    # No unit can succeed, so the run stops with this.
    fatal: FactwalkError | None = None


class _NoModel(BaseException):
    """Passes through a worker's own `except Exception`."""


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


def current_model() -> Model:
    """The run's model, from within `Task.work`. One given by address is loaded on first use."""
    if (current := _current.get()) is None:
        raise InputError("There is no current model outside a task's work. Pass a model instead.")
    try:
        return current[1]()
    except Cancelled:
        raise
    except FactwalkError as error:
        raise _NoModel(error) from error


def current_feedback() -> tuple[str, ...]:
    """Why earlier attempts at the unit in progress were sent back."""
    current = _current.get()
    return () if current is None else current[0].feedback


def attempt(task: Task, unit: Unit, model: Callable[[], Model], cancel: threading.Event) -> Attempt:
    began, token = time.monotonic(), _current.set((unit, model))
    meter = Meter(cancel=cancel)
    usage = meter.usage
    try:
        with meter.running():
            meter.check()
            return Attempt(usage, _checked_work(task, unit))
    except _NoModel as error:
        return Attempt(usage, error=str(error), fatal=error.args[0])
    except Rejected as error:
        return Attempt(usage, error=str(error), rejected=True)
    except BaseException as error:  # Even a worker that calls sys.exit fails only its own unit.
        return Attempt(usage, error=described(error), permanent=isinstance(error, InputError))
    finally:
        _current.reset(token)
        usage.seconds = round(time.monotonic() - began, 6)


def described(error: BaseException) -> str:
    if isinstance(error, FactwalkError):
        return str(error)
    return f"{type(error).__name__}: {error}".removesuffix(": ")


def resolved(result: _T | Awaitable[_T]) -> _T:
    """The result of a plain or an `async` function. The current meter can cancel the latter."""
    if not isawaitable(result):
        return result
    import asyncio
    from concurrent.futures import ThreadPoolExecutor
    from contextvars import copy_context

    async def watched(awaitable: Awaitable[_T]) -> _T:
        work = asyncio.ensure_future(awaitable)
        while not work.done():
            await asyncio.wait([work], timeout=_SECONDS_BETWEEN_CHECKS)
            if not work.done():
                current_meter().check()
        return work.result()

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # An async worker has called an agent that has an async tool, and loops do not nest.
        with ThreadPoolExecutor(1) as aside:
            context, coroutine = copy_context(), watched(result)
            return aside.submit(lambda: context.run(asyncio.run, coroutine)).result()
    return asyncio.run(watched(result))


def _checked_work(task: Task, unit: Unit) -> Changes:
    changes: object = resolved(task.work(unit))
    if changes is None:
        changes = Changes()
    if not isinstance(changes, Changes):
        raise InputError(f"A worker returns Changes or None, but this one gave a {type(changes).__name__}.")
    if reason := task.check(unit, changes):
        raise Rejected(reason)
    return changes
