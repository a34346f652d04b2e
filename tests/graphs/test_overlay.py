from pathlib import Path

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.answering.fact_text import fact_line
from factwalk.answering.mentions import link
from factwalk.errors import InputError
from factwalk.graphs import plans
from factwalk.graphs.evidence import evidence
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.overlay import OverlaidGraph, Overlay
from factwalk.graphs.plans import Direction, Follow, OfType, Start
from factwalk.graphs.terms import Fact, Literal, Node, Relation
from factwalk.testing.graph_contract import GraphContract

NODES = """~id,~label,name,badge,pay:int,alias,team,surname
ada,Clerk,Ada Lindqvist,QX-71,91234,Nightjar,Ledger,Lindqvist
bo,Clerk,Bo Okafor,QX-72,81234,,Nightshift,Okafor
QX-73,Clerk,Cy Marsh,QX-73,71234,,Ledger,Marsh
nyc,Office,New York City,,,,QX-72,
"""
EDGES = """~id,~from,~to,~label,since:int,bonus:int
1,ada,nyc,WRK_AT,2019,5551
2,bo,nyc,WRK_AT,2021,5552
3,QX-73,nyc,WRK_AT,2022,5553
4,ada,bo,REPORTED,,
"""
WORKS_AT = Relation("WRK_AT")
HIDING = '[overlay]\nhidden = ["Badge", "pay", "alias", "reported", "bonus"]'


@pytest.fixture
def overlaid():
    """Opens a small staff graph under this factwalk.toml."""
    (folder := Path("staff")).mkdir()
    (folder / "nodes.csv").write_text(NODES, encoding="utf-8")
    (folder / "edges.csv").write_text(EDGES, encoding="utf-8")
    opened = []

    def overlaid(settings):
        Path("factwalk.toml").write_text(settings, encoding="utf-8")
        opened.append(open_graph("staff"))
        return opened[-1]

    yield overlaid
    for graph in opened:
        graph.close()


def everything(graph):
    """All that a caller can learn by walking the whole graph, as text."""
    nodes = tuple(graph.all_nodes())
    offers = graph.offers(Start(nodes), 10)
    steps = [Follow(Start(nodes), offer.relation, offer.direction) for offer in offers]
    texts = ("QX", "Nightjar", "Ada", "Cy Marsh", "Lindqvist")
    seen = [nodes, offers, graph.relations(nodes), graph.stats(), list(graph.members("Clerk"))]
    seen += [[graph.search(text), graph.find(text, [text])] for text in texts]
    return repr(seen + [[graph.evaluate(step), evidence(graph, step)] for step in steps])


def found(graph, text):
    return [(type(match.term), str(match.term), match.text) for match in graph.search(text)]


class TestOverlaid(GraphContract):
    plans_per_graph = 30

    @pytest.fixture
    def make_graph(self):
        def make(facts, nodes):
            secrets = [Fact(node, Relation("secret"), Literal("xylophone")) for node in nodes]
            overlay = Overlay(("secret",), {"knows": ("is a friend of",)}, {"Zürich": ("Turicum",)})
            return OverlaidGraph(MemoryGraph([*facts, *secrets], nodes), overlay)

        return make


def test_nothing_hidden_can_be_seen(overlaid):
    secrets = ("badge", "QX-71", "QX-73", "pay", "91234", "Nightjar", "REPORTED", "bonus", "5551")
    plain, graph = everything(overlaid("")), overlaid(HIDING)
    assert [secret for secret in secrets if secret not in plain] == []
    with graph.snapshot() as view:
        assert [secret for secret in secrets if secret in everything(view) + everything(graph)] == []
        assert "2019" in everything(view)


def test_a_value_stays_where_a_visible_property_has_it(overlaid):
    graph = overlaid(HIDING)
    assert found(graph, "QX-72") == [(Literal, "QX-72", "QX-72")]
    assert list(map(str, graph.lookup("QX-72"))) == ["New York City"]
    assert graph.lookup("QX-71") == graph.lookup("QX-73") == graph.lookup("91234") == []


