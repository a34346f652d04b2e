"""A run that was begun while the smaller model was the default goes on with it."""

import json
import time

import httpx2
import pytest

import factwalk
from factwalk.addresses.models import MODEL_OPENERS
from factwalk.models.base import Choice, Model
from factwalk.researching.extraction import extract
from factwalk.server import Materials, create_app, serving
from factwalk.settings import DEFAULT_MODEL, SMALLER_MODEL
from factwalk.tasks import list_runs

QUESTION = "Who built the Tarn Bridge?"


@pytest.fixture
def loaded(monkeypatch):
    """The embedded models that have been loaded. Each is a stand-in."""
    names = []

    class Embedded(Model):
        wants_embedder = False

        def __init__(self, source):
            self.name = f"local:{source}"
            names.append(self.name)

        def generate(self, prompt, max_tokens, schema):
            yield json.dumps({name: [] for name in schema["properties"]}) if schema else "Ivo Marsh"

        def choose(self, prompt, options):
            return Choice(0)

    monkeypatch.setitem(MODEL_OPENERS, "local", Embedded)
    monkeypatch.setattr("factwalk.researching.opening.embedder_if_available", lambda *_: None)
    return names


@pytest.fixture
def docs(tmp_path):
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/bridge.md").write_text(
        "# Tarn Bridge\n\nThe Tarn Bridge was built by Ivo Marsh in 1902.\n"
    )
    return tmp_path / "docs"


@pytest.mark.parametrize("named", [False, True])
def test_research_is_found_and_resumed(loaded, docs, tmp_path, named):
    run = tmp_path / "run.db" if named else None
    first = factwalk.research(QUESTION, docs=docs, run=run, model=SMALLER_MODEL)
    assert factwalk.research(QUESTION, docs=docs, run=run).run == first.run
    assert loaded == [SMALLER_MODEL]


def test_other_documents_get_the_default(loaded, docs):
    first = factwalk.research(QUESTION, docs=docs, model=SMALLER_MODEL)
    (docs / "more.md").write_text("The bridge is made of granite.")
    assert factwalk.research(QUESTION, docs=docs).run != first.run
    assert loaded == [SMALLER_MODEL, DEFAULT_MODEL]


def test_a_model_that_is_named_is_used(loaded, docs, monkeypatch):
    first = factwalk.research(QUESTION, docs=docs, model=SMALLER_MODEL)
    monkeypatch.setenv("FACTWALK_MODEL", DEFAULT_MODEL)
    assert factwalk.research(QUESTION, docs=docs).run != first.run


def test_an_extraction_is_found_and_resumed(loaded, docs):
    assert extract(docs, model=SMALLER_MODEL).path == extract(docs).path
    assert DEFAULT_MODEL not in loaded


def test_a_run_from_the_page_is_resumed(loaded, docs, monkeypatch):
    def research():
        app = create_app(research=Materials(docs=[docs]))
        with serving(app) as url, httpx2.Client(base_url=url, trust_env=False) as client:
            run = client.post("/api/runs", json={"kind": "tree", "question": QUESTION}).json()
            while run["status"] in ("waiting", "running"):
                time.sleep(0.02)
                run = client.get(f"/api/runs/{run['id']}").json()
        return run["id"], run["status"]

    with monkeypatch.context() as earlier:
        earlier.setenv("FACTWALK_MODEL", SMALLER_MODEL)
        id, _ = research()
    assert research() == (id, "done")
    assert [status.inputs["model"] for status in list_runs()] == [SMALLER_MODEL]
