import asyncio
import datetime
import pickle
import socket
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from factwalk.errors import InputError, ServiceError
from factwalk.tasks import Agent, Called, McpServer, ModelCall, Orchestrator, step
from factwalk.testing import ScriptedModel, ToolUse

SERVER = [sys.executable, Path(__file__).with_name("support") / "tool_server.py"]


class Weather:
    """Shaped like a tool of LangChain's."""

    name, description = "weather", "The weather in a town."

    class Arguments(BaseModel):
        town: str

    args_schema = Arguments

    def invoke(self, arguments):
        return f"rain in {arguments['town']}"

    def __call__(self, *anything):
        raise AssertionError


class Tide:
    name, description, args_schema = "tide", "When the tide turns.", None

    @property
    def args(self):
        return {"port": {"type": ["string", "null"]}}

    async def ainvoke(self, arguments):
        return {"turns": 6}


def fare(table: dict, town: str) -> int:
    """The fare to a town."""
    return table[town]


@pytest.mark.parametrize("awaited", [False, True])
def test_tools_of_every_kind_mix(awaited):
    expert = ScriptedModel(ToolUse("weather", town="Kiel"), "Take a coat.")
    tools = [
        Agent([Weather()], name="adviser", description="Says what to pack.", model=expert),
        Agent([], int, "You count.", name="counter"),
        Tide(),
        partial(fare, table={"Kiel": 30}),
    ]
    uses = [ToolUse("adviser", request="Kiel?"), ToolUse("counter", request="Days?"), 2]
    model = ScriptedModel(*uses, ToolUse("tide", port="Kiel"), ToolUse("fare", town="Kiel"), "Go.")
    agent = Agent(tools, model=model)
    assert (asyncio.run(agent.acall("Plan.")) if awaited else agent("Plan.")) == "Go."
    assert "rain in Kiel" in expert.prompts[-1].user
    assert [line.partition("gave: ")[2] for line in model.prompts[-1].user.splitlines()[-4:]] == [
        "Take a coat.",
        "2",
        '{"turns": 6}',
        "30",
    ]
    assert model.prompts[0].system.splitlines()[1:5] == [
        '- adviser {"request": string}: Says what to pack.',
        '- counter {"request": string}: You count.',
        '- tide {"port": string | null}: When the tide turns.',
        '- fare {"town": string}: The fare to a town.',
    ]


def test_an_mcp_servers_tools_serve_a_run_and_come_back_after_a_crash(path):
    with McpServer(SERVER, env={"DEPOT_TOKEN": "swordfish-42"}) as depot:
        agent = Agent([depot])

        @step(backoff=0)
        async def order() -> str:
            return await agent.acall("Bolts?")

        uses = [
            ToolUse("crash"),
            ToolUse("stock", part="nut"),
            ToolUse("stock", part="bolt"),
            ToolUse("badge"),
        ]
        events = list(Orchestrator([order], path, model=(model := ScriptedModel(*uses, "41"))).stream())
        calls = [event.call for event in events if isinstance(event, Called) and event.call.kind == "tool"]
    assert events[-1].status.complete and "The MCP server" in calls[0].error and "No nut" in calls[1].error
    assert [call.output for call in calls[2:]] == ["41", "Signed in with [hidden]"]
    assert '- stock {"part": string}: How many of a part are in stock.' in model.prompts[0].system


def test_an_mcp_server_at_a_url(free_port):
    server = McpServer(f"http://me:hunter22@127.0.0.1:{(port := free_port())}/mcp", only=["stock"])
    server, agent = pickle.loads(pickle.dumps((server, Agent([server]))))
    with pytest.raises(ServiceError, match=f"The MCP server 127.0.0.1:{port} failed"):
        agent("Bolts?", ScriptedModel())
    with subprocess.Popen([*SERVER, str(port)]) as process, server:
        try:
            while process.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.05)
            agent("Bolts?", model := ScriptedModel(ToolUse("stock", part="bolt"), "Plenty."))
            assert "gave: 41" in model.prompts[-1].user and "badge" not in model.prompts[0].system
            with pytest.raises(InputError, match="has no tool stok"):
                Agent([McpServer(f"http://127.0.0.1:{port}/mcp", only="stok")])("Bolts?", model)
        finally:
            process.kill()


@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ([Agent([]), Agent([])], "agent is taken"),
        (["search"], "A str is no tool"),
        ([ModelCall(str)], "a name"),
    ],
)
def test_mistakes_are_named(tools, message):
    with pytest.raises(InputError, match=message):
        Agent(tools)


def test_a_tools_parameters_may_have_names_that_pydantic_keeps_for_itself():
    def find(_id: int, schema: str, model_config: str = "plain") -> str:
        return f"{_id} {schema} {model_config}"

    model = ScriptedModel(ToolUse("find", _id=7, schema="shop"), "Found.")
    assert Agent([find])("Find it.", model) == "Found."
    assert "gave: 7 shop plain" in model.prompts[-1].user


class Visit(BaseModel, strict=True):
    first_day: datetime.date = Field(alias="firstDay")


def test_a_strict_type_is_read_from_json_and_its_examples_fit_its_schema():
    visit = Visit(firstDay=datetime.date(2030, 1, 2))
    model = ScriptedModel({"firstDay": "2030-01-02"})
    assert ModelCall(Visit, examples=[("When?", visit)])("And now?", model) == visit
    assert model.prompts[0].examples == (("When?", '{"firstDay": "2030-01-02"}'),)


def test_a_script_serves_units_side_by_side_and_says_when_it_has_run_out(path):
    capital = step(lambda land: ModelCall(str)(land), name="capital", each="lands", backoff=0)
    model = ScriptedModel(when={"Peru": [ServiceError("Busy."), "Lima"], "Chad": ["N'Djamena"]})
    status = Orchestrator([capital], path, inputs={"lands": ["Chad", "Peru"]}, model=model).run()
    assert status.output(capital) == ["N'Djamena", "Lima"]
    with pytest.raises(InputError, match="no reply left for 'Peru'"):
        ModelCall(str)("Peru", model)
