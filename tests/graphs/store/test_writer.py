import sqlite3
from contextlib import closing

import pytest

from factwalk.errors import InputError
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import row_ids
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.store.writer import Added, Undeclared
from factwalk.graphs.terms import Kind, Literal, Node, Relation

ONE, TWO = Ref("1", local=True), Ref("2", local=True)
FAR, NEAR = ("km", Literal("90", Kind.NUMBER)), ("km", Literal("4", Kind.NUMBER))
RECORDS = [
    FactRecord(ONE, "road", TWO, (FAR, ("toll", Literal("yes"))), line=1),
    FactRecord(ONE, "road", TWO, (("toll", Literal("yes")), FAR), line=2),
    FactRecord(ONE, "road", TWO, (NEAR,), line=3),
    FactRecord(ONE, "motto", Literal("Pax"), line=4, tag="@la"),
    FactRecord(ONE, "motto", Literal("Pax"), line=5, tag="@sv"),
    NodeRecord(ONE, ("Town",), line=6),
    NodeRecord(TWO, line=7),
]


def rows(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


def dump(path):
    tables = ("sources", "terms", "facts", "origins", "declarations", "nodes", "texts", "words", "relations")
    return [rows(path, f"SELECT * FROM {table}") for table in tables]


def named(ref, name):
    return FactRecord(ref, "name", Literal(name))


def test_a_repeated_fact_is_one_fact_with_every_origin(add, path):
    assert add(RECORDS) == Added(nodes=2, edges=2, properties=1, undeclared=Undeclared())
    origins = rows(
        path,
        "SELECT dense_rank() OVER (ORDER BY fact), line, key FROM origins LEFT JOIN tags ON tags.id = tag",
    )
    assert origins == [(1, 1, None), (1, 2, None), (2, 3, None), (3, 4, "@la"), (3, 5, "@sv")]


def test_the_same_import_again_changes_nothing(add, path):
    add(RECORDS)
    before = dump(path)
    assert add(RECORDS) == Added(0, 0, 0, Undeclared())
    assert dump(path) == before


def test_the_result_does_not_depend_on_what_is_cached(add, path, monkeypatch):
    add(RECORDS)
    expected = dump(path)
    path.unlink()
    monkeypatch.setattr(row_ids, "_CACHE_BYTES", 0)
    add(RECORDS)
    assert dump(path) == expected


def test_an_undirected_edge_is_not_added_again_in_reverse(add):
    add([FactRecord(Ref("a"), "twin", Ref("b"), undirected=True)])
    assert add([FactRecord(Ref("b"), "twin", Ref("a"), undirected=True)]).edges == 0
    assert add([FactRecord(Ref("b"), "twin", Ref("a"))]).edges == 1


def test_local_ids_are_scoped_only_when_contested(add, store_of):
    add([named(ONE, "First")], scope="a")
    store = store_of([named(ONE, "Second"), named(TWO, "Free"), named(Ref("1", True, "c"), "Own")], scope="b")
    assert [node.name for node in store.nodes(["1", "b:1", "2", "c:1"])] == ["First", "Second", "Free", "Own"]

    add([named(Ref("1"), "Global"), named(Ref("b:1"), "Lookalike")])
    ids = {node.name: node.id for node in store.all_nodes()}
    assert (ids["Global"], ids["First"], ids["Lookalike"], ids["Second"]) == ("1", "a:1", "b:1", "b:1~")
    assert [node.name for node in store.nodes(list(ids.values()))] == list(ids)


def test_a_local_id_gives_way_to_an_earlier_global_one(add, store_of):
    add([named(Ref("1"), "Global")])
    store = store_of([named(ONE, "Local"), FactRecord(ONE, "link", Ref("1"))], scope="a")
    [node] = store.evaluate(Follow(Start((Node("1"),)), Relation("link"), Direction.IN)).terms
    assert (node.id, node.name) == ("a:1", "Local")


def test_undeclared_local_ids_are_reported_once_all_files_are_in(path):
    edges = [FactRecord(ONE, "road", Ref(f"x{n}", True), line=n + 2) for n in range(8)]
    with importing(path, "s") as batch:
        batch.add("edges.csv", "e", [*edges, FactRecord(ONE, "road", Ref("global"))])
        batch.add("nodes.csv", "n", [NodeRecord(ONE), NodeRecord(Ref("x0", True))])
    assert batch.added.undeclared.count == 7
    assert batch.added.undeclared.examples[:2] == (("x1", "edges.csv", 3), ("x2", "edges.csv", 4))


def test_invalid_unicode_is_refused_with_its_line(add):
    with pytest.raises(InputError, match=r"things\.csv, line 9"):
        add([FactRecord(ONE, "name", Literal("\ud800"), line=9)])
