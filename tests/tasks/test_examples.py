import json
import re
import runpy
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from factwalk.addresses.models import MODEL_OPENERS
from factwalk.answering.tool import walk_tool
from factwalk.errors import ServiceError
from factwalk.metering import Meter
from factwalk.models.base import Choice, Model
from factwalk.tasks import Changes, Orchestrator, reply
from factwalk.testing import ScriptedModel, ToolUse

ROOT = Path(__file__).parents[2]


class Clerk(Model):
    """Plays both agents, and knows nothing but what is in the prompt."""

    reading_budget = 350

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


@pytest.fixture
def manual(monkeypatch):
    """Runs the example under a heading, with a script in place of each model that it names."""

    def run(heading, **scripts):
        monkeypatch.setitem(MODEL_OPENERS, "ollama", lambda name: scripts[name.rstrip("3.2")])
        section = (ROOT / "docs" / "tasks.md").read_text(encoding="utf-8").partition(f"\n## {heading}\n")[2]
        exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], names := {"__name__": "manual"})
        return names

    return run


def test_the_manuals_chain_with_a_validator(manual, capsys):
    plans = [{"title": "Tides", "headings": list(headings)} for headings in ("ab", "cab")]
    manual("Steps", llama=(model := ScriptedModel(*plans, "The sea rises.", ["sea", "moon", "coast"])))
    assert capsys.readouterr().out == "Tides ['sea', 'moon', 'coast']\n"
    assert "exactly three" in model.prompts[1].user and '["c", "a", "b"]' in model.prompts[2].user


def test_the_manuals_writer_critic_and_approval(manual, monkeypatch, capsys):
    asked, writer = [], ScriptedModel("Shut.", "Sorry, we are shut.")
    monkeypatch.setattr("builtins.input", lambda question: asked.append(question) or "yes")
    critic = ScriptedModel({"good": False, "advice": "Be kind."}, {"good": True, "advice": ""})
    manual("A writer, a critic and a person", llama=writer, qwen=critic)
    assert asked == ["Put this up?\nSorry, we are shut."] and "'approved': True" in capsys.readouterr().out
    assert '"last draft": "Shut."' in writer.prompts[1].user and "Be kind." in writer.prompts[1].user


def test_the_manuals_research_agent(manual):
    def read(prompt):
        source, text = re.search(r'gave: {"(.*)": "(.*)"}', prompt.user).groups()
        return {"answer": text[-6:-1], "source": source}

    scripts = {f"does the {word}": [ToolUse("search", word=word), read] for word in ("ferry", "shop")}
    names = manual("Models, agents and tools", llama=ScriptedModel(when=scripts))
    found = names["status"].output(names["findings"])
    assert [(one.answer, one.source) for one in found] == [("07:40", "ferry.md"), ("09:00", "shop.md")]


def test_the_manuals_async_service(manual):
    together = threading.Barrier(8, timeout=60)
    app = manual("Async", llama=ScriptedModel(lambda prompt: together.wait() * "" + prompt.user.upper()))[
        "app"
    ]
    jobs = [[f"{job} {number}" for number in range(12)] for job in "ab"]
    with TestClient(app) as client, ThreadPoolExecutor() as users:
        replies = users.map(lambda n: client.post(f"/summaries/{n}", json=jobs[n]).json(), range(2))
        assert list(replies) == [[text.upper() for text in texts] for texts in jobs]


def test_the_manuals_test_and_task(manual, capsys):
    assert manual("Testing")["model"].prompts
    manual("Tasks and units")
    assert capsys.readouterr().out.startswith("The run is complete: 2 units done.")


def test_the_help_desk(capsys):
    main = runpy.run_path(str(ROOT / "examples" / "help_desk.py"))["main"]
    scripts = {
        "Split the mail": [{"tickets": ["Order 17 is broken.", "Open on Sundays?"]}],
        "writer's mood": [lambda prompt: "upset" if "broken" in prompt.user else "calm"],
        'broken.", "mood": "upset"': [ToolUse("refund", order=17), "We have paid you back."],
        'Sundays?", "mood": "calm"': [ToolUse("opening_hours"), "Not on Sundays."],
    }
    main(model := ScriptedModel(when=scripts))
    assert capsys.readouterr().out == "Refund order 17?\n"
    reply("desk.db", True)
    main(model)
    assert capsys.readouterr().out == "Paid back order 17.\nWe have paid you back.\nNot on Sundays.\n"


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
