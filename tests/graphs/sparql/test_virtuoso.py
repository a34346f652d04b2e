import pytest

from factwalk import open_graph
from factwalk.graphs import plans
from factwalk.graphs.plans import Direction, Follow, Start
from factwalk.graphs.sparql import texts
from factwalk.graphs.terms import Kind, Literal, Node, Relation
from factwalk.testing.graph_contract import GraphContract

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""


class TestVirtuoso(GraphContract):
    types_are_nodes = True
    plans_per_graph = 45

    @pytest.fixture
    def make_graph(self, virtuoso):
        def make(facts, nodes):
            text = "".join(f"{triple} .\n" for triple in virtuoso.tools.triples(facts, nodes))
            return open_graph("sparql+" + virtuoso.load(text))

        return make


def follow(source, relation, direction=Direction.OUT):
    source = Start((Node(EX + source),)) if isinstance(source, str) else source
    return Follow(source, Relation(EX + relation), direction)


def shown(graph, plan):
    result = graph.evaluate(plan, 20_000)
    assert result.complete
    return [str(term) for term in result.terms]


def test_more_rows_than_it_sorts_or_returns_at_once(virtuoso):
    data = "".join(f":m{n} :joined :hub ; :size {n} .\n" for n in range(10_050))
    members, size = follow("hub", "joined", Direction.IN), plans.Property(Relation(EX + "size"))
    with open_graph("sparql+" + virtuoso.load(PREFIXES + data)) as opened, opened.snapshot() as graph:
        assert shown(graph, plans.Count(members)) == ["10050"]
        assert shown(graph, plans.Top(members, size)) == ["m10049"]
        assert shown(graph, plans.Total(members, size)) == [str(sum(range(10_050)))]
        assert [offer.count for offer in graph.offers(members)] == [10_050, 10_050]


def test_terms_are_read_as_they_were_written(virtuoso):
    data = """:a :tag "calm"^^xsd:string ; :on true ; :mass 1234567.891e0 ; :since "-0044-03-15"^^xsd:date ;
        :site [ :floor 3 ] . :b :tag "calm" ; :on 1 ."""
    with open_graph("sparql+" + virtuoso.load(PREFIXES + data)) as graph:
        assert shown(graph, follow(Start((Literal("calm"),)), "tag", Direction.IN)) == ["a", "b"]
        assert shown(graph, follow(Start((Literal("true", Kind.BOOLEAN),)), "on", Direction.IN)) == ["a"]
        assert shown(graph, follow("a", "mass")) == ["1234567.891"]
        assert graph.evaluate(follow("a", "since")).terms == (Literal("-0044-03-15", Kind.DATE),)
        assert shown(graph, follow(follow("a", "site"), "floor")) == ["3"]
        assert set(graph.stats().relations) == {"tag", "on", "mass", "since", "site", "floor"}


@pytest.mark.parametrize("scanned", [texts.SCANNED, 0])
def test_names_are_found_on_the_server(virtuoso, monkeypatch, scanned):
    monkeypatch.setattr(texts, "FETCHED_WHOLE", 0)
    monkeypatch.setattr(texts, "SCANNED", scanned)
    data = ':a rdfs:label "Kraków Główny"@en ; :near :Old_Port . :b rdfs:label "Marseille"^^xsd:string .'
    typed = {"Kraków Główny": "a", "marseille": "b"}
    typed |= {"krakow": "a", "Marsielle": "b", "old port": "Old_Port"} if scanned else {}
    with open_graph("sparql+" + virtuoso.load(PREFIXES + data)) as graph:
        assert {text: graph.search(text)[0].term.id.removeprefix(EX) for text in typed} == typed
