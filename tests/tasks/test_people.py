import asyncio
import subprocess
import sys
from typing import Literal

import pytest
from pydantic import BaseModel, field_validator

from factwalk.errors import InputError
from factwalk.tasks import (
    Agent,
    Budget,
    ModelCall,
    Orchestrator,
    Request,
    UnitWaiting,
    ask_person,
    open_run,
    reply,
    step,
)
from factwalk.testing import ScriptedModel, ToolUse

PROGRAM = """
from factwalk.tasks import Orchestrator, ask_person, step

@step
def age() -> int:
    return ask_person("How old?", int)

@step
def older(age: int) -> int:
    return age + 1

status = Orchestrator([age, older], "run.db").run()
print(status, status.outputs)
"""


def test_a_run_waits_without_a_process_and_goes_on_with_the_reply():
    def run():
        return subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True).stdout.strip()

    assert run() == "The run is waiting: 0 units done. 1 needs a person's reply. {}"
    with pytest.raises(InputError, match="Give a whole number"):
        reply("run.db", "forty")
    assert reply("run.db", 40).question == "How old?"
    with pytest.raises(InputError, match="Nothing in this run waits"):
        reply("run.db", 41)
    assert run() == "The run is complete: 2 units done. {'age': 40, 'older': 41}"


def test_what_a_person_approved_is_what_goes_on_and_no_tool_runs_twice(path):
    noted, deleted = [], []

    def note(text: str) -> str:
        noted.append(text)
        return "Noted."

    def delete(file: str) -> str:
        try:
            return str(ask_person("Are you sure?", bool) and deleted.append(file))
        except Exception:
            return "Swallowed."

    @step(attempts=1)
    def tidy() -> str:
        return ModelCall(str, temperature=1)("A name?") + Agent([note, delete])("Tidy up.")

    uses = [ToolUse("note", text="go"), ToolUse("delete", file="a"), ToolUse("delete", file="b")]
    run = Orchestrator([tidy], path, model=ScriptedModel("Mo", *uses, "re."), budget=Budget(units=1))
    for sure in (True, False):
        assert run.run().state == run.run().state == "waiting"
        run.reply(sure)
    status = run.run()
    assert (status.output(tidy), noted, deleted) == ("More.", ["go"], ["a"])
    assert status.usage.model_calls == 9


def test_other_units_go_on_and_a_reply_reaches_a_run_under_way(path):
    @step(each="dishes", concurrency=1)
    async def rated(dish) -> str:
        async def ask():
            return ask_person(f"How was the {dish}?", Literal["good", "bad"])

        async with asyncio.TaskGroup() as group:
            asked = group.create_task(ask())
        return asked.result()

    @step(despite_failures=True)
    def summary(rated) -> str:
        return " ".join(rated)

    run = Orchestrator([rated, summary], path, inputs={"dishes": ["soup", "pie", "tea"]})
    for event in run.stream():
        if isinstance(event, UnitWaiting) and "pie" in event.request.question:
            run.reply("bad", to=event.request)
    soup, tea = event.status.requests
    assert (event.status.state, event.status.done, tea.question) == ("waiting", 1, "How was the tea?")
    with pytest.raises(InputError, match=f"Say which of them this is to: {soup.id}, {tea.id}"):
        run.reply("good")
    run.reply("good", to=tea.id)
    run.reply("bad", to=soup)
    assert run.run().output(summary) == "bad bad good"


class Seat(BaseModel):
    row: int

    @field_validator("row")
    @classmethod
    def _exists(cls, row):
        if row == 13:
            raise ValueError("there is no row 13")
        return row


def test_a_reply_that_fails_the_types_own_check_is_asked_for_again(path):
    seat = step(lambda: ask_person("Which seat?", Seat), name="seat")
    run = Orchestrator([seat], path)
    run.run()
    run.reply({"row": 13})
    assert "no row 13" in run.run().requests[0].question
    run.reply(Seat(row=14))
    assert run.run().output(seat) == Seat(row=14)


def test_only_a_unit_can_wait():
    with pytest.raises(InputError, match="from a task or a step"):
        ask_person("Anyone?")


def test_a_run_in_the_home_folder_is_read_and_replied_to_by_the_same_path(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))

    @step
    def age() -> int:
        return ask_person("How old?", int)

    Orchestrator([age], "~/run.db").run()
    with open_run("~/run.db") as graph:
        assert graph.status().state == "waiting"
    reply("~/run.db", 41)
    assert Orchestrator([age], "~/run.db").run().output(age) == 41


def test_a_reply_reads_only_its_own_question(path, monkeypatch):
    @step(each="numbers")
    def approved(number: int) -> bool:
        return ask_person(f"Keep {number}?", bool)

    run = Orchestrator([approved], path, inputs={"numbers": list(range(20))})
    requests, read = run.run().requests, []
    with monkeypatch.context() as patch:
        patch.setattr("factwalk.tasks.run_files.Request", lambda *row: read.append(row) or Request(*row))
        for request in requests:
            run.reply(True, to=request)
    assert len(read) == 20
    assert run.run().output(approved) == [True] * 20
