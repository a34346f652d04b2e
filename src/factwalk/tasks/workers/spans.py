"""Runs, units and calls as OpenTelemetry spans, which go nowhere until the program sets an exporter."""

import json
from collections.abc import Callable, Mapping
from functools import partial

from opentelemetry import context, trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from factwalk.tasks.status import Call
from factwalk.tasks.workers.redaction import redacted

_OPERATIONS = {"model": "chat", "tool": "execute_tool", "person": "ask"}


class TraceSpan:
    def __init__(self, span: trace.Span) -> None:
        self._span = span

    @classmethod
    def of_run(cls, kind: str, title: str) -> "TraceSpan | None":
        """None if nothing listens, which spares each unit the cost."""
        span = trace.get_tracer("factwalk").start_span(f"run {kind}")
        if not span.is_recording():
            return None
        span.set_attribute("factwalk.run.title", redacted(title))
        return cls(span)

    def __reduce__(self) -> tuple[object, ...]:
        carrier: dict[str, str] = {}
        TraceContextTextMapPropagator().inject(carrier, trace.set_span_in_context(self._span))
        return _from_elsewhere, (carrier,)

    def unit(self, task: str, key: str, attempt: int) -> "TraceSpan":
        about = {"factwalk.task": task, "factwalk.unit.key": redacted(key), "factwalk.unit.attempt": attempt}
        return self._child(f"unit {task}", about)

    def call(self, kind: str, name: str) -> "TraceSpan":
        return self._child(
            f"{_OPERATIONS[kind]} {redacted(name)}", {"gen_ai.operation.name": _OPERATIONS[kind]}
        )

    def describe(self, call: Call) -> None:
        """Under the names of OpenTelemetry's conventions for generative AI."""
        about: dict[str, str | int]
        if call.kind == "model":
            about = {
                "gen_ai.request.model": call.name,
                "gen_ai.input.messages": _messages(call.input),
                "gen_ai.output.messages": _messages([{"role": "assistant", "content": call.output}]),
                "gen_ai.usage.input_tokens": call.input_tokens,
                "gen_ai.usage.output_tokens": call.output_tokens,
            }
        else:
            about = {
                "gen_ai.tool.name": call.name,
                "gen_ai.tool.call.arguments": json.dumps(call.input, ensure_ascii=False),
                "gen_ai.tool.call.result": call.output,
            }
        self._span.set_attributes(about)

    def attach(self) -> Callable[[], None]:
        """Make it the parent of the program's own spans, until the result is called."""
        return partial(context.detach, context.attach(trace.set_span_in_context(self._span)))

    def end(self, error: str | None = None) -> None:
        if error:
            self._span.set_status(trace.StatusCode.ERROR, error)
        self._span.end()

    def _child(self, name: str, attributes: Mapping[str, str | int]) -> "TraceSpan":
        parent = trace.set_span_in_context(self._span)
        return TraceSpan(trace.get_tracer("factwalk").start_span(name, parent, attributes=attributes))


def _from_elsewhere(carrier: dict[str, str]) -> TraceSpan:
    return TraceSpan(trace.get_current_span(TraceContextTextMapPropagator().extract(carrier)))


def _messages(turns: list[dict[str, str]]) -> str:
    parts = [
        {"role": turn["role"], "parts": [{"type": "text", "content": turn["content"]}]} for turn in turns
    ]
    return json.dumps(parts, ensure_ascii=False)
