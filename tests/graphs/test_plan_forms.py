"""A plan in words, as JSON, and as the facts that it rests on."""

import json
from random import Random

import pytest

from factwalk.errors import InputError
from factwalk.graphs.evidence import evidence
from factwalk.graphs.memory import MemoryGraph
from factwalk.graphs.plan_json import plan_from_json, plan_to_json
from factwalk.graphs.plan_text import describe
from factwalk.graphs.plans import Count, Direction, Exists, Follow, Property, Reach, Start, Top
from factwalk.graphs.terms import Fact, Node, Relation
from factwalk.testing.naive import Naive
from factwalk.testing.random_plans import RandomPlans, random_graph

FEEDS = Relation("feeds")
SPRING, BROOK, RIVER, POND, SEA = (Node(name) for name in ("spring", "brook", "river", "pond", "sea"))
CHAIN = [Fact(SPRING, FEEDS, BROOK), Fact(BROOK, FEEDS, RIVER), Fact(RIVER, FEEDS, SEA)]
GRAPH = MemoryGraph([*CHAIN, Fact(POND, FEEDS, RIVER)])


def test_words():
    sources = Follow(Start((RIVER,)), FEEDS, Direction.IN)
    assert (
        describe(Count(Top(sources, Property(Relation("depth")))))
        == "count of (river ← feeds [largest depth])"
    )


def test_a_transitive_step_rests_on_its_own_chain():
    assert set(evidence(GRAPH, Reach(Start((SPRING,)), FEEDS))) == set(CHAIN)


def test_a_no_rests_on_what_was_checked():
    assert evidence(GRAPH, Exists(Follow(Start((SPRING,)), FEEDS, target=Start((SEA,))))) == CHAIN[:1]


@pytest.mark.parametrize("seed", range(5))
def test_random_plans_survive_saving_and_rest_on_stored_facts(seed):
    random = Random(seed)
    sample = random_graph(random)
    graph, plans = (
        MemoryGraph(sample.facts, sample.nodes),
        RandomPlans(random, sample, Naive(sample).evaluate),
    )
    for _ in range(30):
        plan = plans.plan(3)
        restored = plan_from_json(json.loads(json.dumps(plan_to_json(plan))))
        assert (restored, describe(restored)) == (plan, describe(plan))
        assert set(evidence(graph, plan)) <= set(sample.facts)


@pytest.mark.parametrize("saved", [None, {"is": "Node", "id": "a"}, {"is": "Follow"}, {"is": "Sudo"}])
def test_what_is_no_plan_is_refused(saved):
    with pytest.raises(InputError, match="not a saved plan"):
        plan_from_json(saved)


def nested(depth):
    plan = {"is": "OfType", "type": "river"}
    for _ in range(depth):
        plan = {"is": "Unite", "left": plan, "right": {"is": "Start", "terms": []}}
    return plan


@pytest.mark.parametrize(
    "saved",
    [
        {"is": "Count", "source": 0},
        {"is": "Count", "source": {"is": "Count", "source": nested(0)}},
        {"is": "Count"},
        {"is": ["Count"]},
        {"is": "OfType", "type": "river", "limit": 1},
        {"is": "Start", "terms": ["sea"]},
        {"is": "Start", "terms": [{"is": "Literal", "text": 1}]},
        {"is": "Top", "source": nested(0), "measure": {"is": "Itself"}, "n": True},
        {"is": "Top", "source": nested(0), "measure": {"is": "EdgeValue", "key": "since"}},
        {"is": "Reach", "source": nested(0), "relation": {"is": "Relation", "id": "r"}, "direction": []},
        nested(5000),
    ],
)
def test_a_plan_with_a_wrong_type_or_depth_is_refused(saved):
    with pytest.raises(InputError, match="not a saved plan"):
        plan_from_json(saved)


def test_the_deepest_plan_that_is_taken_can_be_run():
    assert GRAPH.evaluate(plan_from_json(nested(99))).terms == ()
