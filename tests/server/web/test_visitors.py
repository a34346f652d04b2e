import json
import re
import sqlite3
import time
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from types import SimpleNamespace
from zoneinfo import ZoneInfo

import pytest

from factwalk import Answer, InputError
from factwalk.events import Citation
from factwalk.graphs.memory import MemoryGraph
from factwalk.server import Public, create_app
from factwalk.server.chat import conversations
from factwalk.server.web import visitors
from factwalk.settings import load_settings

SPOUSE = "Who is Ada Lindqvist's spouse?"


@pytest.fixture
def publish(start):
    """`publish(…)` is the operator of a public server, whose `visitor()` is a new browser."""
    with ExitStack() as stack:

        def start_public(method="echo", public=None, **options):
            settings = load_settings(method=method)
            operator = start(token="key", public=public or Public(), settings=settings, **options)
            operator.headers["Authorization"] = "Bearer key"

            def visitor(address=None):
                headers = {"X-Forwarded-For": address} if address else {}
                options = {"headers": headers, "timeout": 60, "trust_env": False, "verify": False}
                return stack.enter_context(type(operator)(base_url=operator.base_url, **options))

            operator.visitor = visitor
            return operator

        yield start_public


def status_of(client, question="hi", **options):
    return client.post("/api/ask", json={"question": question, **options}).status_code


