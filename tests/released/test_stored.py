"""Every later version must open these files, which an earlier one wrote. graphs/store has the stores."""

import gzip
from pathlib import Path

import httpx2
import pytest

import factwalk
from factwalk.graphs.store import Store
from factwalk.server import create_app, serving
from factwalk.tasks import open_run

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


def test_a_conversation_is_replayed_and_takes_a_follow_up(factwalk_home):
    unpack("conversations-1.sqlite.gz", factwalk_home / "conversations.sqlite")
    with serving(create_app()) as url, httpx2.Client(base_url=url, trust_env=False) as client:
        [listed] = client.get("/api/conversations").json()
        [turn] = client.get(f"/api/conversations/{listed['id']}").json()["turns"]
        assert turn["answer"]["values"] == ["Michelle Obama"] and turn["events"][0]["event"] == "linked"
        asked = {"question": "Where was she born?", "conversation": listed["id"]}
        assert client.post("/api/ask", json=asked).json()["values"] == ["Chicago"]
