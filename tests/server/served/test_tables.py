from pathlib import Path

import httpx2
import pytest

from factwalk import Answer
from factwalk.answering.tables import alternative, table_answer
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import OfType, Property, Top
from factwalk.graphs.terms import Relation
from factwalk.graphs.view import TableView

BIRTHS = "SELECT name, born FROM person ORDER BY born"
ROWS = [["Ada Lindqvist", "1815"], ["Bruno Keller", "1901"]]


def as_sql(question, graph, model):
    """Takes the question for SQL. After a question mark, it is only a reading to choose."""
    view = TableView(graph)
    result = view.run(question.text.lstrip("?"))
    if question.text.startswith("?"):
        yield Answer(question.text, "Unsure.", alternatives=[alternative(result)])
    else:
        answer = table_answer(view, result, question.text)
        answer.notes.extend(f"after {earlier.query} {earlier.rows}" for earlier in question.history)
        yield answer


@pytest.fixture
def client(start, monkeypatch):
    monkeypatch.setenv("FACTWALK_METHOD", "tables")
    return start(methods={"tables": as_sql})


def query(client, sql, **options):
    graph = client.json("/api/config")["defaults"]["graph"]
    return client.post(f"/api/graphs/{graph}/query", json={"sql": sql}, **options)


def test_the_schema_and_a_query_need_no_model(client):
    person = next(table for table in client.graph("/schema")["tables"] if table["name"] == "person")
    assert {c["name"]: c["link"] for c in person["columns"]}["place_of_birth_id"] == "city.id"
    answer = query(client, BIRTHS).json()
    assert (answer["rows"], answer["grounded"], answer["usage"]["model_calls"]) == (ROWS, True, 0)
    refused = query(client, "DELETE FROM person")
    assert (refused.status_code, refused.json()["error"]["type"]) == (400, "input")


def test_hanging_up_stops_a_query(client):
    with pytest.raises(httpx2.TimeoutException):
        query(client, "WITH n AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT count(*) FROM n", timeout=0.3)
    assert query(client, BIRTHS, timeout=15).json()["rows"] == ROWS


def test_a_table_is_saved_exported_and_remembered(client):
    first = client.ask("SELECT name, '=1+1|x' AS sum FROM person ORDER BY born")
    path = f"/api/conversations/{first['conversation']}"
    assert client.json(path)["turns"][0]["answer"] == first
    assert (
        client.get(f"{path}/turns/{first['turn']}/rows.csv").text.splitlines()[1]
        == '"Ada Lindqvist","\'=1+1|x"'
    )
    by_name = client.get(f"{path}/turns/{first['turn']}/rows.csv", params={"sort": 0, "descending": True})
    assert "Bruno" in by_name.text.splitlines()[1]
    assert "| Ada Lindqvist | \\=1+1\\|x |" in client.get(f"{path}/export").text
    second = client.ask(BIRTHS, conversation=first["conversation"])
    assert second["notes"] == [f"after {first['query']} {first['rows']}"]


def test_the_openai_route_gives_a_table_in_markdown(client):
    def reply(text):
        return client.post(
            "/v1/chat/completions", json={"messages": [{"role": "user", "content": text}]}
        ).json()

    answered = reply(BIRTHS)
    text = answered["choices"][0]["message"]["content"]
    assert "| name | born |\n| --- | --- |\n| Ada Lindqvist | 1815 |" in text
    assert f"```sql\n{BIRTHS}\n```" in text and "Reading: The name and born in person" in text
    assert answered["factwalk"]["rows"] == ROWS
    unsure = reply(f"?{BIRTHS}")["choices"][0]["message"]["content"]
    assert "NOT GROUNDED" in unsure and "→ Ada Lindqvist; Bruno Keller" in unsure


def test_a_path_has_a_table_and_a_ranking_its_figure(start):
    def ranking(question, graph, model):
        plan = Top(OfType("person"), Property(Relation("salary")))
        yield Answer(question.text, "Bruno.", ["Bruno Keller"], True, plan=describe(plan), program=plan)

    answer = start(methods={"walk": ranking}).ask("Which person has the highest salary?")
    assert (answer["columns"], answer["rows"]) == (["person", "salary"], [["Bruno Keller", "88421"]])
    assert answer["reading"] == "Starting from every person, keeping the one with the highest salary."


def test_no_route_shows_what_derives_from_a_hidden_column(start, tmp_path):
    staff = "id,First name,Last name,E-mail\ns1,Ada,Quill,aq@example.org\ns2,Bo,Marsh,bm@example.org\n"
    (tmp_path / "staff.csv").write_text(staff, "utf-8")
    shifts = "id,Worker,Hours\nx1,aq@example.org,4\nx2,bm@example.org,5\nx3,aq@example.org,6\n"
    (tmp_path / "shifts.csv").write_text(shifts, "utf-8")

    def shown():
        client = start(graphs=[tmp_path])
        graph = f"/api/graphs/{client.json('/api/config')['graphs'][0]['id']}"
        replies = [client.get(f"{graph}{route}") for route in ("", "/schema", "/search?q=Ada", "/node?id=s1")]
        replies += [
            client.post(f"{graph}/query", json={"sql": f"SELECT * FROM {t}"}) for t in ("staff", "shifts")
        ]
        assert [reply.text for reply in replies if reply.status_code != 200] == []
        return [[secret in reply.text for secret in ("Quill", "aq@", "Ada")] for reply in replies]

    assert all(map(any, zip(*shown(), strict=True)))
    Path("factwalk.toml").write_text('[overlay]\nhidden = ["last_name", "email"]', "utf-8")
    assert [any(found) for found in zip(*shown(), strict=True)] == [False, False, True]
