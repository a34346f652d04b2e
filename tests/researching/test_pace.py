"""A job says how long it will take, and what it has found so far."""

from pathlib import Path

import pytest

from factwalk.cli import main
from factwalk.metering import Usage
from factwalk.researching.extraction import extract
from factwalk.researching.pace import Ahead, Outlook, seconds_left
from factwalk.tasks import Budget, Status, TaskStatus
from scripted_reader import ScriptedReader

NAMES = ["Alder", "Birch", "Cedar"]
WHY = "Why do kettles sing?"


def status(wall=100, **budget):
    """Ten readings have taken ten seconds and two calls each."""
    read = TaskStatus("read", 10, usage=Usage(model_calls=20, seconds=100))
    usage = Usage(model_calls=20, seconds=wall)
    return Status(Path(), "running", tasks=(read,), usage=usage, budget=Budget(**budget), seconds=wall)


@pytest.mark.parametrize(
    ("now", "ahead", "seconds"),
    [
        (status(), [Ahead("read", 30)], 300),
        (status(wall=25), [Ahead("read", 30)], 75),
        (status(wall=160), [Ahead("read", 30)], 300),
        (status(), [Ahead("read", 0, 4), Ahead("check", 8, 1)], 20),
        (status(seconds=130), [Ahead("read", 30)], 30),
        (status(model_calls=30), [Ahead("read", 30)], 50),
        (status(units=12), [Ahead("read", 30)], 20),
        (status(), [Ahead("check", 8)], None),
        (status(), [Ahead("read", 0)], None),
    ],
)
def test_the_time_left_follows_the_pace_and_ends_with_a_budget(now, ahead, seconds):
    assert seconds_left(now, ahead) == seconds


@pytest.mark.parametrize(
    ("seconds", "said"),
    [(None, ""), (59, "Less than a minute left"), (170, "About 3 min left"), (9000, "About 2.5 h left")],
)
def test_the_time_left_in_words(seconds, said):
    assert Outlook(seconds=seconds).time_left == said


@pytest.fixture
def model(use_model, monkeypatch):
    """With three pages, and a report after every unit."""
    monkeypatch.setattr("factwalk.tasks.scheduler.dispatch._SECONDS_BETWEEN_REPORTS", 0.0)
    monkeypatch.setattr("factwalk.cli.display.run_status._SECONDS_BETWEEN_LOG_LINES", 0.0)
    monkeypatch.setattr("factwalk.researching.pace._COUNTING_SHARE", float("inf"))
    Path("docs").mkdir()
    for name in NAMES:
        Path(f"docs/{name}.md").write_text(
            f"# {name}\n\n{name} kettles sing as steam lifts the lid.", "utf-8"
        )
    facts = [("steam", "lifts", "lid"), *((name, "sound", "sing", f"{name} kettles") for name in NAMES)]
    return use_model(
        ScriptedReader(
            *facts,
            products=NAMES,
            concepts=["steam", "lid"],
            accounts={WHY: "Steam lifts the lid."},
            further={WHY: ["What is a lid?"]},
        )
    )


def shown(capsys, *arguments):
    with pytest.raises(SystemExit) as exited:
        main([*arguments, "--docs", "docs", "--threads", "1"])
    assert not exited.value.code
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("arguments", "result"),
    [
        (("research", WHY), "Steam lifts the lid."),
        (("matrix", "kettles"), "Birch, Sound: sing"),
        (("map", "kettles"), "steam, lid"),
        (("extract",), "Birch, sound: sing"),
    ],
)
def test_a_log_has_each_job_s_results_as_they_come_and_the_time_left(model, capsys, arguments, result):
    log = shown(capsys, *arguments)
    assert f"Found: {result}" in log and "Less than a minute left." in log


def test_a_terminal_shows_the_latest_facts_and_the_time_left(model, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TTY_INTERACTIVE", "1")
    frames = shown(capsys, "extract")
    assert "Alder, sound: sing" in frames and "Less than a minute left" in frames


def test_a_listener_of_progress_hears_the_figures_but_no_result(model):
    heard = []
    extract("docs", model=model, progress=heard.append)
    [one, *_] = [progress for progress in heard if "left" in progress.task]
    assert (one.task, one.total - one.done) == ("Reading. 4 results so far. Less than a minute left", 1)
    assert "sing" not in str(heard)
