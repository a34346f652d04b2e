import asyncio
import threading
import time
from contextlib import aclosing
from pathlib import Path

import anyio
import pytest

import factwalk
from factwalk.metering import current_meter
from factwalk.tasks import (
    Agent,
    Budget,
    Changes,
    Finished,
    Orchestrator,
    Task,
    Unit,
    UnitStarted,
    open_run,
    step,
)
from factwalk.testing import ScriptedModel, ToolUse


class Many(Task):
    attempts = 1

    def __init__(self, count, do, **settings):
        self.count, self.do = count, do
        vars(self).update(settings)

    def due(self, graph):
        return map(Unit, map(str, range(self.count)))

    async def work(self, unit):
        await self.do()


def test_async_units_share_one_loop_also_from_run_to_run(tmp_path):
    gate, loops = asyncio.Semaphore(2), set()

    async def queue():
        async with gate:
            loops.add(asyncio.get_running_loop())
            await asyncio.sleep(0.001)

    async def tool() -> None:
        await queue()

    plain = step(lambda: Agent([tool])("Go.", ScriptedModel(ToolUse("tool"), "Done.")), name="plain")
    for name in "ab":
        assert Orchestrator([Many(20, queue), plain], tmp_path / f"{name}.db").run().complete
    assert len(loops) == 1


@pytest.mark.parametrize(
    ("settings", "options", "most"),
    [
        ({}, {}, 1000),
        ({}, {"threads": 3}, 3),
        ({"concurrency": 50}, {"threads": 3}, 50),
        ({}, {"budget": Budget(tokens=9)}, 4),
    ],
)
def test_waiting_async_units_need_no_threads(path, settings, options, most):
    together, threads = asyncio.Barrier(most), []

    async def wait():
        await asyncio.wait_for(together.wait(), 60)
        threads.append(threading.active_count())

    before, running, peak = threading.active_count(), 0, 0
    for event in Orchestrator([Many(2 * most, wait, **settings)], path, **options).stream():
        running += isinstance(event, UnitStarted) - hasattr(event, "changes")
        peak = max(peak, running)
    assert event.status.complete and peak == most and max(threads) <= before + 1


def test_a_plain_agent_call_in_an_async_unit_does_not_hang_on_its_async_tool(path):
    async def tool() -> str:
        return "found"

    async def work():
        assert Agent([tool])("Go.", model) == "Done." and "found" in model.prompts[-1].user

    model = ScriptedModel(ToolUse("tool"), "Done.")
    assert Orchestrator([Many(1, work)], path).run().complete


def test_arun_leaves_the_callers_loop_free_and_runs_async_units_and_tools_on_it(path):
    async def main():
        loop, ticks = asyncio.get_running_loop(), threading.Semaphore(0)

        def needs_a_free_loop(result):
            loop.call_soon_threadsafe(ticks.release)
            assert ticks.acquire(timeout=30)
            return result

        async def here() -> bool:
            return asyncio.get_running_loop() is loop

        def slow() -> str:
            return needs_a_free_loop("slow")

        @step(check=lambda output: needs_a_free_loop(None))
        async def first() -> str:
            return await Agent([here, slow]).acall("Go.")

        @step
        def second(first) -> str:
            return Agent([here])(needs_a_free_loop(first))

        def echo(prompt):
            return needs_a_free_loop(prompt.user.partition("so far:")[2].strip())

        model = ScriptedModel(ToolUse("here"), ToolUse("slow"), echo, ToolUse("here"), "Done.")
        status = await Orchestrator([first, second], path, model=model).arun()
        assert status.output(first) == "- here {} gave: true\n- slow {} gave: slow"
        assert model.prompts[-1].user.count("gave: true") == 2

    asyncio.run(main())


def test_a_plain_run_works_inside_a_running_loop_as_in_a_notebook(path):
    async def cell():
        return Orchestrator([Many(2, lambda: asyncio.sleep(0))], path).run()

    assert asyncio.run(cell()).complete


@pytest.mark.parametrize("how", ["task", "scope", "close"])
def test_cancelling_stops_the_units_and_frees_the_run(path, how):
    async def main():
        began, cleaned, given = asyncio.Event(), [], threading.Event()

        async def wait():
            try:
                began.set()
                await asyncio.sleep(3600)
            finally:
                cleaned.append(True)

        run = Orchestrator([Many(1, wait)], path, cancel=given)
        if how == "task":
            running = asyncio.create_task(run.arun())
            await began.wait()
            running.cancel()
            with pytest.raises(asyncio.CancelledError):
                await running
        elif how == "scope":
            async with anyio.create_task_group() as group:
                group.start_soon(run.arun)
                await began.wait()
                group.cancel_scope.cancel()
        else:
            async with aclosing(run.astream()) as events:
                async for _ in events:
                    if began.is_set():
                        break
        assert cleaned and not given.is_set()
        with open_run(path) as graph:
            assert (graph.status().state, graph.status().reason, graph.status().failed) == (
                "stopped",
                "cancelled",
                0,
            )
        events = [event async for event in Orchestrator([Many(1, began.wait)], path).astream()]
        assert isinstance(events[-1], Finished) and events[-1].status.complete

    asyncio.run(main())


def test_an_async_validator_is_awaited(path):
    async def check(unit, changes: Changes):
        return None if unit.feedback else "Again."

    task = Many(1, lambda: asyncio.sleep(0), attempts=2, check=check)
    assert sum(isinstance(event, UnitStarted) for event in Orchestrator([task], path).stream()) == 2


def test_the_twins_give_what_the_plain_calls_give(scripted):
    Path("light.md").write_text("Skerry Light was designed by Ingrid Holm.\n", encoding="utf-8")
    question, options = "Who designed Skerry Light?", {"docs": "light.md", "model": "scripted:first"}

    async def main():
        events = [event async for event in factwalk.astream("Where?")]
        assert [type(event) for event in events] == [type(event) for event in factwalk.stream("Where?")]
        assert (await factwalk.aask("Where?")).values == events[-1].values == ["Zürich"]
        with pytest.raises(factwalk.ServiceError, match="model is down"):
            await factwalk.aask("fail")
        with pytest.raises(factwalk.InputError):
            await anext(factwalk.astream(" "))
        return await factwalk.aresearch(question, run="a.db", **options)

    answer = asyncio.run(main())
    assert (
        answer.run == Path("a.db")
        and answer.answer == factwalk.research(question, run="b.db", **options).answer
    )


@pytest.mark.parametrize("twin", ["aask", "astream", "aresearch"])
def test_cancelling_a_twin_stops_its_work(scripted, twin):
    began, ended = threading.Event(), threading.Event()

    def hang(*arguments):
        began.set()
        try:
            while True:
                time.sleep(0.005)
                current_meter().check()
        finally:
            ended.set()

    class Slow(factwalk.Source):
        search = hang

    async def main():
        calls = {
            "aask": lambda: factwalk.aask("Where?", model=ScriptedModel(hang)),
            "astream": lambda: anext(factwalk.astream("Where?", method=hang)),
            "aresearch": lambda: factwalk.aresearch("Who built it?", sources=Slow()),
        }
        running = asyncio.ensure_future(calls[twin]())
        assert await asyncio.to_thread(began.wait, 60)
        running.cancel()
        with pytest.raises(asyncio.CancelledError):
            await running
        assert ended.is_set()

    asyncio.run(main())
