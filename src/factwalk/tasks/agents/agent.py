"""A model that calls tools until it can answer."""

import json
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

from factwalk.errors import InputError
from factwalk.models.base import Model, Prompt
from factwalk.tasks.agents.calls import USUAL_TOKENS, Message, ModelCall, at_temperature, with_feedback
from factwalk.tasks.agents.mcp_servers import McpServer
from factwalk.tasks.agents.tools import FunctionTool, InvokedTool, Tool
from factwalk.tasks.loops import Caller, aside, directly, finish
from factwalk.tasks.workers.worker import current_feedback, model_for
from factwalk.text import shorten

_T = TypeVar("_T")

FINISH = "finish"
_CHARACTERS_PER_TOKEN = 3


class Agent(Generic[_T]):
    """A function from a request to a `result`, for which the model may call `tools` up to `steps` times.

    def population(city: str) -> int:
        '''How many people live in a city.'''

    larger = Agent([population], str, "Name the larger city.")
    larger("Lyon or Turin?")

    A tool is a plain or async function, another agent, an `McpServer`, or one of LangChain's. To an agent
    that has this one as a tool, it is `name`, and `description` says what it is for. `model`, a `Model` or
    an address, is used in place of that agent's or the run's.

    At each step the model chooses a tool and then fills in its arguments, so it cannot make a malformed
    call. When it finishes, repeats a call or runs out of steps, it answers from what it has found.
    """

    def __init__(
        self,
        tools: Sequence[Any],
        result: type[_T] = str,  # type: ignore[assignment]
        system: str = "",
        *,
        steps: int = 6,
        check: Callable[[_T], str | None] | None = None,
        max_tokens: int | None = None,
        model: Model | str | None = None,
        temperature: float = 0.0,
        name: str = "agent",
        description: str = "",
    ) -> None:
        self.name, self.description = name, description or system
        self._servers = [tool for tool in tools if isinstance(tool, McpServer)]
        self._tools = [_as_tool(tool) for tool in tools if not isinstance(tool, McpServer)]
        _by_name(self._tools)
        self._answer = ModelCall(result, system, check=check, max_tokens=max_tokens, temperature=temperature)
        self._system, self._steps, self._max_tokens = system, steps, max_tokens or USUAL_TOKENS
        self._model, self._temperature = model, temperature

    def __call__(self, request: Message, model: Model | str | None = None) -> _T:
        """Work on `request` with `model`, by default its own or the run's."""
        return finish(self._work(request, model or self._model, directly))

    async def acall(self, request: Message, model: Model | str | None = None) -> _T:
        """The same for async code, whose loop goes on meanwhile and runs the async tools."""
        return await self._work(request, model or self._model, aside)

    async def _work(self, request: Message, wanted: Model | str | None, caller: Caller) -> _T:
        model = await caller(partial(model_for, wanted))
        served = [tool for server in self._servers for tool in await caller(server._tools)]
        tools = _by_name([*self._tools, *served])
        results: dict[str, str] = {}
        for _ in range(self._steps if tools else 0):
            so_far = _transcript(with_feedback(request, current_feedback()), results, model)
            if (step := await caller(partial(self._next_step, model, tools, so_far))) is None:
                break
            tool, arguments = step
            call = f"{tool.name} {json.dumps(arguments, ensure_ascii=False)}"
            if call in results:
                break
            results[call] = await tool.use(arguments, model, caller)
        so_far = _transcript(with_feedback(request, ()), results, model)
        answer: _T = await caller(partial(self._answer, so_far, model))
        return answer

    def _next_step(self, model: Model, tools: Mapping[str, Tool], so_far: str) -> tuple[Tool, Any] | None:
        lines = [
            *(tool.line for tool in tools.values()),
            f"- {FINISH}: the results so far are enough to answer.",
        ]
        system = "\n".join([self._system, "You can use these tools:", *lines]).lstrip()
        names = [*tools, FINISH]
        prompt = Prompt(f"{so_far}\n\nWhich tool do you use next?", system, reply_start="I use the tool")
        tool = tools.get(names[model.choose(at_temperature(prompt, self._temperature), names).index])
        if tool is None:
            return None
        if not tool.schema["properties"]:
            return tool, {}
        prompt = Prompt(f"{so_far}\n\nGive the arguments for {tool.name} in JSON: {tool.outline}", system)
        return tool, model.fill(at_temperature(prompt, self._temperature), tool.schema, self._max_tokens)


class _AgentTool(Tool):
    def __init__(self, agent: Agent[Any]) -> None:
        schema = {"properties": {"request": {"type": "string"}}, "required": ["request"]}
        super().__init__(agent.name, agent.description, schema)
        self._agent = agent

    async def call(self, arguments: dict[str, Any], model: Model, caller: Caller) -> object:
        return await self._agent._work(arguments["request"], self._agent._model or model, caller)


def _as_tool(tool: Any) -> Tool:
    if isinstance(tool, Agent):
        return _AgentTool(tool)
    if InvokedTool.fits(tool):
        return InvokedTool(tool)
    if isinstance(tool, ModelCall):
        raise InputError("A tool needs a name, which a ModelCall lacks. Use Agent([], type, system, name=…).")
    if not callable(tool):
        raise InputError(
            f"A {type(tool).__name__} is no tool. Give a function, an Agent, an McpServer or LangChain's."
        )
    return FunctionTool(tool)


def _by_name(tools: Sequence[Tool]) -> dict[str, Tool]:
    names = [FINISH, *(tool.name for tool in tools)]
    if clash := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"Each tool needs a name of its own, other than {FINISH}, but {clash} is taken.")
    return {tool.name: tool for tool in tools}


def _transcript(request: str, results: Mapping[str, str], model: Model) -> str:
    """The request and the calls so far, whose results share half of the model's context."""
    if not results:
        return request
    room = max(model.context_size // 2 * _CHARACTERS_PER_TOKEN // len(results), 80)
    lines = [f"- {call} gave: {shorten(result, room)}" for call, result in results.items()]
    return "\n".join([request, "", "Results so far:", *lines])
