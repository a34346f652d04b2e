"""Imports in processes of their own, under kills, limits and each other."""

import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from random import Random

import pytest

from factwalk.graphs.store import Store

# Imports a chain as a new version of the file `name`. At the statement `fatal`, it waits to be killed.
WRITER = """
import pathlib, sqlite3, sys
from factwalk.errors import FactwalkError
from factwalk.graphs.records import FactRecord, Ref
from factwalk.graphs.store import transaction
from factwalk.graphs.store.transaction import importing

path, name, length, fatal, limit = pathlib.Path(sys.argv[1]), sys.argv[2], *map(int, sys.argv[3:])
statements, connect = [], sqlite3.connect

def trace(sql):
    statements.append(sql)
    if len(statements) == fatal:
        print("now", flush=True)
        sys.stdin.read()

def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda sql: sql.startswith("--") or trace(sql))
    return db

sqlite3.connect, transaction._CACHE_KIB = traced, 8
if limit:
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
nodes = [Ref(f"{name} {length} {n}") for n in range(length + 1)]
chain = [FactRecord(node, "next", following) for node, following in zip(nodes, nodes[1:])]
try:
    with importing(path, "s") as batch:
        batch.add(name, f"{name} {length}", chain, path.with_name(name))
except FactwalkError as error:
    sys.exit(ascii(str(error)))
print(len(statements), flush=True)
"""


def writer(path, name, length, fatal=0, limit=0):
    command = [sys.executable, "-c", WRITER, str(path), name, *map(str, (length, fatal, limit))]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)


def edges(path):
    """After checking that the derived tables agree with the facts."""
    with Store(path) as store, store.snapshot() as graph:
        stats = graph.stats()
        assert sum(graph.word_counts(["a", "b"]).values()) == stats.nodes
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    return stats.edges


def test_a_kill_at_any_moment_leaves_the_old_version_or_the_new(path):
    writer(path, "a", 299).communicate()
    statements, random, held = int(writer(path, "a", 300).communicate()[0]), Random(1), 300
    for length, fatal in enumerate([*random.sample(range(1, statements), 3), statements], 301):
        with writer(path, "a", length, fatal) as child:
            finished = child.stdout.readline() != "now\n"
            child.kill()
        held = length if finished else held
        assert edges(path) == held


def test_two_imports_at_once_both_count_and_readers_see_each_whole(path):
    with writer(path, "a", 2000) as first, writer(path, "b", 3000) as second:
        while None in (first.poll(), second.poll()):
            if path.exists():
                assert edges(path) in (2000, 3000, 5000)
            with suppress(subprocess.TimeoutExpired):
                (first if first.poll() is None else second).wait(0.1)
    assert (first.returncode, second.returncode, edges(path)) == (0, 0, 5000)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of files")
def test_a_limit_on_file_size_is_named_and_loses_nothing(path):
    assert "limited to 100,001 bytes" in writer(path, "a", 3000, limit=100_001).communicate()[1]
    assert not list(path.parent.iterdir())
    writer(path, "a", 3000).communicate()
    limit = path.stat().st_size + 1001
    assert "Nothing was changed" in writer(path, "b", 9000, limit=limit).communicate()[1]
    assert edges(path) == 3000
    # This one fits in the log, but the store's own file ends up with part of a page.
    assert not writer(path, "b", 300, limit=limit).communicate()[1]
    assert edges(path) == 3300
