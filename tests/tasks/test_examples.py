import json
import re
import runpy
import sys
from pathlib import Path

import pytest

from factwalk.answering.tool import walk_tool
from factwalk.errors import ServiceError
from factwalk.metering import Meter
from factwalk.models.base import Choice, Model
from factwalk.tasks import Changes, Orchestrator

ROOT = Path(__file__).parents[2]


class Clerk(Model):
    """Plays both agents, and knows nothing but what is in the prompt."""

    def choose(self, prompt, options):
        if "finish" not in options:  # The walk is asking.
            return Choice(0)
        return Choice(next(n for n, tool in enumerate(options) if f"- {tool} " not in prompt.user))

    def generate(self, prompt, max_tokens, schema):
        if schema is None:
            return
        [field] = schema["properties"]
        part = re.search(r"the (\w+)(\?| arrives)", prompt.user)[1]
        result = prompt.user.rpartition("gave: ")[2].partition("\n")[0]
        if field == "supplier":
            result = re.search(r"\| supplier \| ([\w ]+)", result)[1]
        value = {"part": part, "question": f"Who is the supplier of {part}?"}.get(field, result)
        yield json.dumps({field: int(value) if value.isdigit() else value})


def test_the_pipeline(capsys, monkeypatch):
    example = ROOT / "examples" / "pipeline.py"
    monkeypatch.setattr(sys, "argv", [str(example)])
    runpy.run_path(str(example))
    assert capsys.readouterr().out == "The run is complete: 9 units done.\nthe 3\nroad 2\nriver 2\n"
    assert len(example.read_text(encoding="utf-8").splitlines()) < 40


def test_the_two_agents(capsys):
    runpy.run_path(str(ROOT / "examples" / "two_agents.py"))["main"](Clerk())
    assert (
        capsys.readouterr().out == "The run is complete: 4 units done.\ngasket: 3 days\nflywheel: 14 days\n"
    )


def test_the_manuals_first_example(capsys):
    manual = (ROOT / "docs" / "tasks.md").read_text(encoding="utf-8")
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("The run is complete: 2 units done.")


def test_the_walk_as_a_tool_is_metered_and_never_guesses(path):
    start = Changes()
    start.edge(start.node("Person", "Ada"), "lives in", start.node("City", "Bern"))
    Orchestrator([], path, start=start).run()
    ask = walk_tool(path, model=Clerk())
    with Meter().running() as meter:
        assert "Ada | lives in | Bern" in ask("Where does Ada live?")
    assert meter.usage.graph_calls > 0
    assert ask("Who painted Guernica?") == "The graph does not say."
    with pytest.raises(ServiceError, match="does not exist"):
        walk_tool("missing.db", model=Clerk())("Where does Ada live?")
