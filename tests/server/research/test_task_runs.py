import pytest
from fastapi.testclient import TestClient

from factwalk.graphs.memory import MemoryGraph
from factwalk.server import create_app
from factwalk.tasks import Changes, ModelCall, Orchestrator, ask_person, step
from factwalk.testing import ScriptedModel


@step
def motto() -> str:
    return ModelCall(str)("A motto?")


@step
def copies(motto: str) -> int:
    return ask_person(f"How many of {motto}?", int)


@pytest.fixture
def run():
    (orchestrator := Orchestrator([motto, copies], model=ScriptedModel("Onward"))).run()
    return orchestrator


def client(**options):
    app = create_app(graphs=[MemoryGraph([])], models=[ScriptedModel()], **{"all_runs": True} | options)
    return TestClient(app, "http://127.0.0.1", headers={"Authorization": "Bearer guest"})


def test_a_run_is_shown_with_its_trace_and_takes_a_reply(run):
    with client() as http:
        [listed] = http.get("/api/task-runs").json()["runs"]
        shown = http.get(address := f"/api/task-runs/{listed['id']}").json()
        assert (shown["state"], shown["nodes"][0]["properties"]) == ("waiting", {"_output": '"Onward"'})
        [call] = http.get(f"{address}/calls", params=shown["nodes"][0]["units"][0]).json()
        assert (call["input"][0]["content"], call["output"]) == ("A motto?", "Onward")
        replies = [{"to": shown["requests"][0]["id"], "text": text} for text in ("some", "12", "13")]
        assert [http.post(f"{address}/replies", json=one).status_code for one in replies] == [400, 204, 400]
        assert run.run().output(copies) == 12
        assert [edge["relation"] for edge in http.get(address).json()["edges"]] == ["feeds"]
        run.path.unlink()
        assert http.get(address).status_code == http.get("/api/task-runs/nothing").status_code == 404


def test_a_large_run_shows_its_newest_nodes():
    start = Changes()
    for number in range(200):
        start.edge(start.node("Stop", str(number)), "after", "Stop/0")
    Orchestrator([], start=start).run()
    with client() as http:
        shown = http.get(f"/api/task-runs/{http.get('/api/task-runs').json()['runs'][0]['id']}").json()
    assert (shown["node_count"], len(shown["nodes"]), shown["nodes"][-1]["name"]) == (200, 150, "199")
    assert shown["edges"] == []


def test_only_a_run_that_was_named_is_shown(run):
    with client(all_runs=False, runs=[run.path]) as http:
        address = f"/api/task-runs/{http.get('/api/task-runs').json()['runs'][0]['id']}"
    with client(all_runs=False) as http:
        assert (http.get("/api/task-runs").json()["runs"], http.get(address).status_code) == ([], 404)


def test_guests_see_no_run_and_cannot_reply(run):
    with client() as http:
        address = f"/api/task-runs/{http.get('/api/task-runs').json()['runs'][0]['id']}"
    with client(token="guest") as http:
        assert http.get("/api/task-runs").json() == {"available": False, "runs": []}
        assert (
            http.get(address).status_code == http.get(f"{address}/calls?task=motto&key=a").status_code == 404
        )
        assert http.post(f"{address}/replies", json={"to": 1, "text": "1"}).status_code == 404
    assert run.run().state == "waiting"
