import pytest

from factwalk import open_graph
from factwalk.graphs.sparql import texts
from factwalk.testing.graph_contract import GraphContract


class TestOxigraph(GraphContract):
    types_are_nodes = True

    @pytest.fixture
    def make_graph(self, oxigraph):
        def make(facts, nodes):
            text = "".join(f"{triple} .\n" for triple in oxigraph.tools.triples(facts, nodes))
            return open_graph("sparql+" + oxigraph.load(text))

        return make


class TestOxigraphSearchedOnTheServer(TestOxigraph):
    test_random_plans_mean_what_a_naive_evaluation_says = None
    test_random_steps_follow_and_offer_the_right_facts = None

    @pytest.fixture(autouse=True)
    def _too_large_to_fetch(self, monkeypatch):
        monkeypatch.setattr(texts, "FETCHED_WHOLE", 0)
