import json
from dataclasses import dataclass
from typing import Literal

import pytest
from pydantic import BaseModel, field_validator

from factwalk.errors import InputError, InvalidReply, ServiceError
from factwalk.metering import current_meter
from factwalk.models.base import Choice, Model
from factwalk.tasks import (
    Agent,
    Changes,
    ModelCall,
    Nodes,
    Orchestrator,
    current_model,
    for_each,
    open_run,
    step,
)
from factwalk.testing import ScriptedModel, ToolUse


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


def test_a_long_reply_comes_whole_and_a_cut_one_is_never_a_result(path):
    for words, calls in ((700, 1), (5000, 2)):
        model = ScriptedModel(lambda prompt, words=words: "word " * words)
        assert len(ModelCall(str)("Write.", model).split()) == words and len(model.prompts) == calls

    @for_each(Nodes())
    def write(node):
        return Changes().set(node, "text", ModelCall(str, max_tokens=50)("Write."))

    status = Orchestrator([write], path, start=Changes().set("a", "_new", 1), model=model).run()
    assert (status.state, status.usage.model_calls) == ("incomplete", 1)
    assert "cut at its limit of 50 tokens" in status.error
    with pytest.raises(InvalidReply):
        ModelCall(list[str], max_tokens=5)("List.", ScriptedModel(lambda prompt: ["a"] * 50))


def test_a_model_that_only_counts_its_tokens_is_seen_to_be_cut():
    class Endless(Model):
        def generate(self, prompt, max_tokens, schema):
            current_meter().count_tokens(written=max_tokens)
            yield "la " * max_tokens

    with pytest.raises(InvalidReply, match="was cut"):
        Agent([])("Sing.", Endless())


def test_each_call_can_have_its_own_model_and_temperature(path, plugin):
    warm = ScriptedModel(lambda prompt: "Aarau")

    @step(each="numbers")
    def ask(number) -> list[str]:
        calls = [
            ModelCall(str),
            ModelCall(str, model="scripted:Chur"),
            Agent([], model=warm, temperature=0.8),
        ]
        return [call("Where?") for call in calls]

    status = Orchestrator([ask], path, inputs={"numbers": [1, 2]}, model="scripted:Bern").run()
    assert status.output(ask) == [["Bern", "Chur", "Aarau"]] * 2 and len(plugin.opened) == 2
    assert {prompt.temperature for prompt in warm.prompts} == {0.8}
    assert len({prompt.seed for prompt in warm.prompts}) == 2
    assert ModelCall(str, model="scripted:Thun")("Where?") == "Thun"
    with pytest.raises(InputError, match="from 0 to 2"):
        ModelCall(str, temperature=-1)


@pytest.mark.parametrize("cache", [True, "replies"])
def test_a_cache_serves_other_runs_and_keeps_models_apart(cache, plugin):
    model = ScriptedModel("one", 2, "three", 4)

    @step
    def ask(topic) -> list[str | int]:
        others = [ModelCall(str, model=f"scripted:{name}")(topic) for name in ("Chur", "Bern")]
        return [ModelCall(str)(topic), ModelCall(int, temperature=1)("Any?"), *others]

    def run(name, topic):
        return Orchestrator([ask], f"{name}.db", inputs={"topic": topic}, model=model, cache=cache).run()

    assert run(1, "a").output(ask) == run(2, "a").output(ask) == ["one", 2, "Chur", "Bern"]
    assert run(3, "b").output(ask)[:2] == ["three", 4] and len(model.prompts) == 4


def test_an_agents_calls_are_cached_once(tmp_path):
    answer = step(lambda: Agent([divide], int)("Half of 8?"), name="answer")
    for name, script in (("a", [ToolUse("divide", number=8), 4]), ("b", [])):
        run = Orchestrator([answer], f"{name}.db", model=ScriptedModel(*script), cache=tmp_path)
        assert run.run().output(answer) == 4
    assert len(list(tmp_path.iterdir())) == 1


def test_the_current_model_passes_for_the_one_that_was_given(path):
    model = Script()

    @step
    def look() -> bool:
        return (
            isinstance(current_model(), Script) and current_model() == model and not current_model().replies
        )

    assert Orchestrator([look], path, model=model).run().output(look)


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
