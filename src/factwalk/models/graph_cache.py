"""Where a model may save what it has read of the graph that is being asked."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

_stem: ContextVar[Path | None] = ContextVar("graph cache", default=None)


@contextmanager
def using_graph_cache(stem: Path | None) -> Iterator[None]:
    """Let models write files whose paths begin with `stem`, which go when the graph's cache goes."""
    token = _stem.set(stem)
    try:
        yield
    finally:
        _stem.reset(token)


def graph_cache() -> Path | None:
    return _stem.get()
