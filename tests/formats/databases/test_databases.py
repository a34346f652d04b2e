"""SQLite files, and a real PostgreSQL on loopback."""

import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

import factwalk
from factwalk.errors import ServiceError
from factwalk.formats.imports.importer import import_files
from factwalk.graphs.store import Store
from factwalk.graphs.store.inventory import list_sources
from factwalk.graphs.view import TableView

FLEET = """
CREATE TABLE yards (no INTEGER PRIMARY KEY, name TEXT, zip TEXT, opened DATE, busy BOOLEAN);
CREATE TABLE boats (
    hull TEXT PRIMARY KEY, maker INTEGER REFERENCES yards, length REAL, remark TEXT
);
CREATE TABLE berths (quay TEXT, place INTEGER, depth REAL, PRIMARY KEY (quay, place));
CREATE TABLE stays (
    hull TEXT, q TEXT, p INTEGER, nights INTEGER, FOREIGN KEY (q, p) REFERENCES berths (quay, place)
);
CREATE TABLE wrecks (id INTEGER PRIMARY KEY, found DATE);
INSERT INTO yards VALUES (9, 'Total', '10115', '1901-02-03', TRUE), (10, ' Alder ', '20095', NULL, FALSE);
INSERT INTO boats VALUES ('a', 10, 8.5, ''), ('A', 9, 7, NULL), ('b', NULL, NULL, 'NULL');
INSERT INTO berths VALUES ('North', 1, 3.5), ('North', 2, 4);
INSERT INTO stays VALUES ('A', 'North', 2, 1), ('A', 'North', 2, 1);
"""


def rows(graph, sql):
    with graph.snapshot() as snapshot:
        return [tuple(row) for row in TableView(snapshot).run(sql).rows]


def check_fleet(graph):
    tables = {table.name: table for table in graph.tables()}
    assert {name: table.key for name, table in tables.items()} == {
        "yards": ("no",),
        "boats": ("hull",),
        "berths": ("quay", "place"),
        "stays": (),
        "wrecks": ("id",),
    }
    assert [column.kind for column in tables["yards"].columns] == [
        "number",
        "text",
        "text",
        "date",
        "boolean",
    ]
    links = {
        (name, c.name): (c.target, c.target_column)
        for name in tables
        for c in tables[name].columns
        if c.target
    }
    assert links == {("boats", "maker"): ("yards", "no"), ("stays", "hull"): ("boats", "hull")}
    assert graph.stats().relations["berth"] == 2
    assert rows(graph, "SELECT no, name FROM yards ORDER BY no") == [(9, "Total"), (10, " Alder ")]
    assert set(rows(graph, "SELECT * FROM boats")) == {
        ("a", 10, 8.5, ""),
        ("A", 9, 7, None),
        ("b", None, None, "NULL"),
    }
    assert rows(graph, "SELECT * FROM stays") == [("A", "North", 2, 1)] * 2


def database(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)
    return path


@pytest.mark.parametrize("name", ["fleet.db", "fleet.sqlite3", "fleet"])
def test_a_sqlite_file_is_read_by_its_declarations_and_left_as_it_is(tmp_path, name):
    (folder := tmp_path / "data").mkdir()
    path = database(folder / name, "PRAGMA journal_mode = WAL;" + FLEET)
    before = path.read_bytes()
    for address in (path, f"sqlite:///{path}"):
        with factwalk.open_graph(address) as graph:
            check_fleet(graph)
    import_files([path], tmp_path / "store.db")
    with Store(tmp_path / "store.db") as store:
        check_fleet(store)
    assert (list(folder.iterdir()), path.read_bytes()) == ([path], before)


def test_rows_that_are_only_in_the_log_are_seen(tmp_path):
    path = database(tmp_path / "live.db", "PRAGMA journal_mode = WAL; CREATE TABLE calls (port TEXT)")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        for count in (1, 2):
            writer.execute("INSERT INTO calls VALUES ('Kiel')")
            with factwalk.open_graph(path) as graph:
                assert rows(graph, "SELECT count(*) FROM calls") == [(count,)]


