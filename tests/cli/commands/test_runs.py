import json
from pathlib import Path

import pytest
from rich.text import Text

from factwalk.cli import main
from factwalk.cli.display.run_status import print_outcome, showing_run
from factwalk.researching.pace import Outlook
from factwalk.tasks import Agent, Budget, Orchestrator, Task, Unit, ask_person, step
from factwalk.testing import ScriptedModel, ToolUse


class Read(Task):
    attempts = 1

    def due(self, graph):
        return map(Unit, ["one", "[red]two", "three"])

    def work(self, unit):
        if "two" in unit.key:
            raise ValueError("torn \x1b[2J page")


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit:
        main(["runs", *arguments])
    return exit.value.code, *capsys.readouterr()


def test_runs_are_listed_wherever_they_live(capsys):
    assert "no runs yet" in run(capsys)[1]
    at_home = Orchestrator([Read()], kind="map", title="Rivers of France", budget=Budget(1))
    at_home.run()
    for name in ("here.db", "deleted.db"):
        Orchestrator([Read()], name).run()
    Path("deleted.db").unlink()
    listed = json.loads(run(capsys, "--json")[1])
    assert [(Path(r["path"]).name, r["state"], r["done"]) for r in listed] == [
        ("here.db", "incomplete", 2),
        (at_home.path.name, "stopped", 1),
    ]
    assert "map: Rivers of France" in run(capsys)[1]
    assert "stopped at its budget of units" in run(capsys, at_home.path.stem)[1]


def test_one_run_shows_its_units_and_errors_as_text(capsys):
    Orchestrator([Read()], "here.db").run()
    shown = run(capsys, "here.db", "--units")[1]
    assert "Read failed on [red]two: ValueError: torn" in shown and "\x1b" not in shown
    assert "Read:three" in shown and "2 units done, 1 failed" in shown
    details = json.loads(run(capsys, "here", "--units", "--json")[1])
    assert [unit["key"] for unit in details["errors"]] == ["[red]two"] and len(details["units"]) == 3


def test_a_run_shows_its_trace_and_takes_a_reply(capsys):
    def stock(part: str) -> int:
        return 7

    @step
    def order() -> bool:
        return ask_person(Agent([stock])("Bolts?"), bool)

    model = ScriptedModel(ToolUse("stock", part="bolt"), "Buy [red]9?\n\x1b[2J")
    orchestrator = Orchestrator([order], "here.db", model=model)
    orchestrator.run()
    shown = run(capsys, "here.db")[1]
    assert "Buy [red]9?" in shown and "Give true or false" in shown and "Bolts?" not in shown
    traced = run(capsys, "here.db", "--trace")[1]
    assert all(
        part in traced for part in ("user      | Bolts?", "tool stock", "part      | bolt", "gave      | 7")
    )
    assert "\x1b" not in traced and "No calls" in run(capsys, "here.db", "--unit", "order:other")[1]
    calls = json.loads(run(capsys, "here.db", "--unit", "order", "--json")[1])["calls"]
    assert [call["kind"] for call in calls] == ["model", "model", "tool", "model", "model", "person"]
    for wrong in (["--reply", "perhaps"], ["--reply", "no", "--to", "9"], ["--to", "1"]):
        assert run(capsys, "here.db", *wrong)[0] == 2
    assert "It has its replies" in run(capsys, "here.db", "--reply", "no")[1]
    assert orchestrator.run().output(order) is False


def test_an_unknown_run_is_bad_input(capsys):
    status, _, error = run(capsys, "nowhere")
    assert status == 2 and "There is no run 'nowhere'" in error


def test_the_live_display_keeps_progress_below_a_tall_picture(capsys, monkeypatch):
    for variable, value in {
        "TTY_COMPATIBLE": "1",
        "TTY_INTERACTIVE": "1",
        "LINES": "12",
        "TERM": "xterm",
    }.items():
        monkeypatch.setenv(variable, value)
    orchestrator = Orchestrator([Read()], "here.db", budget=Budget(2))
    with showing_run(lambda: Text("\n".join(f"branch {n}" for n in range(40))), Outlook) as show:
        for event in orchestrator.stream():
            show(event)
    print_outcome(event.status)
    output, shown = capsys.readouterr()
    assert not output and "branch 0" in shown and "branch 39" not in shown
    assert all(
        part in shown for part in ("more lines", "0 of 2 units", "repeat the command", "larger --max-units")
    )
