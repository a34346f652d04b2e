import asyncio
import itertools
import sys
import threading
import time

import pytest

from factwalk.errors import InputError
from factwalk.metering import current_meter
from factwalk.models.base import Prompt
from factwalk.tasks import (
    Budget,
    Changes,
    Finished,
    Nodes,
    Orchestrator,
    Progressed,
    Task,
    Unit,
    UnitDone,
    UnitFailed,
    UnitStarted,
    current_model,
    for_each,
    open_run,
)
from factwalk.tasks.scheduler import dispatch, lanes


class Numbers(Task):
    """Offers the numbers below `count`, and notes the attempts."""

    backoff = 0

    def __init__(self, count, work=lambda unit: None, **settings):
        self.count, self._work, self.attempted = count, work, []
        vars(self).update(settings)

    def due(self, graph):
        return (Unit(str(n), n) for n in (itertools.count() if self.count is None else range(self.count)))

    def work(self, unit):
        self.attempted.append(unit.input)
        return self._work(unit)


def speak(unit):
    "".join(current_model().stream(Prompt("Speak.")))


def until_cancelled(unit):
    current_meter().cancel.wait()
    current_meter().check()


def started(orchestrator):
    return [event.task for event in orchestrator.stream() if isinstance(event, UnitStarted)]


def test_a_finished_run_repeats_nothing(path):
    task = Numbers(5)
    assert Orchestrator([task], path).run().complete
    again = Orchestrator([task], path).run()
    assert again.complete and again.done == 5 and sorted(task.attempted) == [0, 1, 2, 3, 4]


def test_a_unit_is_reported_done_only_once_readers_see_it(path):
    task = Numbers(3, lambda unit: Changes().set(unit.key, "n", unit.input))
    events = []
    for event in Orchestrator([task], path).stream():
        events.append(type(event))
        if isinstance(event, UnitDone):
            with open_run(path) as graph:
                assert graph.get(event.unit.key)["n"] == event.unit.input
                assert graph.status().state == "running"
    assert (events[0], events.count(UnitDone), events[-1]) == (Progressed, 3, Finished)


def test_priority_gives_way_to_dependencies(path):
    tasks = [
        Numbers(2, name="last", after=["middle"], priority=9),
        Numbers(0, name="middle", after="low"),
        Numbers(2, name="low"),
        Numbers(2, name="high", priority=1),
    ]
    assert started(Orchestrator(tasks, path, threads=1)) == ["high", "high", "low", "low", "last", "last"]


def test_units_run_side_by_side_up_to_a_tasks_cap(path):
    together = threading.Barrier(3, timeout=60)

    def meet(unit):
        together.wait()

    task = Numbers(9, meet, concurrency=3, attempts=1)
    running = most = 0
    for event in Orchestrator([task], path, threads=8).stream():
        running += isinstance(event, UnitStarted) - isinstance(event, UnitDone)
        most = max(most, running)
    assert most == 3 and event.status.complete


def test_a_task_at_its_own_limit_lets_the_next_one_start(path):
    tasks = [Numbers(None, name="explore", max_units=4), Numbers(1, name="sum up", after=["explore"])]
    assert started(Orchestrator(tasks, path)) == ["explore"] * 4 + ["sum up"]


def test_a_task_waits_for_failed_units_before_it_and_runs_once_they_succeed(path):
    def tasks(write):
        return [
            Numbers(2, write, name="Write"),
            Numbers(0, name="Edit", after="Write"),
            Numbers(1, name="Publish", after=["Edit"]),
            Numbers(1, name="Report", after=["Publish"], despite_failures=True),
            Numbers(1, name="Archive", after=["Report"]),
        ]

    broken = tasks(lambda unit: 1 / unit.input and None)
    status = Orchestrator(broken, path).run()
    assert [task.done for task in status.tasks] == [1, 0, 0, 1, 1] and status.state == "incomplete"
    assert [task.held_by for task in status.tasks] == [(), ("Write",), ("Write",), (), ()]
    assert str(status).endswith("Edit, Publish wait for the failed units of Write to succeed.")
    assert status.error == "Write failed: ZeroDivisionError: division by zero"
    with open_run(path) as graph:
        assert graph.status().tasks[2].held_by == ("Write",)
    assert started(Orchestrator(broken, path)) == []
    assert started(Orchestrator(tasks(lambda unit: None), path, retry_failed=True)) == ["Write", "Publish"]
    with open_run(path) as graph:
        assert str(graph.status()) == "The run is complete: 5 units done."


