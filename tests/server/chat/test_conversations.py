import csv
import io
import sqlite3
from contextlib import closing

import pytest

from factwalk import Answer, FactwalkError
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.plans import Follow, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation
from factwalk.server import database, schemas
from factwalk.server.chat.conversations import Conversations
from factwalk.server.chat.memories import memory_of, recalled
from factwalk.settings import Settings


def questions(client, conversation):
    return [turn["question"] for turn in client.json(f"/api/conversations/{conversation}")["turns"]]


def test_a_conversation_replays_and_goes_on_after_a_restart(start):
    client = start()
    started, *steps, answer = client.listen("Who is Ada Lindqvist's spouse?", method="walk")
    client.stop_server()

    client, conversation = start(), started["conversation"]
    saved = client.json(f"/api/conversations/{conversation}")
    schemas.Conversation.model_validate(saved)
    [turn] = saved["turns"]
    assert (turn["status"], turn["events"]) == ("answered", steps)
    assert {"event": "answer", **turn["answer"]} == answer
    assert client.ask("What is his place of birth?", conversation=conversation)["values"] == ["Zürich"]
    assert not client.ask("What is his place of birth?")["grounded"]


def test_what_a_follow_up_needs_survives_saving():
    ada, born = Node("ada", "Ada", ("person",)), Relation("P569", "born")
    fact = Fact(ada, born, Literal("1815", Kind.NUMBER))
    answer = Answer("When?", "1815.", ["1815"], True, evidence=[fact], program=Follow(Start((ada,)), born))
    again = recalled(memory_of(answer))
    assert again == answer
    assert again.evidence[0].subject.types == ("person",)


def test_a_retry_replaces_the_last_turn_only_once_it_has_an_answer(client):
    conversation = client.echo("one")["conversation"]
    client.echo("two", conversation=conversation)
    list(client.listen("fail", conversation=conversation, retry=True))
    assert questions(client, conversation) == ["one", "two", "fail"]
    assert client.echo("again", conversation=conversation, retry=True)["notes"][0] == "history=['one']"
    assert questions(client, conversation) == ["one", "again"]


@pytest.mark.parametrize("named", [True, False])
def test_a_retry_from_a_tab_that_is_behind_loses_no_turn(client, named):
    first = client.echo("one")
    conversation = first["conversation"]
    client.echo("from the other tab", conversation=conversation)
    last = client.echo("one", conversation=conversation, retry=True, turn=first["turn"] if named else None)
    client.echo("reworded", conversation=conversation, retry=True, turn=last["turn"])
    assert questions(client, conversation) == ["one", "from the other tab", "reworded"]


def test_list_rename_and_delete(client, factwalk_home):
    first, second = (client.echo(text)["conversation"] for text in ("a private matter", "second"))
    client.echo("later", conversation=first)
    assert [c["title"] for c in client.json("/api/conversations")] == ["a private matter", "second"]
    assert [c["id"] for c in client.json("/api/conversations", limit=1, offset=1)] == [second]

    assert (
        client.patch(f"/api/conversations/{second}", json={"title": " 東京\n<b> "}).json()["title"]
        == "東京 <b>"
    )
    assert client.patch(f"/api/conversations/{second}", json={"title": " "}).status_code == 400

    assert client.delete(f"/api/conversations/{first}").status_code == 204
    assert client.get(f"/api/conversations/{first}").status_code == 404
    assert [c["id"] for c in client.json("/api/conversations")] == [second]
    assert b"private matter" not in (factwalk_home / "conversations.sqlite").read_bytes()


def test_deleting_stops_the_question_under_way(client, puppet):
    events = client.listen("wait")
    assert client.delete(f"/api/conversations/{next(events)['conversation']}").status_code == 204
    assert list(events)[-1]["type"] == "stopped"
    client.until_queue(0, 0)
    assert client.json("/api/conversations") == []


def test_only_the_users_own_stop_is_shown_as_one(start):
    client = start()
    streams = [client.listen("wait") for _ in range(3)]
    running, waiting, stopped = (f"/api/conversations/{next(stream)['conversation']}" for stream in streams)
    client.post(f"{stopped}/stop")

    def statuses(server):
        return [server.json(path)["turns"][0]["status"] for path in (running, waiting, stopped)]

    assert statuses(client) == ["running", "running", "stopped"]
    # Another server finds on the disk what a crash would have left.
    after_a_crash = start()
    after_a_crash.until(stopped, lambda saved: saved["turns"][0]["status"] == "stopped")
    assert statuses(after_a_crash) == ["failed", "failed", "stopped"]
    assert "server stopped" in after_a_crash.json(running)["turns"][0]["error"]["message"]


