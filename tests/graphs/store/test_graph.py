import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from factwalk.errors import Cancelled
from factwalk.graphs.plans import (
    Comparison,
    Condition,
    Count,
    Degree,
    Direction,
    Filter,
    Follow,
    Intersect,
    OfType,
    Property,
    Reach,
    Start,
    Subtract,
)
from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import by_value, offers, query
from factwalk.graphs.terms import Literal, Node, Relation
from factwalk.metering import Meter
from factwalk.testing.graph_contract import GraphContract

LINK = Relation("link")


class TestStore(GraphContract):
    @pytest.fixture
    def make_graph(self, store_of):
        def records(facts, nodes):
            for node in nodes:
                yield NodeRecord(Ref(node.id), node.types)
                yield FactRecord(Ref(node.id), "name", Literal(node.name))
            for fact in facts:
                end = Ref(fact.object.id) if isinstance(fact.object, Node) else fact.object
                yield FactRecord(Ref(fact.subject.id), fact.relation.id, end, fact.qualifiers)

        return lambda facts, nodes: store_of(records(facts, nodes))


class TestStoreWithLargeSets(TestStore):
    """Lower thresholds send the same small graphs down the paths that hubs take."""

    plans_per_graph = 60

    @pytest.fixture(autouse=True)
    def thresholds(self, monkeypatch):
        monkeypatch.setattr(query, "SMALL", 3)
        monkeypatch.setattr(query, "_PAIRS", 2)
        monkeypatch.setattr(query, "_FEW_FACTS", 8)
        monkeypatch.setattr(by_value, "_FEW", 30)
        monkeypatch.setattr(offers, "_HUB", 4)
        monkeypatch.setattr(offers, "_HUB_PER_MEMBER", 0)
        monkeypatch.setattr(offers, "_LISTED", 7)


def edge(subject, object, **options):
    return FactRecord(Ref(subject), "link", Ref(object), **options)


def star(spokes):
    for n in range(spokes):
        yield NodeRecord(Ref(f"n{n}"), ("Spoke",))
        yield edge(f"n{n}", "hub")


def test_an_undirected_relation_is_one_offer_and_each_edge_counts_once(store_of):
    store = store_of(edge(*ends, undirected=True) for ends in ("ab", "ca", "ba", "bc", "ac"))
    a, ab = Start((Node("a"),)), Start((Node("a"), Node("b")))
    [offer] = store.offers(a)
    assert (offer.direction, offer.count) == (Direction.BOTH, 2)
    assert {(fact.subject.id, fact.object.id) for fact in offer.samples} == {("a", "b"), ("c", "a")}
    assert [offer.count for offer in store.offers(ab)] == [3]
    assert store.relations([Node("a")]) == [(LINK, Direction.BOTH)]
    assert store.stats().edges == 3


def test_steps_beside_a_hub_do_not_read_it(store_of):
    store = store_of(star(5000))
    hub, few = Start((Node("hub"),)), Start((Node("n7"), Node("n4900")))
    spokes = Follow(hub, LINK, Direction.IN)
    unlinked = Filter(
        spokes, Degree(LINK, Direction.IN), (Condition(Comparison.EQUAL, Literal.of_number(0)),)
    )
    with store.snapshot() as graph:
        assert not graph.evaluate(unlinked, limit=1).complete
        assert graph.evaluate(Count(spokes)).terms == (Literal.of_number(5000),)
        assert [(offer.count, len(offer.samples)) for offer in graph.offers(hub)] == [(5000, 3)]
        assert not graph.evaluate(OfType("Spoke"), limit=1).complete

        # Reading the hub would take several of SQLite's instructions for each spoke.
        hundreds = []
        meter = Meter()
        meter.cancel.is_set = lambda: hundreds.append(1)
        with pytest.MonkeyPatch.context() as patch, meter.running():
            patch.setattr("factwalk.graphs.store.database._STEPS_BETWEEN_CHECKS", 100)
            assert graph.evaluate(Intersect(spokes, few)).terms == few.terms
            assert graph.evaluate(Subtract(few, spokes)).terms == ()
            assert graph.evaluate(Intersect(few, OfType("Spoke"))).terms == few.terms
            assert len(graph.facts(Follow(hub, LINK, Direction.IN, target=few))) == 2
            assert graph.evaluate(Intersect(few, unlinked)).terms == few.terms
            assert len(graph.facts(Follow(unlinked, LINK, Direction.BOTH, target=few))) == 0
            assert len(graph.evaluate(spokes, limit=30).terms) == 30
            assert graph.relations(hub.terms) == [(LINK, Direction.IN)]
        assert len(hundreds) < 100
    assert len(set(store.members("Spoke"))) == 5000


