"""What is sent passes Neo4j's own analyser, uses the indexes that there are, and keeps to Lucene's limits."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest

from factwalk.graphs import plans
from factwalk.graphs.neo4j import Neo4jGraph, catalog, connection, lucene, search
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.plans import Direction, Follow, OfType, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Relation
from factwalk.testing.naive import Naive
from factwalk.testing.random_plans import EDGES, RandomPlans, random_graph

PACKAGES = Path(os.environ.get("NODE_PATH") or Path(sys.prefix, "cypher", "node_modules"))
SHOPS = """CREATE (:Shop {id: 's1', name: 'Harbour Books', town: 'Oban "North"', staff: 4})
    -[:supplies]->(:Shop {id: 's2', name: 'Kiln Bakery', town: 'Crieff', staff: 9})"""


@pytest.fixture
def sent(monkeypatch):
    statements, rows = [], Connection.rows
    monkeypatch.setattr(
        Connection, "rows", lambda self, *query: statements.append(query[0]) or rows(self, *query)
    )
    return statements


@pytest.fixture
def indexed(server):
    """The address of shops with an index on each property."""
    database = server.create()
    server.cypher(database, SHOPS)
    for key in ("id", "name", "town"):
        server.index_text(database, "Shop", key)
    server.cypher(database, "CREATE INDEX FOR (n:Shop) ON (n.staff)")
    return server.address(database)


def look_up_shops(graph):
    [shop] = graph.lookup('Oban "North"')
    assert graph.nodes(["s1"]) == [graph.search("harbor books")[0].term] == [shop]
    for value, key in ((Literal("Crieff"), "town"), (Literal("9", Kind.NUMBER), "staff")):
        assert [offer.relation.id for offer in graph.offers(Start((value,)))] == [key]
        [owner] = graph.evaluate(Follow(Start((value,)), Relation(key), Direction.IN)).terms
        assert owner.name == "Kiln Bakery"
    assert graph.untyped_nodes() == []
    assert graph.evaluate(plans.Count(OfType("Shop"))).terms == (Literal.of_number(2),)


def test_where_there_are_indexes_no_nodes_are_scanned(indexed, sent):
    with Neo4jGraph(indexed) as graph:
        sent.clear()
        look_up_shops(graph)
    scans = [s for s in sent if re.search(r"MATCH \(\w+(:`Shop`)?\) (?!WHERE (elementId|far\.))", s)]
    assert scans == ["MATCH (n:`Shop`) RETURN count(n)"]


def test_a_missing_index_on_ids_is_named(graph_of, monkeypatch):
    monkeypatch.setattr(catalog, "WORTH_AN_INDEX", 2)
    assert graph_of(SHOPS).advice()[-1].endswith("CREATE INDEX FOR (n:Shop) ON (n.id)")


def test_a_constraint_on_labels_is_passed_over(graph_of, monkeypatch):
    listed = [["NODE_LABEL_EXISTENCE", "NODE", ["Shop"], None], ["UNIQUENESS", "NODE", ["Shop"], ["code"]]]
    monkeypatch.setattr(Connection, "optional_rows", lambda self, query: listed * ("CONSTRAINTS" in query))
    assert graph_of("CREATE (:Shop {code: 'k'})").lookup("k")[0].id == "Shop:k"


def test_a_server_from_before_scopes_gets_subqueries_without(indexed, monkeypatch):
    texts, query = [], connection.neo4j.Query
    monkeypatch.setattr(
        connection.neo4j, "Query", lambda text, **how: texts.append(text) or query(text, **how)
    )
    for since, form in (((5, 0), "CALL (*) {"), ((9999, 0), "CALL {")):
        texts.clear()
        monkeypatch.setattr(connection, "_SCOPES_SINCE", since)
        with Neo4jGraph(indexed) as graph:
            look_up_shops(graph)
        assert set(re.findall(r"CALL (?:\(\*\) )?\{", "".join(texts))) == {form}


def test_full_text_queries_are_split_at_lucenes_limit():
    words = [(f"w{n}", 2) for n in range(64)]
    assert [len(query.split()) for query in lucene.queries(words, ["key"] * 10)] == [50, 14]
    split = list(lucene.queries([("word~2", 50)], [f"key {n}" for n in range(30)]))
    assert [query.count("~") for query in split] == [20, 10]
    assert split[1].startswith(r"key\ 20:(word~2) ")


@pytest.mark.analyser
def test_neo4js_analyser_finds_no_error_or_deprecation(needs_server, server, indexed, sent, monkeypatch):
    needs_server("Neo4j's analyser", PACKAGES.is_dir(), "run `make cypher`")
    with Neo4jGraph(indexed) as graph:
        look_up_shops(graph)
    random = Random(1)
    sample = random_graph(random, years=False)
    generator = RandomPlans(random, sample, Naive(sample).evaluate)
    own = [Fact(node, Relation("id"), Literal(node.id)) for node in sample.nodes]
    with Neo4jGraph(server.address(server.load([*own, *sample.facts], sample.nodes))) as graph:
        for _ in range(30):
            graph.evaluate(generator.plan(random.randint(0, 2)))
        for step in (generator.follow(1), Follow(OfType("Red"), EDGES[0])):
            graph.facts(step), graph.offers(step), graph.offers(step, 0)
        graph.stats(), graph.all_nodes(), graph.untyped_nodes(), graph.subjects(EDGES[0], 5)
        for few in (100_000, 0):
            monkeypatch.setattr(search, "FEW_TEXTS", few)
            graph.search("calm wether")
    shapes = {re.sub(r"\d+|`.*?`", "", statement): statement for statement in sent}.values()
    checked = [(version, statement) for statement in shapes for version in (5, 25)]
    faulty = [(5, "CALL { RETURN 1 AS x } RETURN x"), (25, "RETURN nothing")]
    done = subprocess.run(
        ["node", Path(__file__).with_name("analyser.cjs")],
        input=json.dumps(faulty + checked),
        env=os.environ | {"NODE_PATH": str(PACKAGES)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    found = {
        case: findings
        for case, findings in zip(faulty + checked, json.loads(done.stdout), strict=True)
        if findings
    }
    assert list(found) == faulty, found