def test_a_server_shows_no_conversation_about_another_graph(start):
    conversation = start().echo("hi")["conversation"]
    other = start(graphs=[MemoryGraph([])])
    assert other.json("/api/conversations") == []
    for method in ("GET", "PATCH", "DELETE"):
        assert (
            other.request(method, f"/api/conversations/{conversation}", json={"title": "x"}).status_code
            == 404
        )
    assert start().json("/api/conversations")[0]["title"] == "hi"


def test_exports_keep_text_as_text(client):
    values = ['guess "東京"\r\nSet-Cookie: x', "=1+1", "-5", "<img src=x>", "![a](b)"]
    answer = client.echo("|".join(values))
    path = f"/api/conversations/{answer['conversation']}"

    sheet = client.get(f"{path}/turns/{answer['turn']}/values.csv")
    rows = list(csv.reader(io.StringIO(sheet.content.decode("utf-8-sig"), newline="")))
    assert rows == [["value"], [values[0].replace("\r", "")], ["'=1+1"], ["-5"], ["<img src=x>"], ["![a](b)"]]
    assert sheet.headers["Content-Disposition"].startswith('attachment; filename="guess-set-cookie')
    assert client.get(f"{path}/turns/999/values.csv").status_code == 404

    markdown = client.get(f"{path}/export").text
    assert r"\<img src=x\>\|!\[a\](b)" in markdown
    assert "NOT GROUNDED" in markdown
    assert client.json(f"{path}/export", format="json")["turns"][0]["answer"]["values"] == values


def test_an_answer_that_cannot_be_saved_is_still_given(client, factwalk_home):
    with closing(sqlite3.connect(factwalk_home / "conversations.sqlite")) as db:
        db.execute("CREATE TRIGGER full BEFORE UPDATE ON turns BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    answer = client.echo("hi")
    assert answer["values"] == ["hi"]
    assert "not saved" in answer["notes"][-1]


def test_a_home_that_cannot_be_written_still_holds_a_conversation(start, tmp_path):
    (tmp_path / "file").touch()
    notices = []
    client = start(settings=Settings(home=tmp_path / "file" / "home"), progress=notices.append)
    assert "only until the server stops. Cannot write" in notices[0].task
    first = client.echo("one")
    assert "not saved. Cannot write" in first["notes"][-1]
    second = client.echo("two", conversation=first["conversation"])
    assert second["notes"][0] == "history=['one']"
    assert "not saved" not in second["notes"][-1]


def test_a_full_disk_refuses_a_question_by_name_and_loses_nothing(tmp_path):
    with closing(database.Database(tmp_path / "c.sqlite")) as file:
        saved = Conversations(file, lambda: ["g"])
        id, _ = saved.begin(None, {"question": "kept", "graph": "g"}, retry=False)
        with file.transaction() as db:
            db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(FactwalkError, match=r"c\.sqlite: database or disk is full\. Check the disk"):
            saved.begin(id, {"question": "long" * 5000, "graph": "g"}, retry=True)
        assert [turn["question"] for turn in saved.read(id)["turns"]] == ["kept"]


def test_an_older_format_is_upgraded_and_a_newer_one_left_alone(tmp_path, monkeypatch):
    path = tmp_path / "c.sqlite"
    with closing(database.Database(path)) as old, old.transaction(writing=True) as db:
        db.execute("INSERT INTO conversations (id, title, updated) VALUES ('a', 'kept', '')")
    with monkeypatch.context() as patch:
        added = {**database.MIGRATIONS, 3: lambda db: db.execute("ALTER TABLE conversations ADD pinned")}
        patch.setattr(database, "MIGRATIONS", added)
        with closing(database.Database(path)) as new, new.transaction() as db:
            assert tuple(db.execute("SELECT title, pinned FROM conversations").fetchone()) == ("kept", None)
    with closing(database.Database(tmp_path / "c.sqlite.v2.bak")) as backup, backup.transaction() as db:
        assert tuple(db.execute("SELECT * FROM conversations").fetchone()) == ("a", "kept", "", None, None)
    with pytest.raises(FactwalkError, match="newer factwalk"):
        database.Database(path)


def test_a_damaged_database_is_named_and_kept(tmp_path):
    path = tmp_path / "c.sqlite"
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(FactwalkError, match=r"c\.sqlite.*Move it away"):
        database.Database(path)
    assert path.read_bytes() == b"not a database" * 100
