"""The routes around research. What research finds is tested with it."""

import pytest

from factwalk import InputError, research
from factwalk.models.base import Prompt
from factwalk.progress import Progress
from factwalk.server import Materials
from factwalk.server.research import run_kinds, run_schemas
from scripted_reader import ScriptedReader

QUESTION = "When was the Alder Kettle first sold?"
PAGES = {
    "alder.md": "# Alder Kettle\n\nThe Alder Kettle is a kettle. The Alder Kettle was first sold in 1987.\n\n"
    "- Capacity: 1.5 l\n- Weight: 900 g\n",
    "birch.md": "# Birch Kettle\n\nThe Birch Kettle is a kettle. "
    "The Birch Kettle was designed by Mira Voss.\n\n- Capacity: 2 l\n- Weight: 1100 g\n",
}


@pytest.fixture
def docs(tmp_path):
    folder = tmp_path / "kettles"
    folder.mkdir()
    for name, text in PAGES.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def begin(client, kind="tree", question=QUESTION, **options):
    reply = client.post("/api/runs", json={"kind": kind, "question": question, **options})
    assert reply.status_code == 200, reply.text
    return f"/api/runs/{reply.json()['id']}"


def finish(client, path):
    run = client.until(path, lambda run: run["status"] not in ("waiting", "running"))
    described = run_schemas.Run.model_validate(run).model_dump(mode="json")
    assert described["view"] == run["view"], "The page's types come from this schema."
    return run


def test_a_tree_is_researched_drawn_exported_and_asked(start, docs, puppet):
    puppet.looks_for = ["1987"]
    client = start(research=Materials(docs=[docs]))
    assert [source["label"] for source in client.json("/api/config")["research"]["sources"]] == ["kettles"]
    path = begin(client)
    run = finish(client, path)
    assert (run["status"], run["view"]["nodes"][0]["question"]) == ("done", QUESTION), run["error"]
    assert "1987" in run["view"]["answer"]["citations"][0]["quote"]
    report = client.get(f"{path}/report", params={"format": "html"}).text
    assert ("1987" in report, docs.parent.name in report) == (True, False)
    assert client.get(f"{path}/report", params={"format": "xlsx"}).status_code == 400
    puppet.looks_for = ["Mira Voss"]
    answer = client.ask("Who designed the Birch Kettle?", graph=run["graph"])
    assert "Mira Voss" in answer["citations"][0]["quote"]
    assert answer["citations"][0]["source"] == "kettles/birch.md"
    assert docs.parent.name not in str([run, client.ask(QUESTION, graph=run["graph"])])
    client.stop_server()

    client = start(research=Materials(docs=[docs]))
    assert [listed["id"] for listed in client.json("/api/runs")] == [run["id"]]
    assert client.json(path)["view"] == run["view"]
    assert answer["conversation"] in [c["id"] for c in client.json("/api/conversations")]


@pytest.mark.parametrize(("kind", "part"), [("matrix", "solutions"), ("map", "documents")])
def test_a_matrix_or_map_keeps_to_its_budget_and_resumes(start, docs, kind, part):
    reader = ScriptedReader(products=["Alder Kettle", "Birch Kettle"], concepts=["kettle"])
    client = start(research=Materials(docs=[docs]), models=[reader])
    path = begin(client, kind, "kettles", budget=1)
    assert not finish(client, path)["view"]["complete"]
    assert begin(client, kind, "kettles") == path
    view = finish(client, path)["view"]
    assert (view["kind"], view["complete"], len(view[part])) == (kind, True, 2)
    assert docs.parent.name not in str(view)
    if kind == "map":
        cited = {id for concept in view["concepts"] for id in concept["documents"]}
        assert cited == {document["id"] for document in view["documents"]}
    assert "Birch Kettle" in client.get(f"{path}/report").text
    assert docs.parent.name not in client.get(f"{path}/report", params={"format": "html"}).text


def test_runs_wait_their_turn_and_can_be_stopped(start, docs, puppet, monkeypatch):
    def work(kind, question, source, model, options, budget):
        options.progress(Progress("Researching", 1, 8, "questions"))
        list(model.stream(Prompt(question)))

    monkeypatch.setattr(run_kinds, "work", work)
    client = start(research=Materials(docs=[docs]))
    first, second = begin(client, question="wait"), begin(client, question="fail")
    assert puppet.busy.acquire(timeout=60)
    assert begin(client, question="wait") == first
    assert (client.json(first)["progress"]["total"], client.json(second)["status"]) == (8, "waiting")

    assert client.post(f"{first}/stop").status_code == 204
    assert finish(client, second)["error"]["message"] == "The model is down."
    assert [run["status"] for run in client.json("/api/runs")] == ["failed", "stopped"]


