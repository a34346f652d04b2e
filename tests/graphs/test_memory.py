import pytest

from factwalk.errors import InputError
from factwalk.graphs.base import Graph
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.overlay import OverlaidGraph, Overlay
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


class Bare(MemoryGraph):
    """Only the four required methods."""

    types, members, all_nodes = Graph.types, Graph.members, Graph.all_nodes


class TestGraphWithoutTypes(GraphContract):
    has_types = False
    plans_per_graph = 15

    @pytest.fixture
    def make_graph(self):
        return Bare

    def test_it_is_not_counted_as_empty(self, graph):
        with pytest.raises(InputError, match="does not list its nodes"):
            graph.stats()

    def test_an_overlay_on_it_can_still_be_checked(self, graph):
        overlay = Overlay.from_table({"hidden": ["born"], "synonyms": {"Basel": "Bâle"}}, "factwalk.toml")
        [note] = OverlaidGraph(graph, overlay).advice()
        assert "Basel" in note