def test_a_huge_set_is_sampled_for_offers_but_counted_exactly(store_of, monkeypatch):
    monkeypatch.setattr(offers, "_SAMPLE", 50)
    monkeypatch.setattr(offers, "_SAMPLED_FROM", 1100)
    sizes = (FactRecord(Ref(f"n{n}"), "size", Literal.of_number(n)) for n in range(1100, 1200))
    store = store_of([*star(1200), *sizes])
    spokes = Follow(Start((Node("hub"),)), LINK, Direction.IN)
    # Only the last members have a size.
    link, size = store.offers(spokes)
    assert (link.count, link.complete, size.relation.id, size.complete) == (50, False, "size", False)
    assert store.evaluate(Count(Follow(spokes, size.relation))).terms == (Literal.of_number(100),)


def test_a_filter_on_a_hub_is_counted_from_the_values(store_of, monkeypatch):
    monkeypatch.setattr(query, "SMALL", 3)
    monkeypatch.setattr(by_value, "_FEW", 5)
    # Some spokes have two sizes that pass, and some sizes belong to no spoke.
    sizes = [(f"n{n}", n % 50) for n in range(220)] + [(f"n{n}", 48) for n in range(40, 55)]
    store = store_of([*star(200), *(FactRecord(Ref(id), "size", Literal.of_number(n)) for id, n in sizes)])
    bounds = ((Comparison.GREATER, 40), (Comparison.LESS, 49))
    conditions = tuple(Condition(comparison, Literal.of_number(n)) for comparison, n in bounds)
    expected = len({id for id, size in sizes if 40 < size < 49 and int(id[1:]) < 200})
    for spokes in (OfType("Spoke"), Follow(Start((Node("hub"),)), LINK, Direction.IN)):
        passing = Filter(spokes, Property(Relation("size")), conditions)
        with store.snapshot() as graph:
            assert by_value.count_passing(query.PlanQuery(graph.reader), passing) == expected
            assert graph.evaluate(Count(passing)).terms == (Literal.of_number(expected),)


def test_a_running_query_can_be_cancelled(store_of):
    store = store_of(edge(f"n{n}", f"n{n + 1}") for n in range(6000))
    chain = Count(Reach(Start((Node("n0"),)), LINK))

    class AfterTheCallBegins(threading.Event):
        def is_set(self):
            was_set = super().is_set()
            self.set()
            return was_set

    with Meter(cancel=AfterTheCallBegins()).running(), pytest.raises(Cancelled):
        store.evaluate(chain)
    assert store.evaluate(chain).terms == (Literal.of_number(6000),)


def test_a_snapshot_does_not_see_later_imports_but_the_store_does(store_of, add):
    store = store_of([edge("a", "b")])
    step = Follow(Start((Node("a"),)), LINK)
    assert store.evaluate(step).terms == (Node("b"),)
    with store.snapshot() as graph:
        add([edge("a", "c")])
        assert graph.stats().edges == 1
        assert graph.evaluate(step).terms == (Node("b"),)
    assert store.evaluate(step).terms == (Node("b"), Node("c"))


def test_threads_share_a_store(store_of):
    store = store_of(edge(f"n{n}", f"n{n + 1}") for n in range(100))
    with ThreadPoolExecutor(8) as pool:
        results = pool.map(lambda n: store.evaluate(Follow(Start((Node(f"n{n}"),)), LINK)).terms, range(100))
        assert list(results) == [(Node(f"n{n + 1}"),) for n in range(100)]


def test_text_that_cannot_be_stored_matches_nothing(store_of):
    store = store_of([edge("a\0b", "c")])
    assert store.nodes(["a\0b", "a", "\ud800"]) == [Node("a\0b")]
    assert store.lookup("\ud800") == store.search("\ud800") == store.find("\ud800", ["\ud800"]) == []
    assert store.evaluate(Count(OfType("\ud800"))).terms == (Literal.of_number(0),)
