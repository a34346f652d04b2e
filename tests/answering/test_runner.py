import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from factwalk import Answer, Cancelled, InputError, Question, ServiceError
from factwalk.answering import runner
from factwalk.answering.runner import resolve_seeds, run
from factwalk.events import Remark
from factwalk.metering import Meter, current_meter
from factwalk.models.base import Prompt

QUESTION = Question("Where does Ada live?")


@pytest.fixture
def model(plugin):
    return plugin.ScriptedModel()


@pytest.fixture
def graph(plugin):
    class Watched(plugin.TinyGraph):
        @contextmanager
        def snapshot(self):
            self.log.append("snapshot")
            try:
                yield "the view"
            finally:
                self.log.append("released")

    graph = Watched()
    graph.log = []
    return graph


def test_answer_carries_the_usage(plugin, graph, model):
    usage = list(run(plugin.recite, QUESTION, graph, model))[-1].usage
    assert (usage.model_calls, usage.input_tokens, usage.output_tokens) == (1, 10, 2)


def test_seconds_leave_out_the_consumer(graph, model, monkeypatch):
    clock = SimpleNamespace(now=0.0, perf_counter=lambda: clock.now)
    monkeypatch.setattr(runner, "time", clock)

    def method(question, graph, model):
        clock.now += 1
        yield Remark("halfway")
        clock.now += 2
        yield Answer(question.text, "")

    events = run(method, QUESTION, graph, model)
    next(events)
    clock.now += 100
    assert next(events).usage.seconds == 3


def test_meters_do_not_leak_between_runs_or_to_the_consumer(plugin, graph, model):
    runs = [run(plugin.recite, QUESTION, graph, model) for _ in range(2)]
    with Meter().running() as mine:
        for events in zip(*runs, strict=True):  # noqa: B007
            assert current_meter() is mine
            list(model.stream(Prompt("aside")))
    assert [answer.usage.model_calls for answer in events] == [1, 1]
    assert mine.usage.model_calls == 6


def test_events_can_be_drawn_from_different_threads(plugin, graph, model):
    events = run(plugin.recite, QUESTION, graph, model)
    next(events)
    with ThreadPoolExecutor(1) as other:
        assert other.submit(list, events).result()[-1].usage.model_calls == 1


def test_one_snapshot_which_is_released_before_the_answer(graph, model):
    def method(question, view, model):
        yield Answer(question.text, view)
        pytest.fail("The method went on after its answer.")

    events = run(method, QUESTION, graph, model)
    assert next(events).answer == "the view"
    assert graph.log == ["snapshot", "released"]
    assert list(events) == []


def test_closing_stops_the_method_inside_its_snapshot(graph, model):
    def method(question, view, model):
        try:
            while True:
                yield Remark("more")
        finally:
            graph.log.append("stopped")

    cancel = threading.Event()
    events = run(method, QUESTION, graph, model, cancel)
    next(events)
    events.close()
    assert graph.log == ["snapshot", "stopped", "released"]
    assert not cancel.is_set()


def test_cancel(plugin, graph, model):
    cancel = threading.Event()
    events = run(plugin.recite, QUESTION, graph, model, cancel)
    next(events)
    cancel.set()
    with pytest.raises(Cancelled):
        next(events)
    assert graph.log == ["snapshot", "released"]


def test_method_without_an_answer(graph, model):
    def mute(question, graph, model):
        return iter([Remark("hm")])

    with pytest.raises(ServiceError, match="'mute' ended without an answer"):
        list(run(mute, QUESTION, graph, model))


def test_seeds(plugin, graph):
    assert resolve_seeds(graph, ["zurich", "ada", "zurich"]) == (plugin.ZURICH, plugin.ADA)
    with pytest.raises(InputError, match="'bo' is not in the graph"):
        resolve_seeds(graph, ["ada", "bo"])
