"""Between threads and event loops: waiting on either side without holding up the other."""

import asyncio
import os
import threading
from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine, Generator
from concurrent.futures import Executor, Future, wait
from contextvars import ContextVar, copy_context
from functools import cache, partial
from inspect import isawaitable, iscoroutinefunction
from queue import SimpleQueue
from typing import Any, TypeVar

from factwalk.metering import Meter, current_meter

_T = TypeVar("_T")

_SECONDS_BETWEEN_CHECKS = 0.05
# How long a cancelled call gets to stop, or to finish after all.
SECONDS_OF_GRACE = 2.0
# Blocking calls that async code has under way at once. Further ones queue.
_MOST_THREADS = 64

# Where the async code of the work in progress belongs, since its clients and locks are tied to one loop.
home_loop: ContextVar[asyncio.AbstractEventLoop | None] = ContextVar("loop", default=None)

_loops: list[asyncio.AbstractEventLoop] = []
_loops_lock = threading.Lock()


class DaemonThreads(Executor):
    """Unlike the standard pool, this lets the process end while a call is stuck."""

    def __init__(self, size: int) -> None:
        self._size, self._started, self._busy = size, 0, 0
        self._lock = threading.Lock()
        self._calls: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def post(self, call: Callable[[], None]) -> None:
        """Run a call that gives and raises nothing."""
        with self._lock:
            self._busy += 1
            self._calls.put(call)
            if self._started < min(self._busy, self._size):
                self._started += 1
                name = f"factwalk-worker-{self._started}"
                threading.Thread(target=self._serve, name=name, daemon=True).start()

    def submit(self, fn: Callable[..., _T], /, *args: Any, **kwargs: Any) -> Future[_T]:
        future = Future[_T]()

        def call() -> None:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(fn(*args, **kwargs))
                except BaseException as error:
                    future.set_exception(error)

        self.post(call)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        for _ in range(self._started):
            self._calls.put(None)

    def _serve(self) -> None:
        while call := self._calls.get():
            call()
            with self._lock:
                self._busy -= 1


@cache
def _shared_threads() -> DaemonThreads:
    return DaemonThreads(_MOST_THREADS)


def _forget_threads() -> None:
    _loops.clear()
    _shared_threads.cache_clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)


def free_loop() -> asyncio.AbstractEventLoop:
    """A loop that this thread can wait for: the work's own, or else one that lives as long as the process."""
    running = asyncio._get_running_loop()
    if (home := home_loop.get()) is not None and home is not running and not home.is_closed():
        return home
    with _loops_lock:
        # Async code that makes a blocking call holds up its loop, so what it waits for needs the next.
        depth = _loops.index(running) + 1 if running in _loops else 0
        if depth == len(_loops):
            _loops.append(asyncio.new_event_loop())
            threading.Thread(target=_loops[-1].run_forever, name="factwalk-loop", daemon=True).start()
        return _loops[depth]


def is_async(function: object) -> bool:
    return iscoroutinefunction(function) or iscoroutinefunction(type(function).__call__)


def resolved(result: _T | Awaitable[_T]) -> _T:
    """The result of a plain or an `async` function. The current meter can cancel the latter."""
    if not isawaitable(result):
        return result
    loop, meter = free_loop(), current_meter()

    async def outcome() -> tuple[Any, BaseException | None]:
        home_loop.set(loop)
        try:
            return await result, None
        except BaseException as error:  # A SystemExit would end the loop.
            return None, error

    future = asyncio.run_coroutine_threadsafe(outcome(), loop)
    try:
        while not wait([future], _SECONDS_BETWEEN_CHECKS).done:
            meter.check()
    finally:
        future.cancel()
    value: _T
    value, error = future.result()
    if error is not None:
        raise error
    return value


async def in_thread(call: Callable[[], _T]) -> _T:
    """Await a blocking call. Cancelling this cancels the call's meter, and gives it a moment to stop."""
    meter, loop = Meter(current_meter().usage), asyncio.get_running_loop()

    def metered() -> _T:
        home_loop.set(loop)
        with meter.running():
            return call()

    started = _shared_threads().submit(copy_context().run, metered)
    future: asyncio.Future[_T] = asyncio.wrap_future(started)
    # Nobody wants to hear how a cancelled call ended.
    future.add_done_callback(lambda done: done.cancelled() or done.exception())
    try:
        await asyncio.wait([future])
    except asyncio.CancelledError:
        meter.cancel.set()
        if not started.cancel():
            await _despite_cancelling(future, SECONDS_OF_GRACE)
        raise
    return future.result()


async def _despite_cancelling(future: asyncio.Future[Any], seconds: float | None) -> None:
    """Starlette cancels every await of a request that has ended, which would cut a clean-up short."""
    import anyio

    with anyio.CancelScope(shield=True):
        await asyncio.wait([future], timeout=seconds)


async def at_length(call: Callable[[], _T]) -> _T:
    """Like `in_thread` for a whole run, which has its own thread and any time that it takes to stop."""

    def once() -> Generator[_T, None, None]:
        yield call()

    [result] = [result async for result in iterated(once, grace=None)]
    return result


async def iterated(
    start: Callable[[], Generator[_T, None, None]], grace: float | None = SECONDS_OF_GRACE
) -> AsyncGenerator[_T, None]:
    """A blocking generator, which has a thread of its own. Closing this, or cancelling it, closes that."""
    thread, meter = DaemonThreads(1), Meter(current_meter().usage)

    def boxed() -> Generator[list[_T], None, None]:
        items = start()
        try:
            for item in items:
                yield [item]
        finally:
            items.close()

    boxes, context, loop = boxed(), copy_context(), asyncio.get_running_loop()
    context.run(home_loop.set, loop)

    def advance() -> list[_T]:
        with meter.running():
            return next(boxes, [])

    try:
        while box := await asyncio.wrap_future(thread.submit(context.run, advance)):
            yield box[0]
    finally:
        meter.cancel.set()
        closed = asyncio.wrap_future(thread.submit(context.run, boxes.close))
        thread.shutdown()
        await _despite_cancelling(closed, grace)


# What has both a plain and an async form is written once, as a coroutine that makes its calls through this.
Caller = Callable[[Callable[..., Any]], Awaitable[Any]]


async def directly(call: Callable[..., Any]) -> Any:
    return resolved(call())


async def aside(call: Callable[..., Any]) -> Any:
    function = call.func if isinstance(call, partial) else call
    result = call() if is_async(function) else await in_thread(call)
    return await result if isawaitable(result) else result


def finish(coroutine: Coroutine[Any, Any, _T]) -> _T:
    """The result of a coroutine that awaits nothing but `directly`, and so needs no loop."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        result: _T = end.value
        return result
    raise AssertionError("It waited for a loop.")
