import json
import re
import subprocess
import sys

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.errors import InputError
from factwalk.graphs import plans
from factwalk.graphs.neo4j import Neo4jGraph, catalog
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.overlay import OverlaidGraph, Overlay
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, OfType, Start
from factwalk.graphs.terms import Kind, Literal, Node, Relation


@pytest.fixture
def traffic(monkeypatch):
    """Each query from here on, with its rows."""
    seen, rows = [], Connection.rows

    def recording(self, cypher, parameters=None):
        seen.append((cypher, rows(self, cypher, parameters)))
        return seen[-1][1]

    monkeypatch.setattr(Connection, "rows", recording)
    return seen


def names(graph, plan):
    return [str(term) for term in graph.evaluate(plan).terms]


def test_lists_and_temporal_values_are_typed_and_embeddings_left_out(graph_of):
    graph = graph_of(
        """CREATE (:Boat:Ferry {name: 'Tern', tags: ['red', 'fast'], built: date('1999-05-01'), draft: 2.0,
            seen: localdatetime('2004-02-29T12:00:30'), trip: duration('P1D'), afloat: true,
            vector: [x IN range(1, 64) | x / 7.0]}), (:Boat {name: 'Gull', built: date('2011-01-09')})"""
    )
    [tern] = graph.lookup("Tern")
    assert sorted(tern.types) == ["Boat", "Ferry"]
    offers = graph.offers(Start((tern,)))
    assert {offer.relation.id: {fact.object for fact in offer.samples} for offer in offers} == {
        "name": {Literal("Tern")},
        "tags": {Literal("red"), Literal("fast")},
        "built": {Literal("1999-05-01", Kind.DATE)},
        "draft": {Literal("2", Kind.NUMBER)},
        "seen": {Literal("2004-02-29T12:00:30", Kind.DATE)},
        "trip": {Literal("P1D")},
        "afloat": {Literal("true", Kind.BOOLEAN)},
    }
    since = Condition(Comparison.AT_LEAST, Literal("2000", Kind.NUMBER))
    assert names(graph, plans.Filter(OfType("Boat"), plans.Property(Relation("built")), (since,))) == ["Gull"]
    assert graph.lookup("1999-05-01") == graph.lookup("fast") == graph.lookup("2") == [tern]


def test_each_label_is_named_by_the_first_property_that_tells_its_nodes_apart(graph_of):
    statements = (
        "UNWIND range(1, 6) AS n CREATE (:Book {name: 'book', title: 'Volume ' + n, isbn: 'B' + n})",
        "CREATE (:Author {name: 'Ines'}), ({title: 'Loose note'})",
    )
    assert {node.name for node in graph_of(*statements).all_nodes()} >= {"Volume 1", "Ines", "Loose note"}
    assert {node.name for node in graph_of(*statements, name_property="ISBN").all_nodes()} >= {"B1", "Ines"}
    with pytest.raises(InputError, match=r"No node has the property 'nme'.*isbn"):
        graph_of(*statements, name_property="nme")


def test_ids_come_from_a_constraint_else_from_the_server(graph_of):
    graph = graph_of(
        "CREATE CONSTRAINT FOR (n:Part) REQUIRE n.number IS UNIQUE",
        "CREATE (:Part {number: 7, id: 1})-[:FITS]->(:Engine {id: 1})",
    )
    [part] = graph.nodes(["Part:7", "Part:8", "7"])
    assert (part.id, part.name) == ("Part:7", "7")
    [engine] = graph.evaluate(Follow(Start((Node("Part:7"),)), Relation("FITS"))).terms
    assert graph.nodes([engine.id]) == [engine]
    assert "--name" in graph.advice()[-1]


def test_odd_labels_types_and_keys_never_become_query_text(graph_of, traffic):
    odd = 'it\'s {x} "$y"'
    graph = graph_of(
        f"CREATE (:Dock {{name: 'North', `{odd}`: 'deep'}})-[:`{odd}`]->(:Dock {{name: 'South'}})"
    )
    assert sorted(names(graph, Follow(OfType("Dock"), Relation(odd)))) == ["South", "deep"]
    for text in (odd, "a` b", "a\\u0060b", "a\nb", "\ud800"):
        assert names(graph, OfType(text)) == names(graph, Start((Node(text), Literal(text)))) == []
        assert names(graph, plans.Qualifier(Follow(OfType("Dock"), Relation(text + "!")), text)) == []
    for cypher, _ in traffic:
        assert not re.search(r"it's|a` b|u0060|\b(CREATE|MERGE|SET|DELETE|REMOVE|apoc)\b", cypher)


