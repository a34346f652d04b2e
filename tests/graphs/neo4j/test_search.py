"""With an index or without, a search finds what the store finds in the same data."""

import pytest

from factwalk.graphs.neo4j import Neo4jGraph, search
from factwalk.graphs.neo4j.connection import Connection
from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import Store
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.terms import Literal

PLACES = [
    {"name": "Zürich Hauptbahnhof", "code": "INV-1043"},
    {"name": "São Paulo", "code": "INV-1048", "alias": "Sampa"},
    {"name": "Große Straße", "code": "www.example.org/o'neil"},
    {"name": "Łódź Fabryczna", "code": "Zurich"},
    {"name": "Tromsø"},
    {"name": "Cafe\u0301 Central"},
    {"name": "東京タワー"},
    {"name": "Αθήνας"},
    {"name": 'Rock AND Roll (live) +1 "b" \\ ~*'},
    {"name": "!!!"},
]
# What is typed → the text that is found first.
SEARCHES = {
    "zurich hauptbahnhof": "Zürich Hauptbahnhof",
    "Hauptbahnhof": "Zürich Hauptbahnhof",
    "Haubtbanhof": "Zürich Hauptbahnhof",
    "Zurich": "Zurich",
    "SAO PAULO": "São Paulo",
    "Sao Pualo": "São Paulo",
    "sampa": "Sampa",
    "grosse strasse": "Große Straße",
    "lodz": "Łódź Fabryczna",
    "Tromso": "Tromsø",
    "café": "Cafe\u0301 Central",
    "東京": "東京タワー",
    "タワー": "東京タワー",
    "ΑΘΗΝΑΣ": "Αθήνας",
    "inv-1048": "INV-1048",
    "example": "www.example.org/o'neil",
    'AND (live) +1 "b" \\ ~*': PLACES[-2]["name"],
    "!!!": "!!!",
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    path = tmp_path_factory.mktemp("places") / "places.db"
    records = [NodeRecord(Ref(f"p{n}"), ("Place",)) for n in range(len(PLACES))]
    records += [
        FactRecord(Ref(f"p{n}"), k, Literal(v)) for n, place in enumerate(PLACES) for k, v in place.items()
    ]
    with importing(path, "places", None) as batch:
        batch.add("places.csv", "0" * 64, records)
    with Store(path) as store:
        yield store


@pytest.fixture
def opened(server, tools, store):
    """Loads the store with full-text indexes on these properties. Gives the graph and its notices."""

    def open_with(indexed):
        database, notices = server.load(*tools.contents(store.path)), []
        for key in indexed:
            server.index_text(database, "Place", key)
        return Neo4jGraph(
            server.address(database), progress=lambda notice: notices.append(notice.task)
        ), notices

    return open_with


def texts(matches):
    return [(type(match.term), str(match.term), match.text) for match in matches]


@pytest.mark.parametrize(
    ("indexed", "few_texts"),
    [((), 100), ((), 0), (("name", "alias"), 100)],
    ids=["sent whole", "scanned", "partly indexed"],
)
def test_matches_are_those_of_the_store(opened, store, monkeypatch, indexed, few_texts):
    monkeypatch.setattr(search, "FEW_TEXTS", few_texts)
    with opened(indexed)[0] as graph:
        for typed, stored in SEARCHES.items():
            assert texts(graph.search(typed)) == texts(store.search(typed)), typed
            assert graph.search(typed)[0].text == stored
        asked = "Is Zurich Haubtbahnhof near INV-1043?", ["Zurich Haubtbahnhof", "INV-1043", "near"]
        assert texts(graph.find(*asked)) == texts(store.find(*asked))
        assert graph.word_counts(["zurich", "inv", "near"]) == {"zurich": 2, "inv": 2, "near": 0}


def test_the_missing_index_is_named_once(opened):
    graph, notices = opened(["name", "alias"])
    with graph:
        graph.search("Tromso")
        assert notices == graph.advice()
    [notice] = notices
    assert notice.endswith("CREATE FULLTEXT INDEX factwalk_text_3 FOR (n:Place) ON EACH [n.code]")


def test_a_complete_index_is_used_and_each_word_is_asked_for_once(opened, monkeypatch):
    graph, notices = opened(["name", "code", "alias"])
    sent, rows = [], Connection.rows
    monkeypatch.setattr(Connection, "rows", lambda self, *query: sent.append(query[0]) or rows(self, *query))
    with graph, graph.snapshot() as view:
        assert view.search("Sao Paulo")[0].text == view.search("Paulo")[0].text == "São Paulo"
        assert view.search("example")[0].text == SEARCHES["example"]
    assert len(sent) == 2
    assert all("db.index.fulltext.queryNodes" in query and "MATCH" not in query for query in sent)
    assert notices == []
