import pytest

from factwalk import InputError, open_graph
from factwalk.graphs import plans
from factwalk.graphs.evidence import evidence
from factwalk.graphs.plans import Comparison, Condition, Direction, Follow, Start
from factwalk.graphs.terms import Kind, Literal, Node, Relation
from factwalk.graphs.wikidata import graph as graph_module
from factwalk.graphs.wikidata import items as items_module
from factwalk.graphs.wikidata.claims import DIRECT, ENTITY


def items(*ids):
    return Start(tuple(Node(ENTITY + id) for id in ids))


def follow(source, property, direction=Direction.OUT, **options):
    return Follow(source, Relation(DIRECT + property), direction, **options)


def shown(graph, plan):
    return [str(term) for term in graph.evaluate(plan).terms]


def test_labels_fall_back_from_the_language_to_mul_to_english_to_the_id(wikibase, monkeypatch):
    assert shown(wikibase.open(), items("Q1", "Q2", "Q3", "Q4")) == [
        "Ilse Varga",
        "Tomas Reed",
        "Lakeport",
        "Q4",
    ]
    monkeypatch.setenv("FACTWALK_LANGUAGE", "de")
    graph = wikibase.open()
    assert shown(graph, items("Q2", "Q3")) == ["T. Reed", "Seehafen"]
    assert [node.types for node in graph.lookup("Q1")] == [("Mensch",)]
    assert [offer.relation.name for offer in graph.offers(items("Q4"))] == ["named after"]


def test_offers_leave_out_external_identifiers_by_their_type_and_wikibases_own_triples(wikibase):
    offers = wikibase.open().offers(items("Q1"))
    assert {(o.relation.name, o.direction): [str(f.object) for f in o.samples] for o in offers} == {
        ("description", "out"): ["politician"],
        ("instance of", "out"): ["human"],
        ("place of birth", "out"): ["Lakeport"],
        ("father", "out"): ["unknown value"],
        ("tax ID rule", "out"): ["none"],
        ("date of birth", "out"): ["1961"],
        ("head of government", "in"): ["Ilse Varga"],
    }
    assert offers[-1].samples[0].qualifiers == (("start time", Literal("2020-05-04T00:00:00Z", Kind.DATE)),)


def test_a_condition_on_qualifiers_reaches_past_the_best_rank_but_not_to_deprecated_statements(wikibase):
    graph = wikibase.open()
    before = (("start time", Condition(Comparison.LESS, Literal("2000", Kind.NUMBER))),)
    earlier = follow(items("Q3"), "P6", where=before)
    assert shown(graph, earlier) == ["Tomas Reed"]
    assert [(key, str(value)[:4]) for f in evidence(graph, earlier) for key, value in f.qualifiers] == [
        ("start time", "1998")
    ]
    assert shown(graph, follow(items("Q3"), "P6")) == ["Ilse Varga"]
    assert shown(graph, plans.Qualifier(follow(items("Q3"), "P6"), "start time")) == ["2020-05-04T00:00:00Z"]


def test_a_year_is_not_shown_as_the_first_of_january(wikibase):
    graph, born = wikibase.open(), follow(items("Q1", "Q2"), "P569")
    assert shown(graph, born) == ["1961", "1950-01-01T00:00:00Z"]
    assert [str(fact.object) for fact in evidence(graph, born)] == ["1961", "1950-01-01T00:00:00Z"]


def amount(item, property, size, unit, si=None):
    value = f'"{size}"^^xsd:decimal'
    normal = f"; psn:{property} [ wikibase:quantityAmount {si} ; wikibase:quantityUnit wd:Q70 ]" if si else ""
    return f"""wd:{item} wdt:{property} {value} ; p:{property} [ wikibase:rank wikibase:NormalRank ;
        ps:{property} {value} ;
        psv:{property} [ wikibase:quantityAmount {size} ; wikibase:quantityUnit wd:{unit} ]
        {normal} ] ."""


def test_amounts_compare_in_the_propertys_usual_metric_unit(wikibase):
    data = [amount("Q1", "P2046", 3, "Q71", 3e6), amount("Q2", "P2046", 2, "Q71", 2e6)]
    data += [amount("Q3", "P2046", 500, "Q72", 2023428), 'wd:Q71 rdfs:label "square kilometre"@en .']
    data += [
        amount(*each)
        for each in [("Q1", "P2139", 5, "Q80"), ("Q2", "P2139", 7, "Q80"), ("Q3", "P2139", 90, "Q81")]
    ]
    graph, three = wikibase.open("".join(data)), items("Q1", "Q2", "Q3")
    area = plans.Property(Relation(DIRECT + "P2046"))
    assert shown(graph, plans.Top(three, area, n=3)) == ["Ilse Varga", "Lakeport", "Tomas Reed"]
    assert shown(graph, plans.Total(three, area)) == ["7.023428"]
    [fact] = graph.facts(follow(items("Q3"), "P2046"))
    assert (str(fact.object), [(k, str(v)) for k, v in fact.qualifiers]) == (
        "2.023428",
        [("unit", "square kilometre")],
    )
    assert shown(graph, follow(Start((fact.object,)), "P2046", Direction.IN)) == ["Lakeport"]
    richest = graph.evaluate(plans.Top(three, plans.Property(Relation(DIRECT + "P2139"))))
    assert (list(map(str, richest.terms)), richest.complete) == (["Tomas Reed"], False)


def test_types_cost_no_request_and_a_class_can_still_be_listed(wikibase):
    graph = wikibase.open()
    assert (graph.types(), wikibase.endpoint.requests) == ({}, [])
    assert shown(graph, plans.OfType("human")) == ["Ilse Varga", "Tomas Reed"]


def test_a_hub_is_bounded_and_says_so(wikibase, monkeypatch):
    monkeypatch.setattr(items_module.Items, "bound", 20)
    monkeypatch.setattr(graph_module.WikidataGraph, "most_counted", 25)
    monkeypatch.setattr(items_module, "_MOST_INCOMING", 5)
    graph = wikibase.open("".join(f"wd:Q{n} wdt:P19 wd:Q3 ; wdt:P22 wd:Q2 ." for n in range(100, 130)))
    natives = follow(items("Q3"), "P19", Direction.IN)
    for plan in (natives, plans.Count(natives), follow(natives, "P22")):
        assert not graph.evaluate(plan).complete, plan
    humans = graph.evaluate(plans.Count(plans.Intersect(natives, plans.OfType("human"))))
    assert (humans.terms, humans.complete) == ((Literal.of_number(2),), True)
    assert {(o.relation.name, o.complete) for o in graph.offers(items("Q3"))} == {
        ("head of government", True),
        ("place of birth", False),
        ("named after", True),
    }


def test_only_a_small_copy_is_counted(wikibase, monkeypatch):
    assert wikibase.open().stats().relations["place of birth"] == 2
    monkeypatch.setattr(graph_module, "_TRIPLES_IN_STATS", 10)
    with pytest.raises(InputError, match="too large to count"):
        wikibase.open().stats()


@pytest.mark.parametrize(
    ("variable", "value", "message"),
    [
        ("LANGUAGE", 'en" }', "language setting"),
        ("WIKIDATA_CONTACT", "me\r\nX: y", "wikidata_contact"),
        ("WIKIDATA_ENDPOINT", "mirror", "not a usable URL"),
    ],
)
def test_an_unusable_setting_is_bad_input(wikibase, monkeypatch, variable, value, message):
    monkeypatch.setenv(f"FACTWALK_{variable}", value)
    with pytest.raises(InputError, match=message):
        open_graph("wikidata")