def test_another_start_is_another_run_and_the_same_one_resumes():
    def job(*words):
        start = Changes()
        start.set(start.node("Word", words[0]), "also", words) if words else None
        return Orchestrator(
            [for_each(Nodes(), name="see")(lambda item: None)], start=start if words else None
        )

    starts = [("ash",), ("elm",), (), ("ash", "b", "a"), ("ash", "a", "b")]
    for _ in range(2):
        statuses = [job(*words).run() for words in starts]
        assert [status.done for status in statuses] == [1, 1, 0, 1, 1]
        assert len({status.path for status in statuses}) == len(starts)


def test_a_failing_unit_is_retried_then_recorded_and_can_be_retried_later(path):
    task = Numbers(4, lambda unit: 1 / (unit.input - 2) and None)
    events = list(Orchestrator([task], path).stream())
    assert [event.retrying for event in events if isinstance(event, UnitFailed)] == [True, True, False]
    assert (events[-1].status.state, events[-1].status.done, events[-1].status.failed) == ("incomplete", 3, 1)
    with open_run(path) as graph:
        [unit] = graph.units(failed=True)
    assert (unit.key, unit.attempts, unit.error) == ("2", 3, "ZeroDivisionError: division by zero")

    mended = Numbers(0)
    assert Orchestrator([mended], path).run().state == "incomplete" and not mended.attempted
    status = Orchestrator([mended], path, retry_failed=True, budget=Budget(units=4)).run()
    assert (status.state, status.done, status.failed, mended.attempted) == ("complete", 4, 0, [2])


def test_the_wait_before_a_retry_doubles(path):
    times = []
    task = Numbers(1, lambda unit: times.append(time.monotonic()) or 1 / 0, backoff=0.02)
    Orchestrator([task], path).run()
    assert times[1] - times[0] >= 0.02 and times[2] - times[1] >= 0.04


@pytest.mark.parametrize(
    ("work", "attempts", "error"),
    [
        (lambda unit: "text", 1, "returns Changes or None"),
        (lambda unit: Changes().set("a", "b", {}), 1, "use a note"),
        (lambda unit: Changes().edge("a", " ", "b"), 1, "A relation must be text"),
        (lambda unit: sys.exit(3), 3, "SystemExit: 3"),
    ],
)
def test_a_bad_worker_fails_only_its_unit(path, work, attempts, error):
    status = Orchestrator([Numbers(1, work), Numbers(1, name="other")], path).run()
    with open_run(path) as graph:
        [unit] = graph.units(failed=True)
    assert status.done == 1 and unit.attempts == attempts and error in unit.error


def test_a_validator_sends_a_result_back_with_its_reason(path):
    task = Numbers(1, lambda unit: Changes().set("a", "heard", [*unit.feedback]), backoff=3600)
    task.check = lambda unit, changes: None if changes.get("a", "heard") else "Say more."
    assert Orchestrator([task], path).run().complete
    with open_run(path) as graph:
        assert graph.get("a")["heard"] == "Say more."


def test_an_async_worker_has_the_model_and_is_metered(path, plugin):
    async def work(unit):
        await asyncio.sleep(0)
        return Changes().set(unit.key, "said", "".join(current_model().stream(Prompt("Speak."))))

    status = Orchestrator([Numbers(5, work)], path, model="scripted:Bern").run()
    assert status.complete and (status.usage.model_calls, status.usage.output_tokens) == (5, 10)
    assert len(plugin.opened) == 1


def test_a_model_that_cannot_be_opened_stops_the_run_and_fails_no_unit(path):
    with pytest.raises(InputError, match="Unknown kind of model"):
        Orchestrator([Numbers(9, speak)], path, model="nosuch:model").run()
    with open_run(path) as graph:
        assert (graph.status().state, graph.status().reason, graph.status().failed) == ("stopped", "error", 0)


@pytest.mark.parametrize(("limit", "each"), [("units", 1), ("model_calls", 1), ("tokens", 12)])
def test_a_budget_stops_endless_work_and_a_larger_one_goes_on(path, plugin, limit, each):
    task = Numbers(None, speak)
    for units in (3, 3, 5):
        budget = Budget(**{limit: units * each})
        status = Orchestrator([task], path, model="scripted:Bern", budget=budget, threads=1).run()
        assert (status.state, status.reason, status.done) == ("stopped", limit, units)
    assert task.attempted == [0, 1, 2, 3, 4]


def test_the_budget_of_units_is_exact_on_many_threads_and_may_be_just_enough(path):
    assert Orchestrator([Numbers(9)], path, budget=Budget(units=5), threads=8).run().done == 5
    assert Orchestrator([Numbers(9)], path, budget=Budget(units=9), threads=8).run().complete


