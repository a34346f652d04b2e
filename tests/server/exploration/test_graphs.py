import json
from pathlib import Path

import pytest

from factwalk.cli import main
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.terms import Fact, Node, Relation
from factwalk.server import schemas

SPOUSE = "Who is Ada Lindqvist's spouse?"


def import_into(store, *files):
    with pytest.raises(SystemExit) as done:
        main(["import", *map(str, files), "--graph", str(store)])
    assert done.value.code == 0


def test_the_overview_counts_and_samples(client):
    overview = schemas.Overview.model_validate(client.graph())
    assert (overview.name, overview.nodes, overview.edges) == ("people", 8, 6)
    assert overview.types == {"city": 3, "country": 3, "person": 2}
    assert overview.sample
    assert all(fact.object_id for fact in overview.sample)


def test_every_suggestion_gets_a_grounded_answer(start):
    client = start(graphs=["demo"], methods={"walk": "walk"})
    suggestions = client.graph("/suggestions")["questions"]
    assert len(set(suggestions)) == 5
    assert all(client.ask(question)["grounded"] for question in suggestions)


def test_an_empty_graph_has_no_suggestions(start):
    client = start(graphs=[MemoryGraph([])])
    assert (client.graph()["sample"], client.graph("/suggestions")["questions"]) == ([], [])


def test_a_node_has_properties_edges_and_origins(client):
    node = schemas.NodeDetails.model_validate(client.graph("/node", id="bruno"))
    assert {p.relation: p.facts[0].object for p in node.properties}["born"] == "1901"
    assert {(r.relation, r.direction) for r in node.relations} == {
        ("spouse", "in"),
        ("place of birth", "out"),
    }
    assert {origin.source: origin.lines for origin in node.origins} == {"nodes.csv": [3], "edges.csv": [2, 4]}
    assert [found["id"] for found in client.graph("/search", q="zurich")] == ["zurich"]
    graph = client.graph()["id"]
    assert client.get(f"/api/graphs/{graph}/node", params={"id": "nobody"}).status_code == 404
    assert client.get("/api/graphs/demo").status_code == 404


def test_a_hub_is_paged(start):
    hub, part = Node("http://example.org/a?b=c#d", "Hub"), Relation("urn:part/of", "part of")
    client = start(graphs=[MemoryGraph([Fact(Node(f"n{i}"), part, hub) for i in range(120)])])
    [group] = client.graph("/node", id=hub.id)["relations"]
    assert group["count"] == 120 > len(group["facts"])
    facts, offset = [], 0
    while offset is not None:
        page = client.graph("/facts", id=hub.id, relation=group["relation_id"], direction="in", offset=offset)
        facts, offset = facts + page["facts"], page["next"]
    assert len({fact["subject_id"] for fact in facts}) == len(facts) == 120
    assert facts[: len(group["facts"])] == group["facts"]


def test_hidden_properties_never_leave_the_server(start, people_folder):
    before = start(graphs=[people_folder])
    assert before.ask("What is Ada Lindqvist's salary?")["values"] == ["73519"]
    before.stop_server()

    Path("factwalk.toml").write_text('[overlay]\nhidden = ["salary"]\n', encoding="utf-8")
    client = start(graphs=[people_folder])
    assert client.json("/api/conversations") == []
    seen = [
        client.graph(),
        client.graph("/suggestions"),
        client.graph("/node", id="ada"),
        client.graph("/search", q="Ada"),
        list(client.listen("When was Ada Lindqvist born?", method="walk")),
    ]
    assert "1815" in json.dumps(seen)
    assert "73519" not in json.dumps(seen)
    assert "salary" not in json.dumps(seen)
    assert client.graph("/search", q="73519") == []
    hidden = client.get(
        f"/api/graphs/{client.graph()['id']}/facts", params={"id": "ada", "relation": "salary"}
    )
    assert hidden.status_code == 404


def test_a_changed_file_shows_in_the_next_answer(start, people_folder):
    client, edges = start(graphs=[people_folder]), people_folder / "edges.csv"
    original = edges.read_text("utf-8")
    assert (client.ask(SPOUSE)["values"], client.graph()["edges"]) == (["Bruno Keller"], 6)

    edges.write_text(original.replace("ada,bruno", "ada,swiss") + "bruno,usa,visited\n", "utf-8")
    assert (client.ask(SPOUSE)["values"], client.graph()["edges"]) == (["Switzerland"], 7)

    edges.write_bytes(b"\0\1\2")
    broken = client.post("/api/ask", json={"question": SPOUSE})
    assert (broken.status_code, "edges.csv" in broken.text) == (503, True)
    edges.write_text(original, "utf-8")
    assert client.ask(SPOUSE)["values"] == ["Bruno Keller"]


def test_an_import_or_a_new_store_shows_in_the_next_answer(start, tmp_path):
    store = tmp_path / "live.db"

    def add(spouse, into):
        facts = tmp_path / f"{spouse}.tsv"
        facts.write_text(f"Ada Lindqvist\tspouse\t{spouse}\n{spouse}\tknows\tEve\n")
        import_into(into, facts)

    add("Bruno", store)
    client = start(graphs=[str(store)])
    assert (client.ask(SPOUSE)["values"], client.graph()["edges"]) == (["Bruno"], 2)
    add("Carl", store)
    assert (set(client.ask(SPOUSE)["values"]), client.graph()["edges"]) == ({"Bruno", "Carl"}, 4)

    for file in tmp_path.glob("live.db*"):
        file.unlink()
    add("Dora", store)
    assert client.ask(SPOUSE)["values"] == ["Dora"]
