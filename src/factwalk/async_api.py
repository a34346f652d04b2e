"""`factwalk.aask`, `astream` and `aresearch`: the same work in a thread, while the caller's loop goes on."""

from collections.abc import AsyncGenerator, Callable, Coroutine
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from factwalk import api
from factwalk.events import Event
from factwalk.researching.api import research
from factwalk.tasks.loops import at_length, in_thread, iterated

_P = ParamSpec("_P")
_T = TypeVar("_T")


def _named(twin: _T, name: str) -> _T:
    setattr(twin, "__name__", f"a{name}")  # noqa: B010 (a type checker knows no such attribute)
    twin.__doc__ = f"`factwalk.{name}` for async code. Cancelling it stops the work."
    return twin


def _awaited(
    function: Callable[_P, _T], wait: Callable[[Callable[[], Any]], Coroutine[Any, Any, Any]]
) -> Callable[_P, Coroutine[Any, Any, _T]]:
    @wraps(function, assigned=())
    async def twin(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        result: _T = await wait(partial(function, *args, **kwargs))
        return result

    return _named(twin, function.__name__)


def _streamed(function: Callable[_P, Any]) -> Callable[_P, AsyncGenerator[Event, None]]:
    @wraps(function, assigned=())
    def twin(*args: _P.args, **kwargs: _P.kwargs) -> AsyncGenerator[Event, None]:
        return iterated(partial(function, *args, **kwargs))

    return _named(twin, function.__name__)


aask = _awaited(api.ask, in_thread)
astream = _streamed(api.stream)
aresearch = _awaited(research, at_length)