@pytest.mark.parametrize("work", [until_cancelled, lambda unit: asyncio.sleep(3600)])
def test_running_out_of_time_cancels_units_and_leaves_them_due(path, work):
    status = Orchestrator([Numbers(2, work)], path, budget=Budget(seconds=0.1)).run()
    assert (status.state, status.reason, status.done, status.failed) == ("stopped", "seconds", 0, 0)
    assert Orchestrator([Numbers(2)], path).run().done == 2


def test_cancelling_does_not_wait_for_a_stuck_worker(path, monkeypatch):
    monkeypatch.setattr(dispatch, "SECONDS_OF_GRACE", 0.01)
    cancel, never = threading.Event(), threading.Event()
    status = Orchestrator([Numbers(1, lambda unit: cancel.set() or never.wait())], path, cancel=cancel).run()
    assert (status.state, status.reason) == ("stopped", "cancelled")
    never.set()


def test_ctrl_c_keeps_what_is_done_and_frees_the_run(path):
    events = Orchestrator(
        [Numbers(3, lambda unit: until_cancelled(unit) if unit.input else None)], path
    ).stream()
    next(event for event in events if isinstance(event, UnitDone))
    with pytest.raises(KeyboardInterrupt):
        events.throw(KeyboardInterrupt())
    with open_run(path) as graph:
        assert (graph.status().state, graph.status().done, graph.status().failed) == ("stopped", 1, 0)
    rest = Numbers(3)
    assert Orchestrator([rest], path).run().complete and sorted(rest.attempted) == [1, 2]


def test_offering_a_finished_unit_again_cannot_hang_a_run(path, monkeypatch):
    task = Numbers(0)
    task.due = lambda graph: [Unit("same")] * (2 + graph.count(Nodes()))
    assert Orchestrator([task], path).run().complete and len(task.attempted) == 1
    monkeypatch.setattr(lanes, "_MOST_REPEATS", 50)
    task.due = lambda graph: itertools.repeat(Unit("same"))
    with pytest.raises(InputError, match="keeps offering"):
        Orchestrator([task], path).run()


def test_a_retired_unit_runs_again_within_the_same_call(path):
    first = Numbers(3, name="first")
    redo = Numbers(1, lambda unit: Changes().retire(unit="first:1"), name="redo", after=["first"])
    assert Orchestrator([first, redo], path, threads=1).run().complete
    assert first.attempted == [0, 1, 2, 1]


def test_a_second_orchestrator_is_refused(path):
    events = Orchestrator([Numbers(1)], path).stream()
    next(events)
    with pytest.raises(InputError, match="being run already"):
        Orchestrator([Numbers(1)], path).run()
    assert list(events)[-1].status.complete
    assert not list(path.parent.glob("*.running"))


def test_a_resume_with_other_inputs_is_refused_and_changes_nothing(path):
    Orchestrator([Numbers(1)], path, inputs={"question": "Why?", "docs": ("a",)}).run()
    with pytest.raises(InputError, match=r'inputs: question was "Why\?" and is now "How\?"\. Give'):
        Orchestrator([Numbers(2)], path, inputs={"question": "How?", "docs": ("a",)}).run()
    with open_run(path) as graph:
        assert graph.status().complete and graph.status().inputs["question"] == "Why?"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Orchestrator([Numbers]), "not an instance of Task"),
        (lambda: Orchestrator([Numbers(1), Numbers(2)]), "Two tasks are called Numbers"),
        (lambda: Orchestrator([Numbers(1, after=["nobody"])]), "comes after nobody"),
        (lambda: Orchestrator([Numbers(1, after=["Numbers"])]), "wait for each other"),
        (lambda: Orchestrator([Numbers(1, concurrency=0)]), "concurrency = 0"),
        (lambda: Orchestrator([Numbers(1)], threads=0), "at least one thread"),
        (lambda: Orchestrator([Numbers(1)], "notes.txt"), r"ends in \.db"),
        (lambda: Orchestrator([Numbers(1, due=lambda graph: [Unit("a", {1})])]).run(), "must be JSON"),
        (lambda: Orchestrator([Numbers(1, due=lambda graph: ["a"])]).run(), "must offer Units"),
        (lambda: Budget(tokens=-1), "not negative"),
        (lambda: for_each(Nodes(), threads=2), "no setting threads"),
    ],
)
def test_mistakes_are_named(make, message):
    with pytest.raises(InputError, match=message):
        make()


def test_a_file_that_is_no_store_is_left_alone(path):
    path.write_text("Dear diary, " * 50)
    with pytest.raises(InputError, match="not a factwalk store"):
        Orchestrator([Numbers(1)], path).run()
    assert path.read_text() == "Dear diary, " * 50
