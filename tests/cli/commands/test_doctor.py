import json

import pytest

from factwalk.models.weights.downloads import Repository


@pytest.fixture
def healthy(scripted, monkeypatch):
    monkeypatch.setenv("FACTWALK_MODEL", 'scripted:{"answer": "banana"}')
    return scripted


def checks(result):
    return {check.pop("name"): check for check in json.loads(result.out)["checks"]}


def test_all_is_well(cli, healthy):
    result = cli("doctor", "--graph", "demo", "--json")
    assert (result.status, json.loads(result.out)["ok"]) == (0, True)
    found = checks(result)
    assert {name: check["status"] for name, check in found.items()} == dict.fromkeys(
        ["settings", "home", "graph", "model"], "ok"
    )
    assert "FACTWALK_MODEL" in found["settings"]["detail"]
    assert " edges and " in found["graph"]["detail"]


def test_advice_is_shown_as_text_and_is_no_failure(cli, healthy, monkeypatch):
    monkeypatch.setattr(healthy.TinyGraph, "advice", lambda self: ["CREATE INDEX [red] \x1b[2J"])
    result = cli("doctor", "--model", 'scripted:{"answer": "denim"}')
    assert result.status == 0
    assert "! graph" in result.out and "CREATE INDEX [red] \ufffd[2J" in result.out
    assert "It took denim for a fruit" in result.out
    assert healthy.opened[0].closed


def test_every_problem_is_reported_in_one_run(cli, healthy, monkeypatch, tmp_path):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FACTWALK_HOME", str(tmp_path / "file" / "home"))
    monkeypatch.setenv("FACTWALK_METHOD", "guess")
    result = cli("doctor", "--graph", "missing.db", "--model", "scripted:nonsense", "--json")
    found = {name: check["detail"] for name, check in checks(result).items() if check["status"] == "failed"}
    assert (result.status, json.loads(result.out)["ok"]) == (2, False)
    assert "set by FACTWALK_METHOD" in found["settings"]
    assert "Set FACTWALK_HOME" in found["home"]
    assert "factwalk import" in found["graph"]
    assert "did not reply in the form" in found["model"]


def test_a_service_that_is_down_gives_status_1(cli, healthy, monkeypatch, free_port):
    monkeypatch.setenv("OLLAMA_HOST", f"127.0.0.1:{free_port()}")
    result = cli("doctor", "--model", "ollama:wren")
    assert result.status == 1
    assert "✓ graph" in result.out and "ollama serve" in result.out


def test_a_crash_shows_its_traceback_only_under_debug(cli, healthy, monkeypatch):
    monkeypatch.setattr(healthy.TinyGraph, "search", lambda *arguments: {}["oops"])
    quiet, loud = cli("doctor"), cli("doctor", "--debug")
    assert (quiet.status, "Unexpected KeyError" in quiet.out) == (1, True)
    assert ("Traceback" in quiet.out + quiet.err, "Traceback" in loud.err) == (False, True)
    assert "Traceback" in cli("--debug", "doctor").err


def test_an_unreadable_settings_file_is_the_only_finding(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "factwalk.toml").write_text("depth = ")
    result = cli("doctor", "--json")
    assert (result.status, list(checks(result))) == (2, ["settings"])


def test_the_embedded_model_is_not_downloaded(cli, healthy, monkeypatch, factwalk_home):
    monkeypatch.setattr(Repository, "files", ["config.json"])
    result = cli("doctor", "--model", "local:some/model", "--json")
    assert (result.status, checks(result)["model"]["status"]) == (0, "warning")
    assert not (factwalk_home / "models").exists()


def test_a_graph_under_the_users_home_is_counted(cli, healthy, monkeypatch, tmp_path):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "g.txt").write_text("a|likes|b\nb|likes|c\n")
    assert "3 nodes, 2 edges" in checks(cli("doctor", "--graph", "~/g.txt", "--json"))["graph"]["detail"]
