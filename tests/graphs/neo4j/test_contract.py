import pytest

from factwalk.graphs.neo4j import Neo4jGraph
from factwalk.graphs.terms import Fact, Literal, Relation
from factwalk.testing.graph_contract import GraphContract


@pytest.fixture(scope="module")
def databases():
    return {}


class TestNeo4j(GraphContract):
    has_years = False
    plans_per_graph = 45

    @pytest.fixture
    def make_graph(self, server, databases):
        def make(facts, nodes):
            own = [
                Fact(n, Relation(key), Literal(v))
                for n in nodes
                for key, v in (("id", n.id), ("name", n.name))
            ]
            if (content := (*own, *facts)) not in databases:
                databases[content] = server.load(content, nodes)
            return Neo4jGraph(server.address(databases[content]))

        return make