def test_what_cannot_be_read_is_left_out_with_a_notice(files):
    script = """
    CREATE TABLE notes (text TEXT, scan BLOB, size AS (length(scan)));
    INSERT INTO notes VALUES (CAST(x'4D61E5' AS TEXT), x'0102');
    CREATE VIRTUAL TABLE search USING fts5(body);
    CREATE TABLE old (x); CREATE VIEW stale AS SELECT x FROM old; DROP TABLE old;
    CREATE VIEW endless AS WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT max(x) FROM n;
    """
    facts = files.facts(database(files.folder / "x.db", script))
    assert [fact[1:] for fact in facts] == [("text", ("Maå", "text")), ("size", ("2", "number"))]
    assert list(files.mappings) == ["notes", "search"]
    assert all(word in " ".join(files.notices) for word in ("scan", "not UTF-8", "'stale'", "'endless'"))


def test_a_damaged_database_is_refused(files):
    content = database(files.folder / "x.db", FLEET).read_bytes()
    assert "damaged" in files.refusal(files.write(content[:9000], "cut.db"))


PASSWORD = "salt-and-tar"


@pytest.fixture(scope="module")
def postgresql(needs_server, free_port):
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    needs_server("PostgreSQL", initdb, "install the package postgresql")
    with tempfile.TemporaryDirectory() as folder:
        port, data = free_port(), f"{folder}/data"
        Path(folder, "password").write_text(PASSWORD, encoding="ascii")
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", data, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "-N", "-U", "ada", "-E", "UTF8", "-A", "scram-sha-256", f"--pwfile={folder}/password")
        run("pg_ctl", "start", "-l", f"{folder}/log", "-o", f"-h 127.0.0.1 -p {port} -k '' -F")
        try:
            url = f"postgresql://ada:{PASSWORD}@127.0.0.1:{port}/postgres"
            with psycopg.connect(url) as db:
                db.execute(FLEET)
            yield url
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def test_a_server_is_read_and_its_password_is_kept_nowhere(postgresql, tmp_path, factwalk_home):
    said = []
    with factwalk.open_graph(postgresql, progress=said.append) as graph:
        check_fleet(graph)
    for _ in range(2):
        added = import_files([postgresql], tmp_path / "s.db", progress=said.append)
    with Store(tmp_path / "s.db") as store:
        check_fleet(store)
    assert (added.nodes, len(sources := list_sources(tmp_path / "s.db"))) == (0, 5)
    kept = [
        path.read_bytes()
        for folder in (tmp_path, factwalk_home)
        for path in folder.rglob("*")
        if path.is_file()
    ]
    assert PASSWORD.encode() not in b"".join([*kept, json.dumps([said, sources], default=str).encode()])


def test_a_change_on_the_server_is_seen_and_nothing_can_be_written(postgresql):
    with psycopg.connect(postgresql, autocommit=True) as db:
        db.execute("CREATE SEQUENCE turns; CREATE VIEW ticket AS SELECT nextval('turns')")
        with pytest.raises(ServiceError, match="read-only"):
            factwalk.open_graph(postgresql)
        db.execute("DROP VIEW ticket; INSERT INTO wrecks VALUES (1, NULL)")
        with factwalk.open_graph(postgresql) as graph:
            assert rows(graph, "SELECT id FROM wrecks") == [(1,)]
        db.execute("DELETE FROM wrecks")


@pytest.mark.parametrize("wrong", ["pitch", "pi@tch", "pi?tch"])
def test_a_refusal_does_not_show_the_password(postgresql, wrong):
    with pytest.raises(factwalk.FactwalkError) as caught:
        factwalk.open_graph(postgresql.replace(PASSWORD, wrong))
    assert "tch" not in str(caught.value).replace("match", "") and caught.value.__cause__ is None
