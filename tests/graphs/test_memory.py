import pytest

from factwalk.errors import InputError
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.plans import EdgeValue, OfType, Top
from factwalk.testing.graph_contract import BRUNO, GraphContract


class TestMemoryGraph(GraphContract):
    """This also covers the default evaluator, since the graph supplies only primitives."""

    @pytest.fixture
    def make_graph(self):
        return MemoryGraph

    def test_search_forgives_a_slip(self, graph):
        assert graph.search("Okafro")[0].term == BRUNO

    def test_an_edge_value_needs_an_edge(self, graph):
        with pytest.raises(InputError, match="follows that edge"):
            graph.evaluate(Top(OfType("Person"), EdgeValue("days")))
