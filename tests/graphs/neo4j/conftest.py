import runpy
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from factwalk.graphs.neo4j import Neo4jGraph

_TOOLS = Path(__file__).parents[3] / "benchmarks" / "backends" / "neo4j.py"


@pytest.fixture(scope="session")
def tools():
    return SimpleNamespace(**runpy.run_path(str(_TOOLS)))


@pytest.fixture(scope="package")
def arcadedb(needs_server, tools):
    """A real server that speaks Bolt and Cypher."""
    needs_server("ArcadeDB", find_spec("arcadedb_embedded"))
    # Only the quick compiler: the tests are over before the thorough one would pay.
    with tools.running("-XX:TieredStopAtLevel=1") as server:
        yield server


@pytest.fixture(autouse=True)
def _no_login_of_the_developer(monkeypatch):
    for name in ("USERNAME", "USER", "PASSWORD", "AUTH", "DATABASE"):
        monkeypatch.delenv(f"NEO4J_{name}", raising=False)


@pytest.fixture
def server(arcadedb, monkeypatch, _no_login_of_the_developer):
    """The server, with its login in the environment."""
    for variable, value in arcadedb.login.items():
        monkeypatch.setenv(variable, value)
    return arcadedb


@pytest.fixture
def graph_of(server):
    """Runs Cypher statements in a new database, and opens it."""
    opened = []

    def graph_of(*statements, **options):
        database = server.create()
        for statement in statements:
            server.cypher(database, statement)
        opened.append(Neo4jGraph(server.address(database), **options))
        return opened[-1]

    yield graph_of
    for graph in opened:
        graph.close()