def test_a_plan_cannot_read_what_is_hidden(overlaid):
    staff = Follow(OfType("Office"), WORKS_AT, Direction.IN)
    bonus = plans.Condition(plans.Comparison.GREATER, Literal.of_number(0))
    prying = [
        Follow(staff, Relation("pay")),
        plans.Top(staff, plans.Property(Relation("pay"))),
        plans.Reach(staff, Relation("REPORTED")),
        plans.Qualifier(staff, "bonus"),
        plans.Total(staff, plans.EdgeValue("bonus")),
        Follow(staff, WORKS_AT, where=(("bonus", bonus),)),
    ]
    plain, graph = overlaid(""), overlaid(HIDING)
    assert all(plain.evaluate(plan).terms for plan in prying)
    assert not any(graph.evaluate(plan).terms for plan in prying)


def test_statistics_leave_out_what_is_hidden(overlaid):
    stats = overlaid(HIDING).stats()
    assert stats.relations == {"name": 4, "team": 4, "surname": 3, "WRK_AT": 3}
    assert (stats.nodes, stats.edges, stats.properties) == (4, 3, 11)


def test_a_node_whose_id_is_hidden_can_still_be_walked(overlaid):
    graph = overlaid(HIDING)
    [cy] = graph.lookup("Cy Marsh")
    assert cy.id.startswith("hidden-")
    with graph.snapshot() as view:
        assert view.nodes([cy.id]) == [cy]
        assert list(map(str, view.evaluate(Follow(Start((cy,)), WORKS_AT)).terms)) == ["New York City"]


def test_a_hidden_name_gives_way(overlaid):
    graph = overlaid('[overlay]\nhidden = "name"\nnames.Office = "team"')
    assert [node.name for node in graph.nodes(["ada", "nyc"])] == ["ada", "QX-72"]
    assert "Ada" not in everything(graph)


def test_types_go_when_the_property_that_may_give_them_is_hidden():
    ada = Node("ada", "Ada", ("Informant",))
    graph = OverlaidGraph(
        MemoryGraph([Fact(ada, Relation("type"), Literal("Informant"))]), Overlay(("type",))
    )
    assert "Informant" not in everything(graph) + repr(graph.types())
    assert graph.evaluate(OfType("Informant")).terms == ()


def test_an_iri_hides_a_relation_that_has_another_label():
    wage = Relation("http://example.org/P9", "wage")
    facts = [Fact(Node("ada"), wage, Literal("much")), Fact(Node("ada"), WORKS_AT, Node("nyc"))]
    stats = OverlaidGraph(MemoryGraph(facts), Overlay((wage.id,))).stats()
    assert (stats.relations, stats.edges, stats.properties) == ({"WRK_AT": 1}, 1, 0)


def test_a_type_is_named_and_found_by_its_own_property(overlaid):
    graph = overlaid('[overlay.names]\nclerk = ["alias", "badge"]')
    assert [node.name for node in graph.nodes(["ada", "bo", "nyc"])] == ["Nightjar", "QX-72", "New York City"]
    assert found(graph, "QX-72")[:2] == [(Node, "QX-72", "QX-72"), (Literal, "QX-72", "QX-72")]
    assert found(graph, "Ada Lindqvist")[0] == (Node, "Nightjar", "Ada Lindqvist")


def test_wording_is_an_alias_and_evidence_keeps_the_stored_spelling(overlaid):
    graph = overlaid('[overlay.wording]\nWRK_AT = ["works at", "is based in"]')
    start = Start((Node("ada"),))
    [offer] = [offer for offer in graph.offers(start) if offer.relation == WORKS_AT]
    assert offer.relation.aliases == ("works at", "is based in")
    [fact] = evidence(graph, Follow(start, offer.relation))
    assert str(fact.relation) == "WRK_AT"
    assert " works at: " in fact_line(fact, 40)


