import json

import pytest

from factwalk import InputError, open_graph
from factwalk.graphs import plans
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Start
from factwalk.graphs.sparql import graph as graph_module
from factwalk.graphs.sparql import texts
from factwalk.graphs.terms import Kind, Literal, Node, Relation

EX = "http://example.org/"
PREFIXES = f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix schema: <http://schema.org/> .
@prefix foaf: <http://xmlns.com/foaf/0.1/> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
"""
TOWNS = """
:muc a :Town ; rdfs:label "Munich"@en, "München"@de ; skos:altLabel "Minga" ; :code "DE-0815" ; :river :isar .
:mrs a :Town ; skos:prefLabel "Marseille"@fr ; :motto "Actibus immensis urbs fulget"@la ; :near :Old_Port .
:krk schema:name "Kraków" ; :founded "1257"^^xsd:gYear ; :area 326.8 ; :capital false ; :rank "x"^^xsd:int .
:isar :title "Isar River" . :ada foaf:name "Ada Großmann" ; :born_in :muc .
:Town rdfs:label "town"@en, "Stadt"@de . :born_in rdfs:label "born in"@en ; skos:altLabel "birthplace" .
"""


def start(*names):
    return Start(tuple(Node(EX + name) for name in names))


def follow(source, relation, direction=Direction.OUT):
    return Follow(source, Relation(EX + relation), direction)


def shown(graph, plan):
    return [str(term) for term in graph.evaluate(plan).terms]


@pytest.fixture
def graph_of(oxigraph):
    opened = []

    def graph_of(data, suffix="", **options):
        opened.append(open_graph(f"sparql+{oxigraph.load(PREFIXES + data)}{suffix}", **options))
        return opened[-1]

    yield graph_of
    for graph in opened:
        graph.close()


def test_names_come_from_each_vocabulary_else_from_the_iri(graph_of):
    names = shown(graph_of(TOWNS), start("muc", "mrs", "krk", "ada", "isar", "Old_Port"))
    assert names == ["Munich", "Marseille", "Kraków", "Ada Großmann", "Isar River", "Old Port"]


def test_names_and_types_are_in_the_users_language(graph_of, monkeypatch):
    monkeypatch.setenv("FACTWALK_LANGUAGE", "de-AT")
    graph = graph_of(TOWNS)
    [munich] = graph.nodes([EX + "muc"])
    assert (munich.name, munich.types, graph.types()) == ("München", ("Stadt",), {"Stadt": 2})


def test_a_chosen_property_names_the_nodes_that_have_it(graph_of):
    graph = graph_of(TOWNS, name="code")
    assert shown(graph, start("muc", "mrs")) == ["DE-0815", "Marseille"]
    assert graph.search("de 0815")[0].term == Node(EX + "muc")
    with pytest.raises(InputError, match=r"No node has the property 'cod'.*code"):
        graph_of(TOWNS, name="cod")


def test_literals_are_typed_and_can_be_walked_back_from(graph_of):
    graph = graph_of(TOWNS)
    values = {offer.relation.name: offer.samples[0].object for offer in graph.offers(start("krk", "mrs"))}
    assert [values[name] for name in ("founded", "area", "capital", "rank")] == [
        Literal("1257", Kind.DATE),
        Literal("326.8", Kind.NUMBER),
        Literal("false", Kind.BOOLEAN),
        Literal("x"),
    ]
    assert shown(graph, follow(Start((values["motto"],)), "motto", Direction.IN)) == ["Marseille"]


@pytest.mark.parametrize("fetched_whole", [texts.FETCHED_WHOLE, 5, 0])
def test_the_store_finds_and_offers_the_same(graph_of, tmp_path, monkeypatch, fetched_whole):
    monkeypatch.setattr(texts, "FETCHED_WHOLE", fetched_whole)
    (tmp_path / "towns.ttl").write_text(PREFIXES + TOWNS, encoding="utf-8")
    graph = graph_of(TOWNS)
    with open_graph(tmp_path / "towns.ttl") as store:
        wanted = (
            "MUNCHEN",
            "minga",
            "Marsielle",
            "krakow",
            "grossmann",
            "de-0815",
            "urbs fulget",
            "old port",
        )
        for text in wanted:
            assert graph.search(text) == store.search(text) != [], text
            question = f"What about {text}?"
            assert set(graph.find(question, [text])) >= set(store.find(question, [text])), text

        def steps(graph):
            offers = graph.offers(start("muc"))
            return {(o.relation.name, o.relation.aliases, o.direction, o.count) for o in offers}

        assert steps(graph) == steps(store)
        assert graph.stats() == store.stats()


def test_in_a_graph_too_large_to_scan_whole_names_are_found_and_the_advice_says_so(graph_of, monkeypatch):
    assert graph_of(TOWNS).advice() == []
    monkeypatch.setattr(texts, "FETCHED_WHOLE", 0)
    monkeypatch.setattr(texts, "SCANNED", 5)
    graph = graph_of(TOWNS)
    assert [match.text for match in graph.search("isar river")] == ["Isar River"]
    assert graph.search("isar") == []
    assert "only whole names" in graph.advice()[0]


def test_a_class_that_every_node_has_is_not_offered(graph_of):
    def offered(data):
        return {offer.relation.name for offer in graph_of(data).offers(start("a"))}

    assert offered(":a a :Node ; :knows :b . :b a :Node .") == {"knows"}
    assert offered(":a a :Node ; :knows :b .") == {"knows", "type"}


def test_blank_nodes_can_be_walked_through_and_from(graph_of, oxigraph, web_server):
    graph_of(""":ada :address [ :street "Elm" ; :geo [ :lat 1 ] ],
        [ :street "Elm" ; :floor 3 ; :geo [ :lat 2 ] ],
        [ rdfs:label "Cottage" ; :geo [ :lat 3 ] ] ; :kept [ :size 1 ], [ :size 1 ] .""")

    def relabel(request):
        """Like the servers that number blank nodes afresh in each result."""
        reply, labels = json.loads(oxigraph.relay(request)[2]), {}
        for cell in (cell for row in reply["results"]["bindings"] for cell in row.values()):
            if cell["type"] == "bnode":
                cell["value"] = labels.setdefault(cell["value"], f"b{len(labels)}")
        return 200, {}, reply

    with open_graph("sparql+" + web_server(relabel).url) as graph:
        addresses = follow(start("ada"), "address")
        assert shown(graph, follow(follow(addresses, "geo"), "lat")) == ["1", "2", "3"]
        each = graph.evaluate(addresses).terms
        assert {fact.object for fact in graph.facts(addresses)} == set(each)
        latitudes = [shown(graph, follow(follow(Start((node,)), "geo"), "lat")) for node in each]
        assert sorted(latitudes) == [["1"], ["2"], ["3"]]
        cottage = Start((graph.search("cottage")[0].term,))
        assert {offer.relation.name for offer in graph.offers(cottage)} == {"label", "geo", "address"}
        assert shown(graph, plans.Count(follow(start("ada"), "kept"))) == ["2"]


def test_named_graphs_are_read_together_unless_the_address_names_some(graph_of):
    data = ":a :knows :b . :one { :a :knows :c } :two { :a :knows :c, :d }"
    known = follow(start("a"), "knows")
    graph = graph_of(data)
    assert shown(graph, known) == ["b", "c", "d"]
    assert [offer.count for offer in graph.offers(start("a"))] == [3]
    assert shown(graph_of(data, f"?default-graph-uri={EX}one"), known) == ["c"]


def test_any_server_with_an_empty_default_graph_is_given_its_named_ones(oxigraph, web_server):
    oxigraph.load(PREFIXES + ":one { :a :knows :b } :two { :b :knows :c }")
    with open_graph("sparql+" + web_server(oxigraph.relay).url) as graph:
        assert shown(graph, follow(follow(start("a"), "knows"), "knows")) == ["c"]


def test_plans_over_a_hub_move_a_handful_of_rows(oxigraph, web_server):
    oxigraph.load(PREFIXES + "".join(f":m{n} :joined :hub ; :size {n} .\n" for n in range(1, 3002)))
    server = web_server(oxigraph.relay)
    members, size = follow(start("hub"), "joined", Direction.IN), plans.Property(Relation(EX + "size"))
    large = Condition(Comparison.GREATER, Literal("2999", Kind.NUMBER))

    def most_rows():
        return max(len(json.loads(request.reply)["results"]["bindings"]) for request in server.requests)

    with open_graph("sparql+" + server.url) as graph:
        assert shown(graph, plans.Count(members)) == ["3001"]
        assert shown(graph, plans.Filter(members, size, (large,))) == ["m3000", "m3001"]
        assert shown(graph, plans.Top(members, size, n=2)) == ["m3001", "m3000"]
        assert shown(graph, plans.Total(members, size, average=True)) == ["1501"]
        assert most_rows() < 10
        assert [offer.count for offer in graph.offers(members)] == [3001, 3001]
        assert most_rows() < 50


def test_a_result_that_the_server_cuts_silently_is_fetched_in_pages(oxigraph, web_server):
    oxigraph.load(PREFIXES + "".join(f':m{n} :joined :hub ; rdfs:label "Member {n}" .\n' for n in range(250)))

    def capped(request):
        reply = json.loads(oxigraph.relay(request)[2])
        del reply["results"]["bindings"][100:]
        return 200, {}, reply

    with open_graph("sparql+" + web_server(capped).url) as graph:
        assert shown(graph, follow(start("hub"), "joined", Direction.IN)) == [
            f"Member {n}" for n in range(250)
        ]


def test_changes_at_the_endpoint_show_once_the_names_are_stale(graph_of, oxigraph, monkeypatch):
    monkeypatch.setattr(graph_module, "_FRESH", -1)
    graph = graph_of(':a rdfs:label "Before" .')
    assert graph.search("before")
    oxigraph.load(PREFIXES + ':a rdfs:label "After" .')
    assert [match.text for match in graph.search("after")] == ["After"]


@pytest.mark.parametrize(
    "text", ["\\u0022 } DROP ALL #", "\\", '"""', "a\rb\x00", "> . ?s ?p ?o . <", "\\U00000022"]
)
def test_any_text_stays_text(graph_of, text):
    graph = graph_of(f":a :note {json.dumps(text)} . :b :note 'other' .")
    assert graph.lookup(text) == [Node(EX + "a")]
    assert graph.nodes([EX + text, "\ud800"]) == []
    assert shown(graph, follow(start("a"), text)) == []
