import csv
import json

import pytest

from factwalk import Answer
from factwalk.answering.tables import alternative
from factwalk.graphs.view import TableView
from factwalk.server import schemas

SPOUSE = "Who is Ada Lindqvist's spouse?"
EARLIEST = "Who came first?"
READINGS = [
    "SELECT name FROM person ORDER BY born LIMIT 1",
    "SELECT name FROM person ORDER BY born DESC LIMIT 1",
]


def moody(question, graph, model):
    if question.text == EARLIEST:
        readings = [alternative(TableView(graph).run(sql)) for sql in READINGS]
        yield Answer(question.text, "Unsure.", alternatives=readings)
    elif question.text == "2":
        yield Answer(question.text, "Bruno.", ["Bruno Keller"], True)
    elif question.text == "Hello":
        yield Answer(question.text, "Hello!")
    else:
        whole = "Is there a ferry?" if question.history else ""
        yield Answer(question.text, "No idea.", notes=["The graph lacks it."], restated=whole)


@pytest.fixture
def open_desk(start, people_folder):
    def open_one():
        client = start(graphs=[people_folder], methods={"moody": moody})
        client.routes = f"/api/graphs/{client.json('/api/config')['defaults']['graph']}"
        return client

    return open_one


def listed(client, **params):
    found = schemas.Questions.model_validate(client.json("/api/questions", **params))
    return [(asked.wording, asked.kind, asked.times) for asked in found.questions]


def test_what_went_badly_comes_first_and_is_exported(open_desk):
    client = open_desk()
    unsure = client.ask(EARLIEST, method="moody")
    client.ask("2", method="moody", conversation=unsure["conversation"])
    client.ask("is there a ferry?", method="moody")
    ferry = client.ask("And a ferry?", method="moody", conversation=unsure["conversation"])
    client.ask("=1+1", method="moody")
    bad = client.ask(SPOUSE)
    client.ask("Hello", method="moody")
    turns = f"/api/conversations/{bad['conversation']}/turns"
    assert client.put(f"{turns}/{bad['turn']}/rating", json={"rating": "down"}).status_code == 204
    rating = f"{turns}/{client.ask(SPOUSE, conversation=bad['conversation'], retry=True)['turn']}/rating"

    badly = [
        ("Is there a ferry?", "unanswered", 2),
        (SPOUSE, "thumbed down", 1),
        ("=1+1", "unanswered", 1),
        (EARLIEST, "unsure", 1),
    ]
    assert listed(client) == [*badly, ("Hello", "small talk", 1), (EARLIEST, "answered", 1)]
    assert listed(client, kind="open") == badly
    assert listed(client, q="FERRY") == listed(client, limit=1) == badly[:1]
    assert client.json("/api/questions", kind="unsure")["questions"][0]["picks"] == [2]
    assert client.json(f"{client.routes}/lessons") == []

    sheet = client.get("/api/questions/export", params={"kind": "unanswered"}).content.decode("utf-8-sig")
    assert [(row["question"], row["times"]) for row in csv.DictReader(sheet.splitlines())] == [
        ("Is there a ferry?", "2"),
        ("'=1+1", "1"),
    ]
    lines = client.get("/api/questions/export", params={"format": "jsonl"}).text.splitlines()
    assert json.loads(lines[1])["answer"] == "Bruno Keller."

    client.put(f"/api/questions/{ferry['turn']}/handled", json={"handled": True})
    client.put(rating, json={"rating": None})
    assert listed(client, kind="open") == badly[2:]
    client.ask("Is there a ferry?", method="moody")
    assert listed(client, kind="open")[0] == ("Is there a ferry?", "unanswered", 3)


def test_case_does_not_matter_in_any_script(open_desk):
    client = open_desk()
    client.ask("Где паром?", method="moody")
    last = client.ask("где паром?", method="moody")
    assert listed(client, q="ПАРОМ") == [("где паром?", "unanswered", 2)]
    client.put(f"/api/questions/{last['turn']}/handled", json={"handled": True})
    assert listed(client, kind="open") == []


def test_a_fact_is_corrected_and_restored_and_an_ambiguous_name_has_choices(open_desk):
    client = open_desk()

    def correct(subject, relation, *values, **options):
        body = {"subject": subject, "relation": relation, "values": values, **options}
        return client.post(f"{client.routes}/corrections", json=body)

    made = correct("Ada Lindqvist", "born", "1816").json()
    assert client.ask("When was Ada Lindqvist born?")["values"] == ["1816"]
    assert client.json(f"{client.routes}/corrections") == [made]
    assert client.delete(f"{client.routes}/corrections/{made['number']}").status_code == 204
    assert client.ask("When was Ada Lindqvist born?")["values"] == ["1815"]

    refusal = schemas.Failure.model_validate(correct("Paris", "country", "Switzerland").json()).error
    assert (refusal.ambiguous, {one.name for one in refusal.choices}) == (
        "Paris",
        {"id:paris-fr", "id:paris-tx"},
    )
    assert client.graph()["edges"] == 6
    assert correct("id:paris-tx", "country", action="remove").status_code == 200
    assert client.graph()["edges"] == 5

    synonym = client.post(
        f"{client.routes}/synonyms", json={"name": "Zürich", "synonym": "Limmat city"}
    ).json()
    assert client.graph("/search", q="Limmat city")[0]["id"] == "zurich"
    client.delete(f"{client.routes}/synonyms/{synonym['number']}")
    assert client.json(f"{client.routes}/synonyms") == []


def test_a_confirmed_reading_is_learnt_listed_exported_and_removed(open_desk):
    client = open_desk()
    confirm = f"/api/questions/{client.ask(EARLIEST, method='moody')['turn']}/confirm"
    for body in ({"alternative": 3}, {}):
        assert client.post(confirm, json=body).status_code == 400
    assert client.post(confirm, json={"alternative": 1}).status_code == 200
    assert listed(client, kind="open") == []
    client.stop_server()

    client = open_desk()
    assert client.ask(EARLIEST, method="moody")["values"] == ["Ada Lindqvist"]
    [lesson] = client.json(f"{client.routes}/lessons")
    assert json.loads(client.get(f"{client.routes}/lessons/export").text)["answers"] == ["Ada Lindqvist"]
    client.delete(f"{client.routes}/lessons/{lesson['number']}")
    assert client.ask(EARLIEST, method="moody")["values"] == []