def test_a_large_graph_steps_back_from_a_value_through_its_indexes(graph_of, monkeypatch, traffic):
    monkeypatch.setattr(catalog, "SCANNED_NODES", 1)
    graph = graph_of(
        "CREATE INDEX FOR (n:Shop) ON (n.town)",
        "CREATE (:Shop {name: 'Anvil', town: 'Oban', sells: 'rope'}), (:Shop {name: 'Bolt', town: 'Wick'})",
    )
    traffic.clear()
    assert graph.relations([Literal("Oban")]) == [(Relation("town"), Direction.IN)]
    assert names(graph, Follow(Start((Literal("Oban"),)), Relation("town"), Direction.IN)) == ["Anvil"]
    assert not any("MATCH (far) " in cypher for cypher, _ in traffic)
    assert names(graph, Follow(Start((Literal("rope"),)), Relation("sells"), Direction.IN)) == ["Anvil"]


def test_a_hub_is_counted_filtered_and_ranked_exactly_in_a_few_rows(graph_of, traffic):
    graph = graph_of(
        "CREATE (hub:Club {name: 'Hub'}) WITH hub UNWIND range(1, 50000) AS n "
        "CREATE (:Member {size: n})-[:JOINED]->(hub)"
    )
    members = Follow(OfType("Club"), Relation("JOINED"), Direction.IN)
    size = plans.Property(Relation("size"))
    large = Condition(Comparison.GREATER, Literal("49990", Kind.NUMBER))
    traffic.clear()
    assert names(graph, plans.Count(members)) == ["50000"]
    assert names(graph, plans.Count(plans.Filter(members, size, (large,)))) == ["10"]
    assert names(graph, Follow(plans.Top(members, size, n=2), size.relation)) == ["49999", "50000"]
    assert [len(rows) for _, rows in traffic] == [1, 1, 2]
    joined = graph.offers(OfType("Club"))[-1]
    assert (joined.relation, joined.count, len(joined.samples)) == (members.relation, 50000, 3)


def test_a_large_set_is_offered_its_rare_steps_too(graph_of):
    graph = graph_of(
        "UNWIND range(1, 40) AS n "
        "CREATE (:Tree {name: 'Tree ' + n, kind: CASE WHEN n < 40 THEN 'oak' ELSE 'elm' END})",
        "MATCH (tree:Tree {name: 'Tree 40'}) CREATE (:Owl {name: 'Hoot'})-[:NESTS_IN]->(tree)",
    )
    offers = {offer.relation.id: (offer.count, len(offer.samples)) for offer in graph.offers(OfType("Tree"))}
    assert offers == {"name": (40, 3), "kind": (40, 2), "NESTS_IN": (1, 1)}
    for step in (
        Follow(OfType("Tree"), Relation("kind")),
        Follow(OfType("Tree"), Relation("NESTS_IN"), Direction.IN),
    ):
        assert graph.facts(step, 3) == graph.facts(step)[:3] != []


def test_the_routing_scheme_and_the_database_variable_reach_the_command_line(server, monkeypatch):
    server.cypher(
        database := server.create(), "CREATE (:Town {name: 'Oban'})-[:NEAR]->(:Town {name: 'Mull'})"
    )
    monkeypatch.setenv("NEO4J_DATABASE", database)
    command = [
        sys.executable,
        "-m",
        "factwalk",
        "info",
        "--json",
        "--graph",
        f"neo4j://127.0.0.1:{server.port}",
    ]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert json.loads(done.stdout)["relations"] == {"name": 2, "NEAR": 1}
    assert done.stderr.count("FULLTEXT") == 1


def test_an_overlay_hides_a_property_that_is_the_id_and_names_a_label(graph_of):
    stored = graph_of(
        "CREATE CONSTRAINT FOR (n:Clerk) REQUIRE n.badge IS UNIQUE",
        "CREATE (:Clerk {badge: 'QX-71', nick: 'Ada'})-[:AT {bonus: 5551}]->(:Desk {name: 'Window'})",
    )
    with OverlaidGraph(stored, Overlay(("badge", "bonus"), names={"Clerk": ("nick",)})).snapshot() as graph:
        [match] = graph.search("ada")
        facts = graph.facts(Follow(Start((match.term,)), Relation("AT")))
        assert [(str(fact.subject), str(fact.object)) for fact in facts] == [("Ada", "Window")]
        seen = repr([facts, graph.search("QX"), graph.offers(OfType("Clerk")), graph.stats()])
    assert not re.search("QX|badge|bonus|5551", seen)


def test_a_later_question_sees_what_has_been_written_since(server):
    server.cypher(database := server.create(), "CREATE (:Town {name: 'Oban'})")
    with open_graph(server.address(database)) as graph:
        assert isinstance(graph, Neo4jGraph)
        assert graph.search("Mull") == []
        server.cypher(database, "MATCH (town:Town) CREATE (town)-[:NEAR]->(:Town {name: 'Mull'})")
        [match] = graph.search("Mull")
        assert names(graph, Follow(Start((match.term,)), Relation("NEAR"), Direction.IN)) == ["Oban"]