def test_a_misspelt_hidden_name_is_reported(overlaid):
    [note] = overlaid("[overlay]\nhidden = ['WRK_AT', 'bonus', 'slary']").advice()
    assert "'slary'" in note


def test_a_synonym_links_to_the_stored_name_or_value(overlaid):
    graph = overlaid(
        '[overlay.synonyms]\n"New York City" = ["Big Apple"]\nLedger = "accounts"\nParis = "Paname"'
    )
    assert found(graph, "big apple") == [(Node, "New York City", "Big Apple")]
    mentions = link("Who in accounts works in the Big Apple?", graph)
    assert {m.text: str(m.terms[0]) for m in mentions} == {"Big Apple": "New York City", "accounts": "Ledger"}
    [note] = graph.advice()
    assert "'Paris'" in note


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("overlay = 3", "not a table"),
        ("[overlay]\nhide = ['pay']", "unknown key 'hide'"),
        ("[overlay]\nhidden = [1]", "overlay.hidden"),
        ("[overlay]\nnames = 'badge'", r"\[overlay.names\]"),
        ("[overlay.wording]\nWRK_AT = ''", "'WRK_AT' under"),
        ("[overlay.wording]\nhidden = ['pay']", "Move it up"),
        ("[overlay]\nhidden = ['badge']\nnames.Clerk = 'badge'", "both names 'Clerk' and is hidden"),
    ],
)
def test_a_bad_overlay_is_refused_with_its_file(overlaid, settings, message):
    with pytest.raises(InputError, match=message) as caught:
        overlaid(settings)
    assert "factwalk.toml" in str(caught.value)


def test_the_stores_file_is_within_reach_unless_something_is_hidden(overlaid):
    assert overlaid("[overlay.wording]\nWRK_AT = 'works at'").path.is_file()
    assert overlaid(HIDING).path is None


def test_a_name_that_was_copied_from_a_hidden_column_cannot_be_read():
    (folder := Path("firm")).mkdir()
    (folder / "clerks.csv").write_text(
        "id,first name,last name\nc1,Ada,Quill\nc2,Bo,Marsh\n", encoding="utf-8"
    )
    (folder / "sites.csv").write_text("id,name\nx1,Dock\nx2,Yard\n", encoding="utf-8")
    name, full = Relation("name"), Start((Literal("Ada Quill"),))
    is_full = (plans.Condition(plans.Comparison.EQUAL, Literal("Ada Quill")),)
    some = (plans.Condition(plans.Comparison.GREATER, Literal.of_number(0)),)

    def seen(graph):
        rows = OfType("clerk")
        prying = [
            Follow(rows, name),
            Follow(full, name, Direction.IN),
            plans.Reach(rows, name, Direction.BOTH),
            plans.Filter(rows, plans.Property(name), is_full),
            plans.Filter(rows, plans.Degree(name, among=full), some),
            plans.Filter(full, plans.Degree(name, Direction.IN), some),
        ]
        cells = [value for run in graph.column(graph.handles(rows, 9).rows, name) for value in run.values]
        found = [
            graph.search("Quill"),
            graph.lookup("Ada Quill"),
            graph.offers(full),
            graph.relations(full.terms),
        ]
        return [*(graph.evaluate(plan).terms for plan in prying), cells, *found]

    with open_graph("firm") as plain:
        assert all(seen(plain))
    Path("factwalk.toml").write_text('[overlay]\nhidden = "last name"', encoding="utf-8")
    with open_graph("firm") as graph:
        assert not any(seen(graph))
        everyone = Start(tuple(graph.all_nodes()))
        assert "Quill" not in repr(
            [graph.offers(everyone, 9), graph.search("Ada"), graph.find("Ada", ["Ada"])]
        )
        assert sorted(map(str, everyone.terms)) == ["Ada", "Bo", "Dock", "Yard"]
        assert sorted(map(str, graph.evaluate(Follow(everyone, name)).terms)) == ["Dock", "Yard"]
        assert graph.stats().relations["name"] == 2
        assert graph.search("Ada")
