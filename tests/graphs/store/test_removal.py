import hashlib
import shutil
import sqlite3
from contextlib import closing
from random import Random

import pytest

from factwalk.graphs import vocabulary
from factwalk.graphs.plans import Start
from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import Store, fingerprints, intake, staged_rows
from factwalk.graphs.store.inventory import list_locations, list_sources
from factwalk.graphs.store.removal import Removed
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.terms import Kind, Literal, Node

# Every table by what its rows mean, since row ids depend on a store's history.
MEANINGS = (
    """SELECT min(s.text, o.text), max(s.text, o.text), CASE WHEN f.undirected THEN '' ELSE s.text END, r.key,
        o.kind, c.name, g.line, (SELECT group_concat(key || text) FROM qualifiers JOIN terms ON id = value
            WHERE qualifier_set = f.qualifier_set)
    FROM facts f JOIN terms s ON s.id = subject JOIN terms o ON o.id = object
    JOIN relations r ON r.id = relation LEFT JOIN origins g ON g.fact = f.id
    LEFT JOIN sources c ON c.id = g.source""",
    "SELECT text, kind FROM terms",
    "SELECT text, name FROM nodes LEFT JOIN terms USING (id)",
    "SELECT text, type FROM node_types LEFT JOIN terms ON id = node",
    "SELECT * FROM types",
    "SELECT key, name, edges, properties, undirected FROM relations",
    "SELECT t.text, x.role, x.text FROM texts x LEFT JOIN terms t ON t.id = x.term",
    "SELECT * FROM words",
    "SELECT text FROM name_index('word') n LEFT JOIN texts x ON x.id = n.rowid",
    "SELECT text FROM literal_index('word') n LEFT JOIN texts x ON x.id = n.rowid",
    *(f"SELECT count(*) FROM {table}" for table in ("facts", "origins", "qualifiers", "qualifier_sets")),
    "SELECT name FROM sqlite_master",
)


def meaning(path):
    with closing(sqlite3.connect(path)) as db:
        return [sorted(db.execute(sql), key=repr) for sql in MEANINGS]


def put(store, files, remove=()):
    """Imports records as if they were in files of these names beside the store."""
    with importing(store, "s") as batch:
        for name, records in files.items():
            file = store.parent / name
            file.parent.mkdir(exist_ok=True)
            file.touch()
            batch.add(file.name, hashlib.sha256(ascii(records).encode()).hexdigest(), records, file)
        for source in remove:
            batch.remove(source)
    return batch.added


def random_file(random, name):
    def record(line):
        n, other = random.randrange(14), Ref(f"n{random.randrange(14)}")
        node = Ref(f"n{n}")
        weight = (("weight", Literal(str(random.randrange(3)), Kind.NUMBER)),) * random.randrange(2)
        return random.choice(
            [
                NodeRecord(node, (random.choice("ABC"),), line),
                FactRecord(node, "name", Literal(f"word {n}"), line=line),
                FactRecord(node, "alias", Literal(f"word also {random.randrange(4)}"), line=line),
                FactRecord(node, "motto", Literal(f"word {random.randrange(14)}"), weight, line),
                FactRecord(node, random.choice("pq"), other, weight, line),
                FactRecord(node, "twin", other, line=line, undirected=True),
                FactRecord(node, vocabulary.INSTANCE_OF[0], other, line=line),
            ]
        )

    return [NodeRecord(Ref(name)), *map(record, range(random.randrange(1, 60)))]


@pytest.mark.parametrize("seed", range(8))
def test_any_history_ends_like_one_import_of_what_remains(tmp_path, seed, monkeypatch):
    random, files, store = Random(seed), {}, tmp_path / "history.db"
    for turn in range(6):
        name = random.choice("abc")
        with monkeypatch.context() as patch:
            # As in a huge import, rows go through the disk, and the table of terms grows and has collisions.
            patch.setattr(intake, "_RECORDS_AT_ONCE", 5)
            patch.setattr(staged_rows, "_ROWS_IN_MEMORY", 6)
            patch.setattr(staged_rows, "_ROWS_PER_FENCE", 2)
            patch.setattr(fingerprints, "_FIRST_SIZE", 2)
            patch.setattr(fingerprints, "hash", len, raising=False)
            if name in files and random.random() < 0.4:
                del files[name]
                put(store, {}, [source.id for source in list_sources(store) if source.name == name])
            else:
                files[name] = random_file(random, name)
                put(store, {name: files[name]})
        put(fresh := tmp_path / f"{turn}.db", files)
        assert meaning(store) == meaning(fresh)


def customers(version, *names):
    for id, name in enumerate(names):
        node = Ref(str(id), True, version)
        yield from (NodeRecord(node, ("Customer",)), FactRecord(node, "name", Literal(name)))


def test_edges_follow_a_local_node_into_the_next_version_of_its_file(path):
    orders = [FactRecord(Ref("order"), "by", Ref("1", True, "v1"), line=7)]
    put(path, {"customers": list(customers("v1", "Ada", "Grase")), "orders": orders})
    added = put(path, {"customers": list(customers("v2", "Ada", "Grace"))})
    assert added.removed == Removed(("customers",), nodes=2, edges=0, properties=2)
    with Store(path) as store:
        [offer] = store.offers(Start((Node("order"),)))
        [fact] = offer.samples
        assert (fact.object.id, fact.object.name) == ("1", "Grace")
        assert store.origins([fact]) == [(("orders", 7, ""),)]
        assert (store.stats().nodes, store.stats().edges, store.word_counts(["grase"])) == (
            3,
            1,
            {"grase": 0},
        )
    assert len({place.batch for place in list_locations(path)}) == 1


def test_a_copy_keeps_a_source_but_a_namesake_is_only_reported(path):
    old, new, third = ([FactRecord(Ref("a"), "is", Ref(word))] for word in ("old", "new", "third"))
    put(path, {"one": old})
    put(path, {"copy": old})
    assert put(path, {"copy": new}).removed == Removed()
    added = put(path, {"elsewhere/one": third})
    assert (added.removed, added.namesakes) == (Removed(), ("one",))
    assert [source.facts for source in list_sources(path)] == [1, 1, 1]


def test_a_file_is_recognised_after_it_has_moved_with_the_store(path, tmp_path):
    put(path, {"one": [FactRecord(Ref("a"), "is", Ref("old"))]})
    moved = shutil.move(path.parent, tmp_path / "moved") / path.name
    assert put(moved, {"one": [FactRecord(Ref("a"), "is", Ref("new"))]}).removed.edges == 1
