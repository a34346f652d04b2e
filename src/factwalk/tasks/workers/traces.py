"""What a unit asked of models, tools and people, and what came back."""

import hashlib
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from factwalk.errors import described
from factwalk.metering import Meter, current_meter
from factwalk.tasks.status import Call, CallKind, add
from factwalk.tasks.workers.redaction import redacted
from factwalk.tasks.workers.spans import TraceSpan

_counting = threading.Lock()
current_trace: ContextVar["Trace | None"] = ContextVar("trace", default=None)
_parent: ContextVar["OpenCall | None"] = ContextVar("call", default=None)


class Trace:
    """The calls of one attempt.

    `memory` holds each call's result. A unit that waited for a person starts over with it, and so comes back
    to the same question without calling anything twice.
    """

    def __init__(
        self,
        unit: tuple[str, str, int],
        memory: Mapping[str, str],
        on_call: Callable[[Call], None] | None,
        span: TraceSpan | None,
    ) -> None:
        """`unit` is its task, key and attempt. Without `on_call`, no call is kept."""
        self.unit, self.memory, self.on_call, self.span = unit, dict(memory), on_call, span
        self.calls: list[Call] = []
        self._seen: dict[str, int] = {}

    def slot(self, call: object) -> str:
        """The place of a call in `memory`. The same call made again has another."""
        digest = hashlib.blake2b(json.dumps(call, default=str).encode(), digest_size=12).hexdigest()
        with _counting:
            self._seen[digest] = self._seen.get(digest, 0) + 1
            return f"{digest}-{self._seen[digest]}"


class OpenCall:
    """A call under way. If it is `known`, `value` is what it gave before the unit waited."""

    def __init__(self, kind: CallKind, name: str, input: Any, details: object = None) -> None:
        """`details` is what else tells it from other calls."""
        trace = current_trace.get()
        self._trace, self._kind, self._name, self._input = trace, kind, name, input
        parent, self._outer = _parent.get(), current_meter()
        # A tool may start a run of its own.
        parent = parent if parent and parent._trace is trace else None
        self._depth: int = parent._depth + 1 if parent else 0
        self.slot: str = trace.slot([parent and parent.slot, kind, name, input, details]) if trace else ""
        self.known = trace is not None and self.slot in trace.memory
        self.value: Any = json.loads(trace.memory[self.slot]) if trace and self.known else None
        self._meter = Meter(cancel=self._outer.cancel)
        self._started, self._clock = time.time(), time.perf_counter()
        above = parent._span if parent else trace and trace.span
        self._span: TraceSpan | None = above.call(kind, name) if above and not self.known else None

    @contextmanager
    def inside(self) -> Iterator[None]:
        token, attached = _parent.set(self), self._span and self._span.attach()
        try:
            with self._meter.running():
                yield
        finally:
            _parent.reset(token)
            if attached:
                attached()

    def end(self, value: Any, output: str, error: str | None = None) -> None:
        """`value` is JSON to remember, or None, and `output` is how it is shown."""
        usage, trace = self._meter.usage, self._trace
        add(self._outer.usage, usage)
        if trace is None:
            return
        if value is not None:
            trace.memory[self.slot] = json.dumps(value, default=float)
        if trace.on_call is None:
            if self._span:
                self._span.end(error and "failed")
            return
        name, input, output, error = redacted([self._name, self._input, output, error])
        seconds = round(time.perf_counter() - self._clock, 6)
        call = Call(
            *trace.unit,
            self._kind,
            name,
            input,
            output,
            error,
            self._depth,
            self._started,
            seconds,
            usage.input_tokens,
            usage.output_tokens,
        )
        trace.calls.append(call)
        trace.on_call(call)
        if self._span:
            self._span.describe(call)
            self._span.end(error)

    def fail(self, error: BaseException, output: str = "") -> None:
        if isinstance(error, Waiting):
            self.end(None, "(waits for a person)")
        else:
            self.end(None, output, described(error))


class Waiting(BaseException):
    """Ends an attempt that needs a person's reply. It passes through a worker's own `except Exception`."""
