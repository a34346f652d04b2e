"""A model for tests, which says what it is told to."""

import json
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from factwalk.errors import InputError
from factwalk.metering import current_meter
from factwalk.models.base import CUT, Choice, Model, Prompt, Schema
from factwalk.tasks.agents.agent import FINISH
from factwalk.tasks.run_graph.values import as_text
from factwalk.tasks.shapes import WRAPPER
from factwalk.text import shorten


class ToolUse:
    """In a script: the agent calls this tool with these arguments."""

    def __init__(self, tool: str, /, **arguments: Any) -> None:
        self.tool, self.arguments = tool, arguments


class ScriptedModel(Model):
    """Gives `replies` in turn, and keeps the `prompts` that it got.

    model = ScriptedModel(ToolUse("search", query="tides"), "The moon causes them.")

    A reply is the result that the call should give: text, a number, a list, a pydantic model. An exception is
    raised instead, and a function is called with the `Prompt`, for this and every later reply if it is last.
    Where units run side by side, `when` gives the prompts that contain some text a script of their own.
    """

    name = "scripted"
    context_size = 32_768
    concurrency = 16
    wants_embedder = False

    def __init__(self, *replies: Any, when: Mapping[str, Sequence[Any]] | None = None) -> None:
        if any(not isinstance(script, list | tuple) for script in (when or {}).values()):
            raise InputError('Each value of `when` is a list of replies, as in when={"Lyon": ["France"]}.')
        self._scripts = [
            *((text, list(script)) for text, script in (when or {}).items()),
            ("", list(replies)),
        ]
        self.prompts: list[Prompt] = []
        self._lock = threading.Lock()

    def generate(self, prompt: Prompt, max_tokens: int, schema: Schema | None) -> Iterator[str]:
        reply = self._next(prompt, lambda reply: True)
        if isinstance(reply, ToolUse):
            text = as_text(reply.arguments)
        else:
            text = as_text(reply) if schema is None else _filled(reply, schema)
        # A token is a word here.
        words = text.split(" ")
        current_meter().count_tokens(read=len(prompt.user.split()), written=min(len(words), max_tokens))
        yield " ".join(words[:max_tokens])
        if len(words) > max_tokens:
            yield CUT

    def choose(self, prompt: Prompt, options: Sequence[str]) -> Choice:
        meter = current_meter()
        meter.check()
        meter.usage.model_calls += 1

        def used_up(reply: Any) -> bool:
            if not isinstance(reply, ToolUse):
                return FINISH not in options
            # Arguments are asked for next, unless the agent has listed the tool as having none.
            return f"\n- {reply.tool} {{}}" in prompt.system

        reply = self._next(prompt, used_up)
        if isinstance(reply, ToolUse):
            if reply.tool not in options:
                raise InputError(f"The script uses {reply.tool}, which is none of: {', '.join(options)}.")
            return Choice(options.index(reply.tool))
        # An agent whose script has come to its answer needs no more tools.
        if FINISH in options:
            return Choice(options.index(FINISH))
        if reply not in options:
            raise InputError(f"The script says {reply!r:.80}, which is none of: {', '.join(options)}.")
        return Choice(options.index(reply))

    def _next(self, prompt: Prompt, used_up: Callable[[Any], bool]) -> Any:
        with self._lock:
            self.prompts.append(prompt)
            whole = f"{prompt.system}\n{prompt.user}"
            script = next((script for text, script in self._scripts if script and text in whole), None)
            if script is None:
                raise InputError(f"The script has no reply left for {shorten(prompt.user, 200)!r}. Add one.")
            if not (callable(reply := script[0]) and len(script) == 1):
                reply = reply(prompt) if callable(reply) else reply
                if isinstance(reply, BaseException) or used_up(reply):
                    del script[0]
        reply = reply(prompt) if callable(reply) else reply
        if isinstance(reply, BaseException):
            raise reply
        return reply


def _filled(reply: Any, schema: Schema) -> str:
    plain = reply if isinstance(reply, str) else json.loads(as_text(reply))
    whole = isinstance(plain, dict) and plain.keys() == {WRAPPER}
    wrapped = list(schema.get("properties", ())) == [WRAPPER] and not whole
    return as_text({WRAPPER: plain} if wrapped else plain)
