"""Every later version must open these files, which an earlier one wrote. graphs/store has the stores."""

import gzip
import json
import runpy
import tarfile
from pathlib import Path

import httpx2
import pytest

import factwalk
from factwalk.evaluation.manifest import RunSettings
from factwalk.evaluation.runner import run_evaluation
from factwalk.evaluation.saved_scores import merge_runs
from factwalk.graphs.store import Store
from factwalk.server import create_app, serving
from factwalk.tasks import Nodes, UnitStarted, open_run
from factwalk.testing import ScriptedMethod

QUESTION = "Who designed Skerry Light?"
SENTENCE = "Skerry Light was designed by Ingrid Holm."


def unpack(name, target):
    target.write_bytes(gzip.decompress((Path(__file__).with_name("fixtures") / name).read_bytes()))
    return target


@pytest.fixture(autouse=True)
def model(plugin, monkeypatch):
    monkeypatch.setenv("FACTWALK_MODEL", "scripted:first")


def test_a_research_run_keeps_its_record_and_answers_questions(tmp_path):
    path = unpack("run-3.db.gz", tmp_path / "run.db")
    with open_run(path) as run:
        assert (run.status().state, run.status().title) == ("complete", QUESTION)
    answer = factwalk.ask(QUESTION, graph=path)
    assert (answer.values, [citation.quote for citation in answer.citations]) == (["Ingrid Holm"], [SENTENCE])


def test_a_store_of_tables_opens_whole_and_has_no_catalogue(tmp_path):
    with Store(unpack("tables-3.db.gz", tmp_path / "shop.db")) as store:
        assert (store.types(), store.stats().edges, store.tables()) == ({"order": 3, "customer": 2}, 3, [])
    assert (tmp_path / "shop.db.v3.bak").exists()


def test_an_unfinished_run_is_found_by_its_own_start_and_resumes(factwalk_home):
    job = runpy.run_path(str(Path(__file__).with_name("unfinished_run.py")))["job"]
    (factwalk_home / "runs").mkdir()
    path = unpack("unfinished-3.db.gz", factwalk_home / "runs" / "tasks-measure-count-9e0cec60a6.db")
    assert job(towns=["Molde"]).run().path != path
    events = list(job(retry_failed=True).stream())
    keys = [event.unit.key for event in events if isinstance(event, UnitStarted)]
    assert keys == ["Town/Bergen", *(f"round-{number}" for number in range(5, 13))]
    assert events[-1].status.complete and job().path == events[-1].status.path == path
    with open_run(path) as run:
        assert run.get("Tally/laps")["laps"] == 12
        assert {town.name: town["letters"] for town in run.find(Nodes("Town"))} == {
            "Oslo": 4,
            "Bergen": 6,
            "Bodø": 4,
        }


def test_a_run_that_cannot_be_upgraded_is_read_as_it_is(tmp_path):
    (path := unpack("unfinished-3.db.gz", tmp_path / "run.db")).chmod(0o444)
    with open_run(path) as run:
        assert (run.status().done, run.status().requests, list(run.calls())) == (6, (), [])


def test_a_conversation_is_replayed_and_takes_a_follow_up(factwalk_home):
    unpack("conversations-1.sqlite.gz", factwalk_home / "conversations.sqlite")
    methods = {"walk": ScriptedMethod({"Where was she born?": ["", "place of birth"]})}
    with serving(create_app(methods=methods)) as url, httpx2.Client(base_url=url, trust_env=False) as client:
        [listed] = client.get("/api/conversations").json()
        [turn] = client.get(f"/api/conversations/{listed['id']}").json()["turns"]
        assert turn["answer"]["values"] == ["Michelle Obama"] and turn["events"][0]["event"] == "linked"
        assert (turn["answer"]["rows"], turn["answer"]["query"]) == ([["Michelle Obama"]], None)
        assert "Michelle Obama" in client.get(f"/api/conversations/{listed['id']}/export").text
        assert client.get("/api/questions").json()["counts"]["answered"] == 1
        asked = {"question": "Where was she born?", "conversation": listed["id"]}
        assert client.post("/api/ask", json=asked).json()["values"] == ["Chicago"]


def test_an_evaluation_is_scored_resumed_and_merged():
    with tarfile.open(Path(__file__).with_name("fixtures") / "eval.tar.gz") as archive:
        archive.extractall(filter="data")
    recite, io = merge_runs([Path("run")], Path("copy"))["groups"]
    assert (recite["depth"], io["depth"], recite["wrong_among_grounded"]["value"]) == (2, None, 0.5)
    # Only the version that began a run may add to it.
    manifest = json.loads(Path("run/manifest.json").read_text())
    manifest["versions"]["factwalk"] = factwalk.__version__
    Path("run/manifest.json").write_text(json.dumps(manifest))
    settings = RunSettings(("recite", "io"), ("scripted:Bern",), depth=2)
    assert run_evaluation(Path("questions.jsonl"), "facts.tsv", Path("run"), settings)["results"] == 6
    calls = map(json.loads, Path("run/prompts.jsonl").read_text().splitlines())
    assert {call["id"] for call in calls if "id" in call} == {"c"}
