import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from factwalk.errors import InputError, ServiceError
from factwalk.graphs.records import FactRecord, Ref
from factwalk.graphs.store import Store, schema
from factwalk.graphs.store.transaction import importing


def chain(length, prefix="n"):
    return (FactRecord(Ref(f"{prefix}{n}"), "next", Ref(f"{prefix}{n + 1}")) for n in range(length))


def edges(path):
    with Store(path) as store:
        return store.stats().edges


def files(path):
    return {file.name: file.read_bytes() for file in path.parent.iterdir()}


def execute(path, sql):
    with closing(sqlite3.connect(path)) as db:
        return db.execute(sql).fetchall()


@pytest.fixture(params=[0, 2], ids=["new store", "existing store"])
def before(request, add):
    """How many edges the store has to begin with."""
    if request.param:
        add(chain(request.param, "old"))
    return request.param


@pytest.mark.parametrize("failure", [InputError("cut off"), KeyboardInterrupt()])
def test_a_failed_import_leaves_the_folder_as_it_was(path, before, failure):
    def broken():
        yield from chain(5, "b")
        raise failure

    original = files(path)
    with pytest.raises(type(failure)), importing(path, "s") as batch:
        batch.add("good", "1", chain(5))
        batch.add("bad", "2", broken())
    assert files(path) == original


def test_a_swallowed_failure_cannot_commit_half_a_file(path):
    with pytest.raises(InputError, match="nothing was imported"), importing(path, "s") as batch:
        with suppress(ZeroDivisionError):
            batch.add("bad", "1", (record for n, record in enumerate(chain(3)) if 1 / (2 - n)))
        batch.add("good", "2", chain(1))
    assert not path.exists()


def test_a_full_disk_is_a_service_error(path, before):
    original = files(path)
    with pytest.raises(ServiceError, match="Check that there is room"), importing(path, "s") as batch:
        batch._db.execute("PRAGMA max_page_count = 1")
        batch.add("big", "1", chain(3000))
    assert files(path) == original


def test_a_killed_import_leaves_nothing_and_blocks_nothing(path, before, add):
    script = """if True:
        import pathlib, sys
        from factwalk.graphs.records import FactRecord, Ref
        from factwalk.graphs.store import transaction
        from factwalk.graphs.store.transaction import importing
        transaction._CACHE_KIB = 8
        with importing(pathlib.Path(sys.argv[1]), "s") as batch:
            batch.add("f", "1", (FactRecord(Ref(f"k{n}"), "next", Ref("end")) for n in range(3000)))
            print("written", flush=True)
            sys.stdin.read()
    """
    command = [sys.executable, "-c", script, str(path)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "written\n"
        child.kill()
    assert edges(path) == before if before else not path.exists()
    add(chain(1))
    assert edges(path) == before + 1
    assert list(files(path)) == [path.name]


def test_a_second_import_waits_for_the_first(path, before, add):
    started = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        with importing(path, "s") as batch:
            second = pool.submit(lambda: started.set() or add(chain(5)))
            batch.add("first", "1", chain(3))
            started.wait()
            with pytest.raises(TimeoutError):
                second.result(timeout=0.25)
        assert second.result().edges == 2
    assert edges(path) == before + 5


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_text("subject,relation,object\n" * 50), "not a factwalk store"),
        (lambda path: execute(path, "PRAGMA application_id = 7"), "not a factwalk store"),
        (lambda path: execute(path, "PRAGMA user_version = 999"), "newer factwalk"),
        (lambda path: execute(path, "PRAGMA user_version = 2"), "format 2, from before .* first release"),
        (lambda path: path.write_bytes(path.read_bytes()[:8192]), "damaged or cut off"),
        (lambda path: path.write_bytes(path.read_bytes()[:-10]), "damaged or cut off"),
    ],
)
def test_a_bad_file_is_explained_and_left_alone(path, add, spoil, message):
    add(chain(3))
    spoil(path)
    original = files(path)
    with pytest.raises(InputError, match=message):
        Store(path)
    with pytest.raises(InputError, match=message):
        add(chain(9))
    assert files(path) == original


def test_damage_that_a_query_meets_is_explained(path, add):
    add(chain(3))
    [(page,)] = execute(path, "SELECT rootpage FROM sqlite_master WHERE name = 'nodes'")
    [(size,)] = execute(path, "PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with Store(path) as store, pytest.raises(InputError, match="damaged"):
        store.nodes(["n1"])


def test_missing_empty_and_misplaced_stores(path, add):
    with pytest.raises(InputError, match="does not exist"):
        Store(path)
    with pytest.raises(InputError, match="is a folder"), importing(path.parent, "s"):
        pass
    path.touch()
    with pytest.raises(InputError, match="not a factwalk store"):
        Store(path)
    with pytest.raises(InputError, match="Cannot write"), importing(path / "inner.db", "s"):
        pass
    assert add(chain(1)).edges == 1


def test_a_read_only_store_is_read_without_writing_beside_it(path, add):
    add(chain(3))
    path.chmod(0o444)
    with Store(path) as store:
        assert store.search("n2")[0].text == "n2"
        assert list(files(path)) == [path.name]


def test_an_older_store_is_backed_up_and_then_migrated(path, add, monkeypatch):
    def add_later(db):
        db.execute("CREATE TABLE later (text)")

    def fail(db):
        raise KeyboardInterrupt

    add(chain(3))
    released = schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", {**released, 98: add_later, 99: fail})
    with pytest.raises(KeyboardInterrupt):
        Store(path)
    assert execute(path, "PRAGMA user_version") == [(max(released),)]

    monkeypatch.setattr(schema, "MIGRATIONS", {**released, 98: add_later})
    assert edges(path) == 3
    assert execute(path, "SELECT * FROM later") == []
    monkeypatch.undo()
    assert edges(path.with_name(f"{path.name}.v{max(released)}.bak")) == 3
