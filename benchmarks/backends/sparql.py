"""Serves a store's graph as RDF from Oxigraph, on loopback. Needs the `servers` extra.

python benchmarks/backends/sparql.py STORE.db          # or a Turtle file, such as slice.ttl.gz
"""

import signal
import socket
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shutil import which
from urllib.parse import quote

import pyoxigraph as ox

from factwalk.graphs.plans import Direction
from factwalk.graphs.store import Store
from factwalk.graphs.terms import Fact, Kind, Node, Term
from factwalk.graphs.vocabulary import is_iri

BASE = "http://example.org/"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
LABEL = ox.NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
XSD = "http://www.w3.org/2001/XMLSchema#"


def program() -> str | None:
    return which("oxigraph", path=sysconfig.get_path("scripts")) or which("oxigraph")


@contextmanager
def serve(store: Path) -> Iterator[str]:
    """The address of an endpoint that holds the store's graph."""
    with as_rdf(store) as file, serve_file(file) as url:
        yield f"sparql+{url}/query"


@contextmanager
def serve_dump(dump: Path) -> Iterator[str]:
    with serve_file(dump) as url:
        yield f"sparql+{url}/query"


@contextmanager
def as_rdf(store: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "graph.nt")
        with Store(store) as graph:
            nodes = list(graph.all_nodes())
            steps = [relation for relation, way in graph.relations(nodes) if way is not Direction.IN]
            facts = [fact for relation in steps for fact in graph.follow(nodes, relation, Direction.OUT)]
        ox.serialize(triples(facts, nodes), file, ox.RdfFormat.N_TRIPLES)
        yield file


@contextmanager
def serve_file(file: Path) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as folder:
        for arguments in (["load", "--file", file], ["optimize"]):
            subprocess.run([program(), *arguments, "--location", folder], check=True, capture_output=True)
        with running("serve-read-only", "--location", folder) as url:
            yield url


@contextmanager
def running(*arguments: str) -> Iterator[str]:
    """The URL of an Oxigraph started with these arguments."""
    (port,) = free_ports(1)
    with listening([program(), *arguments, "--bind", f"127.0.0.1:{port}"], port):
        yield f"http://127.0.0.1:{port}"


def free_ports(count: int) -> list[int]:
    with ExitStack() as probes:
        return [
            probes.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(count)
        ]


@contextmanager
def listening(command: list[str], port: int, folder: str | None = None) -> Iterator[None]:
    """Runs a server, from the time that it listens on the port."""
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as server:
        try:
            deadline = time.monotonic() + 120
            while not _listens(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start: {command}")
                time.sleep(0.05)
            yield
        finally:
            server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def triples(facts: Iterable[Fact], nodes: Iterable[Node]) -> Iterator[ox.Triple]:
    """Names become labels, types classes, and qualifiers the properties of reified statements."""
    for node in nodes:
        yield ox.Triple(_term(node), LABEL, ox.Literal(node.name))
        for type in node.types:
            yield ox.Triple(_term(node), ox.NamedNode(RDF + "type"), _iri("class/", type))
    facts = list(facts)
    qualified = {(fact.subject, fact.relation, fact.object) for fact in facts if fact.qualifiers}
    for number, fact in enumerate(facts):
        parts = _term(fact.subject), _iri("relation/", fact.relation.id), _term(fact.object)
        yield ox.Triple(*parts)
        if (fact.subject, fact.relation, fact.object) in qualified:
            statement = _iri("statement/", str(number))
            for role, part in zip(("subject", "predicate", "object"), parts, strict=True):
                yield ox.Triple(statement, ox.NamedNode(RDF + role), part)
            for key, value in fact.qualifiers:
                yield ox.Triple(statement, _iri("qualifier/", key), _term(value))


def _iri(folder: str, id: str) -> ox.NamedNode:
    return ox.NamedNode(id if is_iri(id) else BASE + folder + quote(id, safe=""))


def _term(term: Term) -> ox.NamedNode | ox.Literal:
    if isinstance(term, Node):
        return _iri("node/", term.id)
    text = term.text
    if term.kind is Kind.NUMBER:
        datatype = "double" if "e" in text.lower() else "decimal" if "." in text else "integer"
    elif term.kind is Kind.DATE:
        datatype = "dateTime" if "T" in text else ("gYear", "gYearMonth", "date")[min(text[1:].count("-"), 2)]
    else:
        datatype = "boolean" if term.kind is Kind.BOOLEAN else "string"
    return ox.Literal(text, datatype=ox.NamedNode(XSD + datatype))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    source = Path(sys.argv[1])
    with suppress(KeyboardInterrupt), (serve if source.suffix == ".db" else serve_file)(source) as address:
        print(address if source.suffix == ".db" else f"{address}/query", flush=True)
        while True:
            time.sleep(3600)
