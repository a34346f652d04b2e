import threading
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest

from factwalk import Answer, ServiceError
from factwalk.addresses.models import MODEL_OPENERS
from factwalk.events import Link, Linked
from factwalk.graphs.memory import MemoryGraph
from factwalk.progress import Progress
from factwalk.server import schemas


def reach(events, name):
    return next(event for event in events if event["event"] == name)


def test_an_answer_is_the_same_as_json_and_as_the_last_event(client):
    question = "What is the place of birth of Ada Lindqvist's spouse?"
    answer = client.ask(question)
    schemas.Answer.model_validate(answer)
    assert (answer["values"], answer["grounded"]) == (["Zürich"], True)
    assert [fact["relation"] for fact in answer["evidence"]] == ["spouse", "place of birth"]

    events = list(client.listen(question, method="walk"))
    names = [event["event"] for event in events]
    assert names[:3] == ["started", "linked", "offered"]
    assert names.index("answer") == len(names) - 1
    assert events[-1]["evidence"] == answer["evidence"]
    assert events[-1]["conversation"] == events[0]["conversation"] != answer["conversation"]


def test_namesakes_are_choices_and_a_seed_settles_them(client):
    first = client.ask("What is the country of Paris?")
    [offer] = first["namesakes"]
    choices = {choice["id"]: choice for choice in offer["choices"]}
    assert (offer["mention"], set(choices)) == ("Paris", {"paris-fr", "paris-tx"})
    assert "United States" in choices["paris-tx"]["description"]
    assert {c["id"] for c in choices.values() if c["used"]} == {f["subject_id"] for f in first["evidence"]}

    again = client.ask(first["question"], conversation=first["conversation"], seeds=["paris-tx"], retry=True)
    assert (again["values"], again["namesakes"]) == (["United States"], [])


def test_they_is_not_a_namesake(start):
    def about_both(question, graph, model):
        yield Linked((Link("their", tuple(graph.nodes(["ada", "bruno"]))),))
        yield Answer(question.text, "Nothing.")

    client = start(methods={"walk": about_both})
    assert client.ask("What is their place of birth?")["namesakes"] == []


def test_clients_choose_only_among_what_the_operator_configured(start, people, puppet, make_puppet):
    client = start(graphs=[people, MemoryGraph([])], models=[puppet, make_puppet("other")])
    config = client.json("/api/config")
    graph, model = config["graphs"][1], config["models"][1]
    answer = client.echo("hi", graph=graph["id"], model=model["id"], depth=2, width=5, strict=True)
    assert answer["notes"][1:] == [f"graph={graph['label']} model=other", "depth=2 width=5 strict=True"]
    # The conversation stays with its graph.
    assert graph["label"] in client.echo("more", conversation=answer["conversation"])["notes"][1]
    for option in ({"graph": "demo"}, {"model": "puppet"}, {"conversation": "nope"}):
        assert client.post("/api/ask", json={"question": "hi", **option}).status_code == 404


def test_locked_strict_holds_for_any_request_and_method(start):
    client = start(lock_strict=True)
    assert client.json("/api/config")["strict_locked"]
    for answer in (client.ask("Where is Mordor?", strict=False), client.echo("guess", strict=False)):
        assert (answer["values"], answer["grounded"]) == ([], False)
    assert start().ask("Where is Mordor?")["values"] == ["Atlantis"]


def test_bad_requests_name_their_cause_and_leave_nothing_behind(client):
    for body, cause in [
        (b'{"question": " "}', "empty"),
        (b'{"question": "%s"}' % (b"x" * 2001), "2,000"),
        (b'{"question": "\\ud800"}', "question"),
        (b'{"question": "hi", "depth": 99}', "depth"),
        (b'{"question": "hi", "stirct": true}', "stirct"),
        (b'{"question": "hi", "method": "os:system"}', "Unknown method"),
        (b'{"question": "hi", "depth": "deep"}', "The depth must be a whole number."),
        (b"{}", "The question is missing."),
        (b"[]", "JSON object"),
        (b"{", "JSON object"),
    ]:
        reply = client.post("/api/ask", content=body, headers={"Content-Type": "application/json"})
        assert (reply.status_code, reply.json()["error"]["type"]) == (400, "input"), body
        assert cause in reply.json()["error"]["message"]
    assert client.json("/api/conversations") == []
    assert client.get("/api/ask").status_code == 405
    assert client.get("/api/nothing").json()["error"]["type"] == "not_found"


def test_a_failure_ends_the_stream_and_spares_the_server(client):
    *_, last = client.listen("fail")
    assert (last["event"], last["message"], last["type"]) == ("error", "The model is down.", "service")
    crash = client.post("/api/ask", json={"question": "crash", "method": "echo"})
    assert crash.status_code == 503
    assert "KeyError" in crash.text
    assert "secret detail" not in crash.text
    assert client.post("/api/ask", json={"question": "hi", "seeds": ["nobody"]}).status_code == 400
    assert client.echo("hi")["values"] == ["hi"]


