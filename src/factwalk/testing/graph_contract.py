"""The tests that every `Graph` must pass. Subclass the suite and say how to build one:

    class TestMyGraph(GraphContract):
        @pytest.fixture
        def make_graph(self, tmp_path):
            return lambda facts, nodes: MyGraph.load(tmp_path, facts, nodes)

A back end may keep names and types as facts of its own, since the suite looks only at the relations it gave.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from random import Random

import pytest

from factwalk.errors import Cancelled
from factwalk.graphs import plans
from factwalk.graphs.base import Graph
from factwalk.graphs.plans import Direction, Follow, OfType, Start
from factwalk.graphs.terms import Fact, Kind, Literal, Node, Term
from factwalk.graphs.view import TableView, UnknownTable
from factwalk.graphs.view.provenance import support
from factwalk.metering import Meter
from factwalk.testing.naive import Naive
from factwalk.testing.random_plans import NAMESPACE, RELATIONS, RandomPlans, Sample, random_graph, relation
from factwalk.testing.random_queries import random_query, random_tables

MakeGraph = Callable[[Sequence[Fact], Sequence[Node]], Graph]

ADA = Node(NAMESPACE + "ada", "Ada Lindqvist", ("Person",))
NAMESAKE = Node(NAMESPACE + "ada2", "Ada Lindqvist", ("Boat",))
BRUNO = Node(NAMESPACE + "bruno", "Bruno Okafor", ("Person", "Pilot"))
ZURICH = Node(NAMESPACE + "zurich", "Zürich", ("City",))
ODD = Node(NAMESPACE + "odd", 'O\'Neil "AND" {x} \\ (a*) OR\nNOT ~b: %_;--', ("Person",))
LONER = Node(NAMESPACE + "loner", "Lighthouse", ("Building",))
NODES = (ADA, NAMESAKE, BRUNO, ZURICH, ODD, LONER)

LIVES_IN, VISITED, BORN, BADGE = map(relation, ("lives_in", "visited", "born", "badge"))
BIRTHDAY, CODE = Literal("1961-08-04", Kind.DATE), Literal("INV-1043")
FACTS = (
    Fact(ADA, LIVES_IN, ZURICH),
    Fact(BRUNO, LIVES_IN, ZURICH),
    Fact(ODD, LIVES_IN, ZURICH),
    Fact(NAMESAKE, VISITED, ZURICH),
    Fact(ADA, BORN, BIRTHDAY),
    Fact(BRUNO, BADGE, CODE),
    Fact(ODD, BADGE, Literal(ODD.name + "!")),
)


class GraphContract:
    """Set `has_qualifiers` to false for a back end whose facts carry none.

    Set `has_types` to false for one whose nodes have none.
    Set `has_years` to false for one that cannot hold a date that is only a year.
    Set `types_are_nodes` for one in which, as in RDF, a type is a node and an edge leads to it.
    """

    has_qualifiers = True
    has_types = True
    has_years = True
    types_are_nodes = False
    plans_per_graph = 90

    @pytest.fixture
    def make_graph(self) -> MakeGraph:
        """A function from facts, and all their nodes, to a graph that holds them. A test calls it once."""
        raise NotImplementedError("Give the subclass a make_graph fixture.")

    @pytest.fixture
    def graph(self, make_graph: MakeGraph) -> Iterator[Graph]:
        sample = self._held(Sample(FACTS, NODES))
        with make_graph(sample.facts, sample.nodes) as graph:
            yield graph

    def _held(self, sample: Sample) -> Sample:
        """As much of a sample as the back end can hold."""
        if self.has_types:
            return sample
        bare: dict[Term, Node] = {node: replace(node, types=()) for node in sample.nodes}
        facts = (
            replace(f, subject=bare[f.subject], object=bare.get(f.object, f.object)) for f in sample.facts
        )
        return Sample(tuple(facts), tuple(bare.values()))

    def test_nodes_come_in_the_order_asked_with_names_and_types(self, graph: Graph) -> None:
        found = graph.nodes([BRUNO.id, NAMESPACE + "absent", LONER.id, ODD.id])
        assert list(map(_whole, found)) == list(
            map(_whole, self._held(Sample((), (BRUNO, LONER, ODD))).nodes)
        )

    def test_relations_lead_out_of_nodes_and_in_to_nodes_and_literals(self, graph: Graph) -> None:
        def around(*terms: Term) -> set[tuple[str, Direction]]:
            return {
                (str(r), way) for r, way in graph.relations(terms) if r in (LIVES_IN, VISITED, BORN, BADGE)
            }

        assert around(ADA) == {("lives_in", Direction.OUT), ("born", Direction.OUT)}
        assert around(ZURICH, CODE) == {(name, Direction.IN) for name in ("lives_in", "visited", "badge")}
        assert around(LONER) == around() == set()

    def test_facts_keep_their_stored_direction(self, graph: Graph) -> None:
        assert Counter(graph.follow([ZURICH], LIVES_IN, Direction.IN)) == Counter(FACTS[:3])
        assert list(graph.follow([ZURICH], LIVES_IN, Direction.OUT)) == []
        assert list(graph.follow([BIRTHDAY], BORN, Direction.IN)) == [Fact(ADA, BORN, BIRTHDAY)]
        assert list(graph.follow([Literal(BIRTHDAY.text)], BORN, Direction.IN)) == []

    def test_parallel_edges_stay_apart(self, make_graph: MakeGraph) -> None:
        if not self.has_qualifiers:
            pytest.skip("This back end has no qualifiers.")
        trips = [Fact(ADA, VISITED, ZURICH, (("days", Literal(n, Kind.NUMBER)),)) for n in ("2", "5")]
        step = Follow(Start((ADA,)), VISITED)
        with make_graph(trips, [ADA, ZURICH]) as graph:
            assert Counter(graph.facts(step)) == Counter(trips)
            assert graph.evaluate(step).terms == (ZURICH,)
            assert graph.evaluate(plans.Total(step, plans.EdgeValue("days"))).terms == (Literal.of_number(7),)

    def test_search_finds_namesakes_parts_of_names_and_text(self, graph: Graph) -> None:
        assert {match.term for match in graph.search("ada lindqvist")[:2]} == {ADA, NAMESAKE}
        assert [(match.term, match.text) for match in graph.search("Okafor")] == [(BRUNO, BRUNO.name)]
        assert graph.search(CODE.text)[0].term == CODE
        assert len(graph.search("Lindqvist", limit=1)) == 1
        assert graph.search("xylophone") == graph.search("") == []

    def test_query_syntax_in_text_stays_text(self, graph: Graph) -> None:
        assert ODD in [match.term for match in graph.search(ODD.name)]
        assert graph.nodes([ODD.name]) == []
        assert graph.evaluate(OfType(ODD.name)).terms == ()
        assert graph.evaluate(Follow(Start((FACTS[-1].object,)), BADGE, Direction.IN)).terms == (ODD,)

    def test_find_covers_what_a_question_mentions(self, graph: Graph) -> None:
        found = graph.find("Does Bruno Okafor live in Zürich?", ["Bruno Okafor", "Zürich", "live"])
        assert {BRUNO, ZURICH} <= {match.term for match in found}

    def test_lookup_goes_by_id_value_or_name(self, graph: Graph) -> None:
        assert graph.lookup(ADA.id) == [ADA]
        assert graph.lookup(CODE.text) == [BRUNO]
        assert set(graph.lookup(ADA.name)) == {ADA, NAMESAKE}
        assert graph.lookup("INV-1048") == []

    def test_types_and_stats(self, graph: Graph) -> None:
        if not self.has_types:
            pytest.skip("This back end has no types.")
        assert graph.types() == Counter(type for node in NODES for type in node.types)
        assert set(graph.members("Person")) == {ADA, BRUNO, ODD}
        stats = graph.stats()
        nodes, edges = (6 + 5, 4 + 7) if self.types_are_nodes else (6, 4)
        assert (stats.nodes, stats.edges, stats.types) == (nodes, edges, graph.types())
        assert stats.relations.items() >= Counter(fact.relation.name for fact in FACTS).items()
        assert stats.edges + stats.properties == sum(stats.relations.values())

    def test_a_limit_cuts_only_what_is_returned_and_says_so(self, graph: Graph) -> None:
        residents = Follow(Start((ZURICH,)), LIVES_IN, Direction.IN)
        whole, cut = graph.evaluate(residents, limit=3), graph.evaluate(residents, limit=2)
        assert (whole.complete, cut.complete, cut.terms) == (True, False, whole.terms[:2])
        assert graph.evaluate(plans.Count(residents), limit=1).terms == (Literal.of_number(3),)
        assert graph.facts(residents, limit=2) == graph.facts(residents)[:2]

    def test_calls_are_metered_and_can_be_cancelled(self, graph: Graph) -> None:
        with graph.snapshot() as view, Meter().running() as meter:
            assert view.evaluate(Follow(Start((ADA,)), LIVES_IN)).terms == (ZURICH,)
            assert meter.usage.graph_calls > 0
            meter.cancel.set()
            with pytest.raises(Cancelled):
                view.evaluate(Follow(Start((BRUNO,)), LIVES_IN))

    @pytest.mark.parametrize("seed", range(6))
    def test_random_plans_mean_what_a_naive_evaluation_says(self, make_graph: MakeGraph, seed: int) -> None:
        random = Random(seed)
        sample = self._held(random_graph(random, qualifiers=self.has_qualifiers, years=self.has_years))
        naive = Naive(sample)
        generator = RandomPlans(random, sample, naive.evaluate)
        with make_graph(sample.facts, sample.nodes) as graph:
            for _ in range(self.plans_per_graph):
                plan = generator.plan(random.randint(0, 4))
                result = graph.evaluate(plan)
                assert result.complete, plan
                assert Counter(result.terms) == Counter(naive.evaluate(plan)), plan
                assert graph.evaluate(plan, limit=2).terms == result.terms[:2], plan
                _check_nodes(result.terms, sample)
                if isinstance(plan, plans.Top):
                    scores = list(map(naive.scores(plan).__getitem__, result.terms))
                    assert scores == sorted(scores, reverse=True), plan

    @pytest.mark.parametrize("seed", range(6, 9))
    def test_random_steps_follow_and_offer_the_right_facts(self, make_graph: MakeGraph, seed: int) -> None:
        random = Random(seed)
        sample = self._held(random_graph(random, qualifiers=self.has_qualifiers, years=self.has_years))
        naive = Naive(sample)
        generator = RandomPlans(random, sample, naive.evaluate)
        with make_graph(sample.facts, sample.nodes) as graph:
            for _ in range(self.plans_per_graph // 3):
                step = generator.follow(random.randint(1, 3))
                facts = graph.facts(step)
                assert Counter(map(_unordered, facts)) == Counter(
                    {_unordered(f) for f, _ in naive.followed(step)}
                ), step
                _check_nodes([end for fact in facts for end in (fact.subject, fact.object)], sample)
                _check_offers(graph, naive, step.source, samples=random.randint(0, 4))

    @pytest.mark.parametrize("seed", range(9, 11))
    def test_random_queries_give_what_plain_sqlite_gives(self, make_graph: MakeGraph, seed: int) -> None:
        random = Random(seed)
        given, plain = random_tables(random, qualifiers=self.has_qualifiers)
        sample = self._held(given)
        with make_graph(sample.facts, sample.nodes) as graph, graph.snapshot() as snapshot, closing(plain):
            view = TableView(snapshot)
            if not self.has_types:
                with pytest.raises(UnknownTable):
                    view.run("SELECT * FROM sailor")
                return
            for number in range(self.plans_per_graph):
                sql = random_query(random, qualifiers=self.has_qualifiers)
                result = view.run(sql)
                assert _rounded(result.rows) == _rounded(plain.execute(sql)), sql
                assert result.complete and not result.cut, sql
                if number % 6 == 0:
                    facts = support(view, result).facts
                    own = [fact for fact in facts if fact.relation in {f.relation for f in sample.facts}]
                    assert facts and set(own) <= set(sample.facts), sql

    def test_a_column_says_when_its_rows_are_cut(self, graph: Graph) -> None:
        residents = Follow(Start((ZURICH,)), LIVES_IN, Direction.IN)
        assert [graph.handles(residents, limit).cut for limit in (2, 3)] == [True, False]
        rows = graph.handles(residents, 3).rows
        cells = [cell for run in graph.column(rows, BADGE) for cell in zip(run.rows, run.values, strict=True)]
        found = {graph.nodes_at([row])[0]: value for row, value in cells}
        assert found == {BRUNO: CODE.text, ODD: ODD.name + "!"}


def _rounded(rows: Iterable[Sequence[object]]) -> Counter[object]:
    return Counter(tuple(round(cell, 6) if isinstance(cell, float) else cell for cell in row) for row in rows)


def _whole(node: Node) -> tuple[str, str, list[str]]:
    return node.id, node.name, sorted(node.types)


def _unordered(fact: Fact) -> object:
    """Qualifiers are sorted by key, but the values under one key may come in any order."""
    keys = [key for key, _ in fact.qualifiers]
    assert keys == sorted(keys), fact
    return fact.subject, fact.relation, fact.object, frozenset(fact.qualifiers)


def _check_nodes(terms: Iterable[Term], sample: Sample) -> None:
    given = list(map(_whole, sample.nodes))
    assert [term for term in terms if isinstance(term, Node) and _whole(term) not in given] == []


def _check_offers(graph: Graph, naive: Naive, plan: plans.SetPlan, samples: int) -> None:
    offers = [offer for offer in graph.offers(plan, samples) if offer.relation in RELATIONS]
    expected = {
        (kind, direction): {_unordered(fact): far for fact, far in hops}
        for kind in RELATIONS
        for direction in (Direction.OUT, Direction.IN)
        if (hops := naive.followed(Follow(plan, kind, direction)))
    }
    assert Counter((offer.relation, offer.direction) for offer in offers) == Counter(expected.keys()), plan
    for offer in offers:
        far_ends = expected[offer.relation, offer.direction]
        shown = [far_ends[_unordered(fact)] for fact in offer.samples]
        assert offer.count == len(far_ends), plan
        assert len(shown) == len(set(shown)) == min(samples, len(set(far_ends.values()))), plan
    assert [offer for offer in graph.offers(plan, samples) if offer.relation in RELATIONS] == offers, plan
