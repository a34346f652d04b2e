"""What a piece of work costs, and the switch that stops it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from factwalk.errors import Cancelled


@dataclass
class Usage:
    """The cost of one answer. `input_tokens` includes `cached_tokens`."""

    model_calls: int = 0
    input_tokens: int = 0
    cached_tokens: int = 0
    output_tokens: int = 0
    graph_calls: int = 0
    instruction_errors: int = 0
    seconds: float = 0.0


@dataclass
class Meter:
    """Collects the usage of every model and graph call made under it, and can cancel them.

    with Meter().running() as meter:
        model.choose(prompt, ["red", "green"])
    print(meter.usage.input_tokens)
    """

    usage: Usage = field(default_factory=Usage)
    cancel: threading.Event = field(default_factory=threading.Event)

    @contextmanager
    def running(self) -> Iterator["Meter"]:
        token = _current.set(self)
        try:
            yield self
        finally:
            _current.reset(token)

    def check(self) -> None:
        """Raise `Cancelled` once any thread has set `cancel`."""
        if self.cancel.is_set():
            raise Cancelled("Stopped.")

    def count_graph_call(self) -> None:
        self.check()
        self.usage.graph_calls += 1

    def count_tokens(self, *, read: int = 0, cached: int = 0, written: int = 0) -> None:
        """Add to the totals; `read` includes `cached`."""
        self.usage.input_tokens += read
        self.usage.cached_tokens += cached
        self.usage.output_tokens += written


_current: ContextVar[Meter | None] = ContextVar("meter", default=None)


def current_meter() -> Meter:
    """The meter of the work in progress, or a throwaway one outside any."""
    return _current.get() or Meter()
