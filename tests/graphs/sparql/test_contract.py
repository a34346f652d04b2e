import pytest

from factwalk import open_graph, query
from factwalk.graphs import columns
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


def test_a_large_type_is_surveyed_and_its_columns_are_read_anew(oxigraph, monkeypatch):
    def load(last):
        sizes = "".join(
            f"<urn:b{n}> a <urn:Boat>; <urn:size> {n}; <urn:tag> 'a' .\n" for n in (1, 2, 3, last)
        )
        return oxigraph.load(f"{sizes} <urn:b{last}> <urn:tag> 'b' . <urn:untyped> <urn:tag> 'c' .")

    monkeypatch.setattr(columns, "SURVEYED", 2)
    with open_graph("sparql+" + load(4)) as graph:
        assert query("SELECT sum(size) FROM boat", graph=graph).values == ["10"]
        assert query("SELECT count(*), max(object) FROM tag", graph=graph).values == ["6", "c"]
        load(5)
        assert query("SELECT sum(size) FROM boat", graph=graph).values == ["11"]
