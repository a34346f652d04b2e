import json
import threading

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from factwalk.models.base import Prompt
from factwalk.tasks import Agent, Called, Changes, Orchestrator, Task, Unit, current_model, open_run, step
from factwalk.tasks.workers.redaction import redacted
from factwalk.testing import ScriptedModel, ToolUse

KEY = "plum-Orchard-77"


@pytest.fixture
def spans(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer", provider.get_tracer)
    return exporter.get_finished_spans


def depth(lake: str) -> int:
    with trace.get_tracer("mine").start_as_current_span("look up"):
        return 251


@step
def answer() -> str:
    greeting = next(current_model().stream(Prompt("Greet.")))
    return greeting + Agent([Agent([depth], name="diver")], str, "Be brief.")("How deep?")


def script():
    return ScriptedModel(
        "Hi. ", ToolUse("diver", request="Constance?"), ToolUse("depth", lake="Constance"), "251", "Deep."
    )


def test_calls_are_in_the_stream_in_the_store_and_in_spans(path, spans):
    with trace.get_tracer("mine").start_as_current_span("request"):
        events = list(Orchestrator([answer], path, model=script()).stream())
    with open_run(path) as graph:
        calls = list(graph.calls("answer"))
        assert list(graph.calls("answer", "another key")) == []
    assert sorted((e.call for e in events if isinstance(e, Called)), key=lambda call: call.started) == calls
    assert [(call.depth, call.name, call.output) for call in calls if call.kind == "tool"] == [
        (0, "diver", "251"),
        (1, "depth", "251"),
    ]
    assert (calls[0].input, calls[0].output) == ([{"role": "user", "content": "Greet."}], "Hi. ")
    assert calls[-1].input[0] == {"role": "system", "content": "Be brief."} and calls[-1].output == "Deep."
    assert (
        sum(call.input_tokens for call in calls if not call.depth) == events[-1].status.usage.input_tokens > 0
    )

    by_id = {span.context.span_id: span for span in spans()}
    chain = [next(span for span in spans() if span.name == "look up")]
    while chain[-1].parent:
        chain.append(by_id[chain[-1].parent.span_id])
    assert [span.name for span in chain[1:]] == [
        "execute_tool depth",
        "execute_tool diver",
        "unit answer",
        "run tasks",
        "request",
    ]
    assert json.loads(chain[1].attributes["gen_ai.tool.call.arguments"]) == {"lake": "Constance"}
    assert sum(span.name == "chat scripted" for span in spans()) == len(calls) - 2


def test_a_call_is_reported_while_its_unit_still_works(path):
    heard = threading.Event()
    slow = step(lambda: current_model().write(Prompt("Go.")) and heard.wait(30), name="slow")
    for event in Orchestrator([slow], path, model=ScriptedModel("Gone.")).stream():
        if isinstance(event, Called):
            heard.set()
    assert event.status.output(slow)


def test_tracing_can_be_turned_off(path, spans):
    events = list(Orchestrator([answer], path, model=script(), trace=False).stream())
    assert events[-1].status.complete and not any(isinstance(event, Called) for event in events)
    assert b"Constance" not in path.read_bytes() and "Constance" not in str([s.to_json() for s in spans()])


def test_keys_never_enter_a_trace(path, spans, monkeypatch):
    monkeypatch.setenv("WEATHER_API_KEY", KEY)

    def fetch(url: str, password: str) -> str:
        raise OSError(f"{KEY} was refused")

    @step(attempts=1)
    def leaky() -> str:
        Agent([fetch])(f"Use {KEY}.")
        raise ValueError(f"Bad key {KEY}")

    model = ScriptedModel(
        ToolUse("fetch", url="https://me:tulip@example.org/?key=aster", password="iris bulb"), KEY
    )
    events = list(Orchestrator([leaky], path, model=model).stream())
    everything = " ".join(
        [repr(events), path.read_bytes().decode("latin-1"), *(s.to_json() for s in spans())]
    )
    assert [secret for secret in (KEY, "tulip", "aster", "iris") if secret in everything] == []
    assert (
        KEY in model.prompts[0].user
        and events[-1].status.error == "leaky failed: ValueError: Bad key [hidden]"
    )


def test_ordinary_text_is_left_as_it_is(monkeypatch):
    monkeypatch.setenv("KEYBOARD_LAYOUT", "qwertzuiop")
    text = 'A bearer instrument, a task-oriented token: https://example.org:80/a@b {"key": "C"} qwertzuiop'
    assert redacted({"max_tokens": "12", "text": text}) == {"max_tokens": "12", "text": text}
    assert redacted("Bearer abc123def456 or sk-proj-0123456789ab") == "Bearer [hidden] or [hidden]"


def test_a_retired_unit_takes_its_trace_along(path):
    class Once(Task):
        def __init__(self, key, changes):
            self.key, self.changes = key, changes

        def due(self, graph):
            return [Unit(self.key)]

        def work(self, unit):
            current_model().write(Prompt(f"About {unit.key}."))
            return self.changes

    for task in (Once("diary", Changes("diary")), Once("purge", Changes().retire(source="diary"))):
        Orchestrator([task], path, model=ScriptedModel("Yes.")).run()
    with open_run(path) as graph:
        assert [call.key for call in graph.calls()] == ["purge"]