def test_changed_documents_start_a_run_afresh_and_it_says_so(start, docs, puppet):
    puppet.looks_for = ["1987", "2003"]
    client = start(research=Materials(docs=[docs]))
    assert finish(client, begin(client))["notice"] is None
    (docs / "alder.md").write_text(PAGES["alder.md"].replace("1987", "the year 2003"), "utf-8")
    run = finish(client, begin(client))
    assert "changed" in run["notice"]
    for answer in (run["view"]["answer"], client.ask(QUESTION, graph=run["graph"])):
        assert "2003" in answer["citations"][0]["quote"]


def test_only_runs_that_are_named_or_over_the_servers_sources_are_shown(start, docs, factwalk_home, puppet):
    client = start(research=Materials(docs=[docs]))
    finish(client, begin(client))
    [store] = (factwalk_home / "runs").glob("*.db")

    def listed(**options):
        other = start(**options)
        other.headers["Authorization"] = "Bearer key"
        return [(run["question"], run["resumable"]) for run in other.json("/api/runs")]

    assert listed() == listed(token="key") == listed(research=Materials(docs=[docs / "birch.md"])) == []
    assert (
        listed(all_runs=True)
        == listed(runs=[store])
        == listed(token="key", graphs=[store])
        == [(QUESTION, False)]
    )
    research("Who designed the Birch Kettle?", docs=docs, model=puppet)
    assert [resumable for _, resumable in listed(research=Materials(docs=[docs]))] == [False, True]


def test_only_configured_sources_can_be_read(start, docs):
    body = {"kind": "tree", "question": QUESTION}
    bare = start()
    assert bare.json("/api/config")["research"] is None
    assert "--docs" in bare.post("/api/runs", json=body).json()["error"]["message"]

    client = start(research=Materials(docs=[docs]))
    for wrong, status in [
        ({"sources": [str(docs)]}, 404),
        ({"sources": ["web"]}, 404),
        ({"sources": []}, 400),
        ({"question": "?"}, 400),
        ({"budget": 10_000}, 400),
    ]:
        assert client.post("/api/runs", json=body | wrong).status_code == status, wrong
    assert client.json("/api/runs") == []
    assert client.get("/api/runs/nothing").status_code == 404
    with pytest.raises(InputError, match="does not exist"):
        start(research=Materials(docs=[docs / "missing"]))


def test_a_run_is_renamed_and_deleted_and_shows_none_of_its_bookkeeping(start, docs, factwalk_home):
    client = start(research=Materials(docs=[docs]))
    run = finish(client, path := begin(client, "matrix", "kettles"))
    assert "Matrix" not in client.get(f"/api/graphs/{run['graph']}").text
    client.echo("hi", graph=run["graph"])
    assert client.patch(path, json={"title": " Kitchen\n"}).json()["title"] == "Kitchen"
    client.stop_server()

    [store] = (factwalk_home / "runs").glob("*.db")
    given = start(runs=[store])
    assert given.delete(f"/api/runs/{given.json('/api/runs')[0]['id']}").status_code == 400
    client = start(research=Materials(docs=[docs]))
    assert (client.json(path)["title"], client.json("/api/config")["graphs"][1]["label"]) == ("Kitchen",) * 2
    store.with_name(f"{store.name}-units").touch()  # as a kill leaves it
    assert client.delete(path).status_code == 204
    assert (client.json("/api/runs"), list((factwalk_home / "runs").iterdir())) == ([], [])
    assert client.json("/api/questions")["questions"] == []


def test_a_run_that_the_server_cut_off_is_not_shown_as_stopped(start, docs, puppet, monkeypatch):
    monkeypatch.setattr(run_kinds, "work", lambda *_: list(puppet.stream(Prompt("wait"))))
    client = start(research=Materials(docs=[docs]))
    running, waiting, stopped = (begin(client, question=text) for text in ("one", "two", "three"))
    client.post(f"{stopped}/stop")
    assert client.delete(running).status_code == 400
    client.stop_server()
    client = start(research=Materials(docs=[docs]))
    assert [client.json(path)["status"] for path in (running, waiting, stopped)] == [
        "failed",
        "failed",
        "stopped",
    ]
    assert "server stopped" in client.json(running)["error"]["message"]