def test_the_queue_gives_places_and_then_refuses(start, puppet):
    client = start(queue=2)
    running, second, third = client.listen("wait"), client.listen("second"), client.listen("third")
    reach(running, "remark")
    assert reach(second, "queued")["position"] == 1
    assert reach(third, "queued")["position"] == 2

    refused = client.post("/api/ask", json={"question": "fourth"})
    assert refused.status_code == 429
    assert int(refused.headers["Retry-After"]) >= 1
    assert len(client.json("/api/conversations")) == 3
    assert client.json("/api/health") == {"status": "ok"}

    second.close()
    assert reach(third, "queued")["position"] == 1
    puppet.release.set()
    assert reach(third, "queued")["position"] == 0
    assert reach(third, "answer")["values"] == ["third"]


def test_those_far_back_in_the_queue_hear_of_fewer_moves(start, puppet):
    client = start(queue=12)
    running = client.listen("wait")
    reach(running, "remark")
    waiting = []
    for place in range(1, 13):
        waiting.append(client.listen(f"number {place}"))
        assert reach(waiting[-1], "queued")["position"] == place
    puppet.release.set()
    places = [event["position"] for event in waiting[-1] if event["event"] == "queued"]
    assert places[-4:] == [3, 2, 1, 0]
    assert len(places) < 12


def test_hanging_up_frees_the_model(client, puppet):
    events = client.listen("wait")
    conversation = next(events)["conversation"]
    assert puppet.busy.acquire(timeout=60)
    assert client.json(f"/api/conversations/{conversation}")["turns"][0]["status"] == "running"
    events.close()
    assert client.echo("next", conversation=conversation)["notes"][0] == "history=[]"
    stopped = client.json(f"/api/conversations/{conversation}")["turns"][0]
    assert (stopped["status"], stopped["events"]) == ("stopped", [{"event": "remark", "text": "wait"}])

    with pytest.raises(httpx2.ReadTimeout):
        client.post(
            "/api/ask", json={"question": "wait", "method": "echo"}, timeout=httpx2.Timeout(60, read=0.3)
        )
    assert client.echo("after")["values"] == ["after"]
    client.until_queue(0, 0)


def test_a_stop_is_heard_even_if_the_model_does_not_listen(client, puppet):
    events = client.listen("deaf")
    conversation = next(events)["conversation"]
    assert puppet.busy.acquire(timeout=60)
    assert client.post(f"/api/conversations/{conversation}/stop").status_code == 204
    assert list(events)[-1]["type"] == "stopped"
    # Its place is not given away while it still runs.
    client.until_queue(1, 0)
    puppet.release.set()
    client.until_queue(0, 0)


def test_turns_of_one_conversation_do_not_overlap(start, make_puppet):
    model = make_puppet(concurrency=4)
    client = start(models=[model])
    first = client.listen("wait")
    second = client.listen("second", conversation=next(first)["conversation"])
    reach(second, "queued")
    assert client.echo("another conversation")["grounded"]
    model.release.set()
    assert reach(second, "answer")["notes"][0] == "history=['wait']"


def test_fifty_clients_each_get_only_their_own_events(start, make_puppet):
    model = make_puppet(concurrency=8)
    client = start(models=[model])
    with ThreadPoolExecutor(50) as pool:
        streams = pool.map(lambda n: list(client.listen(f"wait {n}")), range(50))
        client.until_queue(8, 42)
        model.release.set()
        streams = list(streams)
    for n, events in enumerate(streams):
        steps = [event for event in events if event["event"] != "queued"]
        assert [event.get("text") for event in steps] == [None, f"wait {n}", "w", f"ait {n}", None]
        assert steps[-1]["values"] == [f"wait {n}"]
    assert len({events[-1]["conversation"] for events in streams}) == 50


def test_a_download_shows_its_progress_and_a_failed_one_is_retried(start, puppet, monkeypatch):
    go_on, attempts = threading.Event(), []

    def download(name, progress):
        attempts.append(name)
        progress(Progress("Downloading", 5, 10, "B"))
        go_on.wait(60)
        if len(attempts) == 1:
            raise ServiceError("The hub is down.")
        return puppet

    monkeypatch.setitem(MODEL_OPENERS, "slow", download)
    client = start(models=["slow:one"])
    status = client.until("/api/status", lambda s: s["models"][0]["progress"]["done"])["models"][0]
    assert (status["state"], status["progress"]["total"]) == ("loading", 10)
    events = client.listen("hi")
    assert reach(events, "progress")["task"] == "Downloading"
    go_on.set()
    assert reach(events, "error")["message"] == "The hub is down."
    assert client.json("/api/status")["models"][0]["state"] == "failed"
    assert client.echo("hi")["values"] == ["hi"]
    assert client.json("/api/status")["models"][0]["state"] == "ready"
