import json
from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import BaseModel, field_validator

from factwalk.errors import InputError, InvalidReply, ServiceError
from factwalk.models.base import Choice, Model
from factwalk.tasks import Agent, Changes, ModelCall, Nodes, Orchestrator, for_each, open_run


class Script(Model):
    """Gives the replies in turn."""

    def __init__(self, *replies):
        self.replies, self.prompts = list(replies), []

    def generate(self, prompt, max_tokens, schema):
        self.prompts.append(prompt)
        reply = self.replies.pop(0)
        yield reply if schema is None else json.dumps(reply)

    def choose(self, prompt, options):
        self.prompts.append(prompt)
        return Choice(options.index(self.replies.pop(0)))


@dataclass
class Trip:
    stops: list[str]
    by: Literal["rail", "road"]


class Even(BaseModel):
    number: int

    @field_validator("number")
    @classmethod
    def _even(cls, number):
        if number % 2:
            raise ValueError("it must be even")
        return number


@pytest.mark.parametrize(
    ("type", "reply", "result"),
    [
        (str, " Lyon\n", "Lyon"),
        (int, {"answer": 3}, 3),
        (Trip, {"stops": ["Lyon"], "by": "rail"}, Trip(["Lyon"], "rail")),
        (list[Trip], {"answer": [{"stops": [], "by": "road"}]}, [Trip([], "road")]),
    ],
)
def test_a_model_call_gives_its_type(type, reply, result):
    model = Script(reply)
    assert ModelCall(type, examples=[("Before?", result)])("Now?", model) == result
    assert model.prompts[0].examples == (("Before?", "Lyon" if type is str else json.dumps(reply)),)


def test_a_result_goes_back_to_the_model_with_the_reason():
    model = Script({"number": 1}, {"number": 2}, {"number": 4})
    call = ModelCall(Even, check=lambda even: "Too small." if even.number < 4 else None, attempts=3)
    assert call("A number?", model).number == 4
    assert "it must be even" in model.prompts[1].user and "Too small." in model.prompts[2].user
    with pytest.raises(InvalidReply, match="Too small"):
        call("A number?", Script(*[{"number": 2}] * 3))


def test_a_tasks_validator_reaches_the_model(path):
    @for_each(Nodes(), check=lambda unit, changes: None if changes.get("a", "word") == "b" else "Say b.")
    def say(node):
        return Changes().set(node, "word", ModelCall(str)("A letter?"))

    model = Script("a", "b")
    assert Orchestrator([say], path, start=Changes().set("a", "_new", 1), model=model).run().complete
    with open_run(path) as graph:
        assert graph.get("a")["word"] == "b" and "Say b." in model.prompts[1].user


def divide(number: int, by: int = 2) -> float:
    """Divide a number."""
    return number / by


async def clock() -> dict[str, int]:
    return {"hour": 9}


def test_an_agent_uses_tools_and_hears_of_its_mistakes():
    model = Script(
        "divide", {"number": 8, "by": 0}, "divide", {"number": 8}, "clock", "finish", {"answer": 4}
    )
    assert Agent([divide, clock], int)("Half of 8?", model) == 4
    assert '- divide {"number": integer, "by": integer}: Divide a number.' in model.prompts[0].system
    assert all(part in model.prompts[-1].user for part in ("ZeroDivisionError", "gave: 4.0", '{"hour": 9}'))


@pytest.mark.parametrize(("steps", "second"), [(2, 6), (9, 8)])
def test_an_agent_answers_at_its_step_limit_or_when_it_repeats_itself(steps, second):
    model = Script("divide", {"number": 8}, "divide", {"number": second}, "Four.")
    assert Agent([divide], steps=steps)("Half of 8?", model) == "Four."


def test_an_outage_in_a_tool_is_not_left_to_the_model():
    def search() -> str:
        raise ServiceError("The search is down.")

    with pytest.raises(ServiceError, match="search is down"):
        Agent([search])("Anything?", Script("search"))


def test_a_tool_needs_types_and_a_call_needs_a_model():
    with pytest.raises(InputError, match="a type for number"):
        Agent([lambda number: number])
    with pytest.raises(InputError, match="no current model"):
        ModelCall(str)("Hello?")
