"""Every later version must open these stores, which earlier versions wrote."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from factwalk.errors import InputError
from factwalk.graphs.plans import Follow, Start
from factwalk.graphs.records import FactRecord, Ref
from factwalk.graphs.store import Store, schema
from factwalk.graphs.store.inventory import list_sources
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.terms import Node, Relation

SOURCES = ["films.txt", "nodes.csv", "edges.csv", "friends.graphml", "rivers.ttl", "more.txt"]


@pytest.fixture(params=[3])
def version(request, path):
    packed = Path(__file__).with_name("fixtures") / f"format-{request.param}.db.gz"
    path.write_bytes(gzip.decompress(packed.read_bytes()))
    return request.param


def tables(path):
    with closing(sqlite3.connect(path)) as db:
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in names}


def check(path):
    with Store(path) as store:
        stats = store.stats()
        assert (stats.nodes, stats.edges, stats.properties, stats.types) == (
            12,
            9,
            14,
            {"city": 2, "River": 1},
        )
        routes = store.facts(Follow(Start((Node("1"),)), Relation("route")))
        assert [(f.object.name, f.qualifiers[0][1].text) for f in routes] == [
            ("Genève", "230"),
            ("Genève", "280"),
        ]
        assert [store.search(text)[0].term.name for text in ("zurich", "Rhein", "ada")] == [
            "Zürich",
            "Rhine",
            "Ada",
        ]
        [origins] = store.origins(store.facts(Follow(Start((Node("Casablanca"),)), Relation("year"))))
        assert [origin[:2] for origin in origins] == [("films.txt", 4), ("more.txt", 1)]
    assert [source.name for source in list_sources(path)] == SOURCES


def test_it_opens_whole_after_a_backup(path, version):
    before = tables(path)
    check(path)
    assert {name: rows for name, rows in tables(path).items() if name in before} == before
    backups = [tables(file) for file in path.parent.glob("*.bak")]
    assert backups == [before] * (version < max(schema.MIGRATIONS))


def test_it_opens_where_it_cannot_be_upgraded(path, version):
    path.chmod(0o444)
    check(path)
    with pytest.raises(InputError, match="is read-only"), importing(path, "s"):
        pass
    assert list(path.parent.iterdir()) == [path]


def test_its_sources_can_be_replaced(path, version):
    with importing(path, "s") as batch:
        batch.remove(1)
        batch.add("new", "1", [FactRecord(Ref("Casablanca"), "starring", Ref("Ingrid Bergman"))])
    removed = batch.added.removed
    assert (removed.nodes, removed.edges, removed.properties) == (2, 3, 1)
    with Store(path) as store:
        assert not store.search("Notorious")


def layout(path):
    with closing(sqlite3.connect(path)) as db:
        parts = db.execute("SELECT type, name FROM sqlite_master ORDER BY name").fetchall()
        return {name: db.execute(f"PRAGMA {type}_xinfo({name})").fetchall() for type, name in parts}


def test_once_upgraded_it_is_laid_out_as_a_new_one(path, version):
    Store(path).close()
    with importing(new := path.with_name("new.db"), "s") as batch:
        batch.add("new", "1", [FactRecord(Ref("a"), "knows", Ref("b"))])
    assert layout(path) == layout(new)
