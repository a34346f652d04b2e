"""Serves a store's graph over Bolt from ArcadeDB, on loopback. Needs the `servers` extra.

python benchmarks/backends/neo4j.py STORE.db
"""

import base64
import http.client
import importlib
import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import date
from itertools import accumulate, groupby
from pathlib import Path
from unittest.mock import patch
from urllib.parse import quote

from factwalk.graphs.plans import Direction
from factwalk.graphs.store import Store
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Relation, Term
from factwalk.graphs.vocabulary import NAME_PROPERTIES, is_iri

# A script in this folder would take this file for the driver of the same name.
with patch.object(sys, "path", [p for p in sys.path if Path(p).resolve() != Path(__file__).resolve().parent]):
    neo4j = importlib.import_module("neo4j")

_ROWS_AT_ONCE = 5000
_LONGEST_LABELS = 180
# It runs until its standard input closes, so it cannot outlive the process that started it.
_SERVER = """
import os, sys, arcadedb_embedded as arcadedb
server = arcadedb.ArcadeDBServer(
    root_path="root",
    root_password=sys.stdin.readline().strip(),
    config={"host": "127.0.0.1", "http_port": int(sys.argv[1]), "bolt_port": int(sys.argv[2]),
            "server_plugins": "Bolt:com.arcadedb.bolt.BoltProtocolPlugin"},
    jvm_kwargs={"heap_size": "2g", "jvm_args": ["-XX:+UseSerialGC", *sys.argv[3:]]},
)
server.start()
open("ready", "w").close()
sys.stdin.read()
os._exit(0)
"""


class Server:
    def __init__(self, http_port: int, bolt_port: int, password: str) -> None:
        self._http_port, self.port, self._auth = http_port, bolt_port, ("root", password)
        self.login = {"NEO4J_USERNAME": "root", "NEO4J_PASSWORD": password}
        self.driver = neo4j.GraphDatabase.driver(self.address(""), auth=self._auth, telemetry_disabled=True)

    def address(self, database: str) -> str:
        return f"bolt://127.0.0.1:{self.port}/{database}".rstrip("/")

    def create(self) -> str:
        """The name of a new, empty database."""
        self._post("server", command=f"create database {(database := 'g' + secrets.token_hex(4))}")
        return database

    def cypher(self, database: str, query: str, **parameters: object) -> list[list]:
        with self.driver.session(database=database) as session:
            return session.run(query, parameters).values()

    def index_text(self, database: str, label: str, key: str) -> None:
        """ArcadeDB makes full-text indexes only in its own SQL."""
        for command in (
            f"create property `{label}`.`{key}` if not exists string",
            f"create index `text_{label}_{key}` on `{label}` (`{key}`) full_text",
        ):
            self._post(f"command/{database}", language="sql", command=command)

    def load(self, facts: Iterable[Fact], nodes: Sequence[Node]) -> str:
        """A new database in which types are labels, literals properties and qualifiers edge properties."""
        database, pairs, edges = self.create(), defaultdict(list), defaultdict(list)
        for fact in facts:
            if isinstance(fact.object, Literal):
                pairs[fact.subject].append((fact.relation.id, fact.object))
            else:
                edges[fact.relation.id].append(fact)
        elements = {}
        for types, group in groupby(sorted(nodes, key=lambda node: node.types), lambda node: node.types):
            members = list(group)
            # In ArcadeDB a label and an edge's type cannot share a name.
            labels = [f"{type}_" if type in edges else type for type in _fitting(types)]
            create = f"CREATE (n{''.join(map(_label, labels))}) SET n = row RETURN elementId(n)"
            made = self._each(database, create, [_properties(pairs[node]) for node in members])
            elements |= {node: element for node, (element,) in zip(members, made, strict=True)}
        for type, group in edges.items():
            self._each(
                database,
                f"""WITH row[0] AS source, row[1] AS target, row[2] AS properties
                MATCH (a) WHERE elementId(a) = source MATCH (b) WHERE elementId(b) = target
                CREATE (a)-[edge{_label(type)}]->(b) SET edge = properties""",
                [[elements[f.subject], elements[f.object], _properties(f.qualifiers)] for f in group],
            )
        return database

    def _each(self, database: str, query: str, rows: list) -> list[list]:
        batches = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(rows), _ROWS_AT_ONCE))
        query = f"UNWIND $rows AS row {query}"
        return [made for batch in batches for made in self.cypher(database, query, rows=batch)]

    def _post(self, path: str, **body: str) -> None:
        login = {"Authorization": "Basic " + base64.b64encode(":".join(self._auth).encode()).decode()}
        with closing(http.client.HTTPConnection("127.0.0.1", self._http_port, timeout=300)) as connection:
            connection.request("POST", f"/api/v1/{path}", json.dumps(body), login)
            if (reply := connection.getresponse()).status != 200:
                raise RuntimeError(f"ArcadeDB refused {body}: {reply.read().decode()}")