def test_each_has_only_their_own_conversations(publish, factwalk_home):
    operator = publish()
    ann, ben, framed = operator.visitor(), operator.visitor(), operator.visitor()
    # A frame's key counts even where the operator's own cookie comes along.
    framed.get("/", params={"token": "key"})
    framed.headers["Factwalk-Visitor"] = "k" * 40
    people = {"ann": ann, "ben": ben, "framed": framed, "operator": operator}
    answers = {name: client.ask(name) for name, client in people.items()}
    for name, client in people.items():
        assert [c["title"] for c in client.json("/api/conversations")] == [name]
        for other in answers.keys() - {name}:
            id, turn = answers[other]["conversation"], answers[other]["turn"]
            assert status_of(client, conversation=id) == 404
            for method, route, body in [
                ("GET", "", None),
                ("PATCH", "", {"title": "mine"}),
                ("DELETE", "", None),
                ("POST", "/stop", None),
                ("GET", "/export", None),
                ("GET", f"/turns/{turn}/rows.csv", None),
                ("PUT", f"/turns/{turn}/rating", {"rating": "down"}),
            ]:
                assert client.request(method, f"/api/conversations/{id}{route}", json=body).status_code == 404
            own = f"/api/conversations/{answers[name]['conversation']}"
            assert client.put(f"{own}/turns/{turn}/rating", json={"rating": "down"}).status_code == 404
    assert ann.ask("more", conversation=answers["ann"]["conversation"])["notes"][0] == "history=['ann']"
    cookie = ann.get("/api/config").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "Secure" not in cookie
    assert "Secure" in ann.get("/api/config", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
    assert (
        ann.cookies["factwalk-visitor"].encode() not in (factwalk_home / "conversations.sqlite").read_bytes()
    )
    assert ben.get("/api/conversations", headers={"Factwalk-Visitor": "1"}).status_code == 400


def test_a_visitor_reaches_only_the_conversation_routes(publish):
    operator = publish()
    visitor, paths = operator.visitor(), operator.json("/openapi.json")["paths"]
    routes = [(method, path) for path in paths for method in paths[path]]
    routes += [("get", path) for path in ("/docs", "/openapi.json", "/docs/files/swagger-ui.css")]
    reached = {
        path
        for method, path in routes
        if visitor.request(method, re.sub(r"\{.*?\}", "1", path)).status_code != 401
    }
    assert len(routes) > 40
    assert {path for path in reached if not path.startswith("/api/conversations")} == {
        "/api/ask",
        "/api/config",
        "/api/health",
    }
    assert visitor.get("/api/conversations", headers={"Authorization": "Bearer wrong"}).status_code == 401
    assert "<form" in visitor.get("/sign-in").text


def test_a_visitor_changes_no_setting_and_hears_no_name_of_the_server(publish, people, puppet, make_puppet):
    def citing(question, graph, model):
        yield Answer(
            question.text, "So.", ["so"], True, citations=[Citation("Fees", "/srv/board/fees.md", "So.")]
        )

    operator = publish(graphs=[people, MemoryGraph([])], models=[puppet, make_puppet("other")])
    visitor, config = operator.visitor(), operator.json("/api/config")
    others = {"graph": config["graphs"][1]["id"], "model": config["models"][1]["id"]}
    for key, value in {**others, "method": "io", "depth": 6, "width": 20, "prompts": True}.items():
        assert status_of(visitor, **{key: value}) == 403
    theirs = visitor.json("/api/config")
    assert not re.search("puppet|people", json.dumps(theirs))
    assert status_of(visitor, **theirs["defaults"]) == 200
    assert "prompted" in [event["event"] for event in operator.listen("hi", prompts=True)]
    assert "prompted" not in [event["event"] for event in (*operator.listen("hi"), *visitor.listen("hi"))]

    started, *_, failed = visitor.listen("fail")
    assert failed["message"] == visitors.UNAVAILABLE
    assert "model is down" not in visitor.get(f"/api/conversations/{started['conversation']}/export").text
    assert "model is down" in operator.get("/api/questions").text

    visitor = publish(methods={"echo": citing}).visitor()
    answer = visitor.ask("Fees?")
    assert answer["citations"][0]["source"] == "fees.md"
    assert "board" not in visitor.get(f"/api/conversations/{answer['conversation']}").text


def test_a_visitor_gets_nothing_from_memory_unless_it_is_allowed(publish):
    operator = publish("walk")
    assert operator.visitor().ask("Where is Mordor?", strict=False)["values"] == []
    assert operator.visitor().ask(SPOUSE)["values"] == ["Bruno Keller"]
    assert operator.ask("Where is Mordor?")["values"] == ["Atlantis"]
    assert publish("walk", Public(memory=True)).visitor().ask("Where is Mordor?")["values"] == ["Atlantis"]


def test_the_rate_is_limited_for_each_visitor_and_each_address(publish, monkeypatch):
    clock = SimpleNamespace(monotonic=lambda: 1000)
    monkeypatch.setattr(visitors, "time", clock)
    operator = publish(public=Public(rate=2))
    ann, ben = operator.visitor("192.0.2.1"), operator.visitor("192.0.2.1")
    assert [status_of(ann) for _ in range(3)] == [200, 200, 429]
    refused = ann.post("/api/ask", json={"question": "hi"})
    assert "limit of 2 questions a minute. Try again in 60 s" in refused.text
    assert (refused.headers["Retry-After"], len(ann.json("/api/conversations"))) == ("60", 2)
    assert [status_of(client) for client in (ben, operator, operator, operator)] == [200] * 4

    # Neither new cookies nor addresses of its own invention, left of the proxy's, get it any more.
    dodger, statuses = operator.visitor(), []
    for number in range(21):
        dodger.cookies.clear()
        dodger.headers["X-Forwarded-For"] = f"198.51.100.{number}, 2001:db8::{number}"
        statuses.append(status_of(dodger))
    assert statuses == [200] * 20 + [429]
    assert status_of(ben) == 200
    clock.monotonic = lambda: 1060
    assert (status_of(ann), status_of(dodger)) == (200, 200)


def test_one_visitor_or_address_cannot_fill_the_queue_or_keep_others_behind_it(publish, puppet):
    operator = publish(queue=6)
    greedy = operator.visitor("192.0.2.1")
    streams = []
    for asker in (greedy, greedy, operator.visitor("192.0.2.1"), operator.visitor("192.0.2.1")):
        next(stream := asker.listen("wait"))
        streams.append(stream)
        if len(streams) == 2:
            assert "still being answered" in greedy.post("/api/ask", json={"question": "hi"}).text
    assert status_of(operator.visitor("192.0.2.1")) == 429

    late = operator.visitor("192.0.2.2").listen("late")
    assert next(event for event in late if event["event"] == "queued")["position"] == 1
    puppet.release.set()
    assert [list(stream)[-1]["event"] for stream in (late, *streams)] == ["answer"] * 5


def test_conversations_expire_and_leave_the_disk(publish, start, factwalk_home, monkeypatch):
    operator = publish(public=Public(days=3))
    visitor = operator.visitor()
    old = visitor.ask("a private matter")["conversation"]
    operator.ask("the operator's own")

    def after(days):
        monkeypatch.setattr(conversations, "time", SimpleNamespace(time=lambda: time.time() + days * 86400))

    after(2)
    visitor.ask("later")
    after(4)
    assert [c["title"] for c in visitor.json("/api/conversations")] == ["later"]
    assert status_of(visitor, conversation=old) == 404
    # Any server of the home keeps the promise.
    assert [c["title"] for c in start().json("/api/conversations")] == ["the operator's own"]
    assert b"private matter" not in (factwalk_home / "conversations.sqlite").read_bytes()

    monkeypatch.setattr(conversations, "time", time)
    brief = publish(public=Public(days=1e-6))
    brief.visitor().ask("brief")
    brief.until("/api/questions", lambda found: found["counts"]["all"] == 1)
    with closing(sqlite3.connect(factwalk_home / "conversations.sqlite")) as db:
        assert db.execute("SELECT title FROM conversations").fetchall() == [("the operator's own",)]


def test_only_listed_sites_may_frame_the_window(publish, start):
    visitor = publish(public=Public(sites=["HTTPS://Example.org:443/", "http://localhost:81"])).visitor()

    def ancestors(path):
        return visitor.get(path).headers["Content-Security-Policy"].partition("frame-ancestors ")[2]

    assert (ancestors("/window"), ancestors("/")) == ("https://example.org http://localhost:81", "'none'")
    assert visitor.get("/api/config", headers={"Origin": "https://example.org"}).status_code == 403
    assert start().get("/embed.js").status_code == 404


@pytest.mark.parametrize(
    "terms",
    [
        {"sites": ["*"]},
        {"sites": ["https://a.example/chat"]},
        {"rate": 0},
        {"days": 0},
        {"proxies": ["nginx"]},
    ],
)
def test_unusable_terms_are_refused(terms):
    with pytest.raises(InputError):
        Public(**terms)


def test_the_assistants_settings_reach_the_method_and_the_page(publish, monkeypatch):
    def introduce(question, graph, model):
        yield Answer(question.text, f"{question.today} {question.assistant.name} {question.assistant.notes}")

    lines = ['assistant_name = "Pia"', 'assistant_notes = "Be brief."', 'assistant_language = "pt-BR"']
    Path("factwalk.toml").write_text("\n".join(lines), "utf-8")
    monkeypatch.setenv("FACTWALK_ASSISTANT_EXAMPLES", "Who, and when? | Where?")
    # These two never share a date.
    for zone in ("Pacific/Kiritimati", "Pacific/Pago_Pago"):
        monkeypatch.setenv("FACTWALK_TIME_ZONE", zone)
        visitor, before = publish(methods={"echo": introduce}).visitor(), datetime.now(ZoneInfo(zone))
        said = visitor.ask("Who are you?")["answer"]
        assert said in [f"{now.date()} Pia Be brief." for now in (before, datetime.now(ZoneInfo(zone)))]
    shown = {"name": "Pia", "greeting": "", "examples": ["Who, and when?", "Where?"], "language": "pt"}
    assert visitor.json("/api/config")["assistant"] == shown
    monkeypatch.setenv("FACTWALK_TIME_ZONE", "Mars/Base")
    with pytest.raises(InputError, match=r"Mars/Base.*FACTWALK_TIME_ZONE"):
        create_app()