@contextmanager
def running(*jvm_options: str) -> Iterator[Server]:
    with socket.socket() as one, socket.socket() as other:
        for probe in (one, other):
            probe.bind(("127.0.0.1", 0))
        ports = one.getsockname()[1], other.getsockname()[1]
    password = secrets.token_hex(12)
    command = [sys.executable, "-c", _SERVER, *map(str, ports), *jvm_options]
    with (
        tempfile.TemporaryDirectory() as folder,
        (log := Path(folder, "output")).open("wb") as output,
        subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=output, stderr=output) as process,
    ):
        try:
            process.stdin.write(f"{password}\n".encode())
            process.stdin.flush()
            deadline = time.monotonic() + 300
            while not Path(folder, "ready").exists():
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(
                        f"ArcadeDB did not start: {log.read_text(encoding='utf-8', errors='replace')[-2000:]}"
                    )
                time.sleep(0.1)
            server = Server(*ports, password)
            with server.driver:
                yield server
        finally:
            process.kill()


@contextmanager
def serve(store: Path) -> Iterator[str]:
    """The address of a database that holds the store's graph. Meanwhile its login is in the environment."""
    with running() as server, patch.dict(os.environ, server.login):
        yield server.address(server.load(*contents(store)))


def contents(store: Path) -> tuple[list[Fact], list[Node]]:
    """The facts and the nodes. A property chosen by --name is called `name`, so the address alone will do."""
    with Store(store) as graph:
        nodes = list(graph.all_nodes())
        steps = [relation for relation, way in graph.relations(nodes) if way is not Direction.IN]
        facts = [fact for relation in steps for fact in graph.follow(nodes, relation, Direction.OUT)]
    facts.sort(key=lambda fact: int(fact.id))
    # A property graph has no labels for its types and keys, so it is given the names in place of IRIs.
    facts = [replace(f, relation=Relation(str(f.relation))) if is_iri(f.relation.id) else f for f in facts]
    name = Relation("name")
    naming = Counter(
        f.relation for f in facts if isinstance(f.object, Literal) and str(f.object) == f.subject.name
    )
    [(chosen, named)] = naming.most_common(1) or [(name, 0)]
    if named <= len(nodes) / 2:
        facts += [Fact(node, name, Literal(node.name)) for node in nodes]
    elif chosen.id.lower() not in NAME_PROPERTIES:
        facts = [replace(fact, relation=name) if fact.relation == chosen else fact for fact in facts]
    return facts, nodes


def _fitting(types: Sequence[str]) -> list[str]:
    """ArcadeDB names a file after all of a node's labels, so the last of very many are left out."""
    sizes = accumulate(len(quote(type)) + 3 for type in types)
    return [type for type, size in zip(types, sizes, strict=True) if size < _LONGEST_LABELS]


def _label(name: str) -> str:
    """ArcadeDB takes no comma in one."""
    return ":`" + name.replace("`", "``").replace(",", "") + "`"


def _properties(pairs: Iterable[tuple[str, Term]]) -> dict[str, object]:
    lists = defaultdict(list)
    for key, value in pairs:
        lists[key].append(_native(value))
    return {key: values if len(values) > 1 else values[0] for key, values in lists.items()}


def _native(term: Term) -> object:
    text, kind = str(term), term.kind if isinstance(term, Literal) else Kind.TEXT
    with suppress(ValueError):
        if kind is Kind.NUMBER:
            return int(text) if text.lstrip("-").isdigit() else float(text)
        if kind is Kind.DATE:
            return date.fromisoformat(text)
    return text == "true" if kind is Kind.BOOLEAN else text


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the database is deleted too
    with suppress(KeyboardInterrupt), serve(Path(sys.argv[1])) as address:
        print(
            *(f"{key}={os.environ[key]}" for key in ("NEO4J_USERNAME", "NEO4J_PASSWORD")), address, flush=True
        )
        while True:
            time.sleep(3600)
