import datetime
import itertools
import random
import sys
import time

import pytest
from pydantic import BaseModel
from sample_run import contents

from factwalk.graphs.records import FactRecord, NodeRecord, Ref
from factwalk.graphs.store import Store
from factwalk.graphs.store.transaction import importing
from factwalk.graphs.terms import Literal
from factwalk.tasks import (
    Budget,
    Changes,
    Nodes,
    Orchestrator,
    Origin,
    Task,
    Unit,
    for_each,
    node_id,
    open_run,
)
from factwalk.tasks.run_graph.values import from_json


class Given(Task):
    """Commits ready-made changes under their keys, in order."""

    def __init__(self, results, name="write"):
        self.results, self.name = dict(results), name

    def due(self, graph):
        return map(Unit, self.results)

    def work(self, unit):
        return self.results[unit.key]


def write(path, results, threads=1):
    assert Orchestrator([Given(results)], path, threads=threads).run().complete


def city(source, **properties):
    changes = Changes(source)
    lyon = changes.node("City", "Lyon", **properties)
    return changes.edge(lyon, "lies on", changes.node("River", "Rhône"), {"km": 12}, quote=f"In {source}.")


def test_values_come_back_as_they_went_in(path):
    values = {
        "count": 7,
        "share": 0.25,
        "open": False,
        "code": "007",
        "text": "line\n" * 5000,
        "_any": {"a": [1]},
    }
    write(path, {"1": city("atlas", founded=datetime.date(1990, 5, 1), broken="a\0\ud800", **values)})
    with open_run(path) as graph:
        lyon = graph.get(node_id("City", "Lyon"))
        assert {key: lyon[key] for key in values} == values
        assert (lyon.name, lyon.types, lyon["founded"]) == ("Lyon", ("City",), "1990-05-01")
        assert lyon["broken"] == "a\ufffd\ufffd"
        assert all(graph.first(Nodes().where(key, value)) == lyon for key, value in values.items())


def test_a_run_is_an_ordinary_store_without_its_bookkeeping(path):
    write(
        path,
        {"1": city("atlas", motto="Avant le melhor", _secret="draft").add("City/Lyon", "alias", "Lugdunum")},
    )
    with Store(path) as store:
        assert store.stats().relations == {"name": 2, "motto": 1, "alias": 1, "lies on": 1}
        assert store.types() == {"City": 1, "River": 1}
        assert [str(store.search(text)[0].term) for text in ("rhone", "lugdunum", "melhor")] == [
            "Rhône",
            "Lyon",
            "Avant le melhor",
        ]
        assert store.search("draft") == []


def test_every_fact_knows_its_sources_quotes_and_units(path):
    write(path, {"1": city("atlas", size=1), "2": city("guide", size=1), "3": Changes().set("a", "b", 1)})
    write(path, {"4": Changes("task list.pdf").set("a", "c", 1)})
    with open_run(path) as graph:
        [edge], [size] = graph.facts(object="River/Rhône"), graph.facts("City/Lyon", "size")
        assert graph.sources() == ["atlas", "guide", "task list.pdf"]
    assert (edge.subject, edge.is_edge, edge.qualifiers) == ("City/Lyon", True, {"km": 12})
    assert edge.origins == (Origin("atlas", "In atlas.", "write:1"), Origin("guide", "In guide.", "write:2"))
    assert [origin.unit for origin in size.origins] == ["write:1", "write:2"]


def test_conflicts_go_to_rank_then_task_then_key(tmp_path):
    results = {
        "a": Changes().set("x", "ranked", "a", rank=1).set("x", "keyed", "a").set("x", "tasked", "a"),
        "b": Changes().set("x", "ranked", "b").set("x", "keyed", "b").set("x", "tasked", "b"),
        "c": Changes().add("x", "keyed", "added"),
    }
    for number, order in enumerate(itertools.permutations(results.items())):
        later = Given({"0": Changes().set("x", "tasked", "later")}, "a later task")
        later.priority = number % 3 - 1
        Orchestrator([Given(order), later], tmp_path / f"{number}.db", threads=1).run()
        with open_run(tmp_path / f"{number}.db") as graph:
            assert graph.get("x").properties == {"ranked": ["a"], "keyed": ["b"], "tasked": ["later"]}


class Rounds(Task):
    """Counts each of some nodes up to 12, under keys that sort the wrong way."""

    def due(self, graph):
        for node in graph.find(Nodes("Counter")):
            if node["count"] < 12:
                yield Unit(f"{node.id} round-{node['count'] + 1}", [node.id, node["count"] + 1])

    def work(self, unit):
        return Changes().set(unit.input[0], "count", unit.input[1])


@pytest.mark.parametrize(("counters", "threads"), [(1, 1), (1, 4), (5, 2)])
def test_a_unit_made_after_anothers_commit_prevails_also_after_a_resume(path, counters, threads):
    start = Changes()
    for number in range(counters):
        start.node("Counter", str(number), count=0)
    for units in (9, 10, None):
        status = Orchestrator([Rounds()], path, start=start, threads=threads, budget=Budget(units)).run()
    with open_run(path) as graph:
        assert [node["count"] for node in graph.find(Nodes("Counter"))] == [12] * counters
    assert status.complete


def test_a_visit_prevails_over_the_one_that_made_its_node(path):
    @for_each(Nodes("Round"))
    def play(round):
        changes = Changes().set("board", "latest", int(round.name))
        changes.node("Round", str(min(int(round.name) + 1, 12))) if round.name != "12" else None
        return changes

    start = Changes()
    start.node("Round", "1")
    Orchestrator([play], path, start=start).run()
    with open_run(path) as graph:
        assert graph.get("board")["latest"] == 12


def test_the_units_of_a_task_that_does_one_at_a_time_prevail_in_turn(path):
    task = Given({key: Changes().set("text", "state", key) for key in ("draft", "revised", "final")})
    task.concurrency = 1
    Orchestrator([task], path).run()
    with open_run(path) as graph:
        assert graph.get("text")["state"] == "final"


@pytest.mark.parametrize(("count", "threads", "winner"), [(3, 4, 0), (14, 4, 13), (14, 3, 13), (14, 1, 13)])
def test_concurrent_units_settle_the_same_way_whichever_ends_first(tmp_path, count, threads, winner):
    start = Changes()
    for number in range(count):
        start.node("Runner", str(number), id=f"{99 - number}")
    for seed in range(4):

        @for_each(Nodes("Runner").having("name"))
        def race(runner, seed=seed):
            time.sleep(random.Random(f"{seed} {runner}").random() / 200)
            return Changes().set("cup", "holder", int(runner.name))

        Orchestrator([race], tmp_path / f"{seed}.db", start=start, threads=threads).run()
        with open_run(tmp_path / f"{seed}.db") as graph:
            assert graph.get("cup")["holder"] == winner


class Route(BaseModel):
    stops: list[str]
    day: datetime.date
    fares: dict[str, int] = {}


def test_lists_keep_their_order_and_pydantic_models_their_class(path):
    route = Route(stops=["Ulm", "Aue", "Ulm"], day=datetime.date(2031, 5, 4), fares={"z": 1, "a": 2})
    start, seen = Changes(), []
    start.node("Trip", "south", stops=route.stops, twice=[2, 2], best=route, all=[route] * 2, _draft=[route])
    look = for_each(Nodes("Trip").where("best", route), name="look")(seen.append)
    Orchestrator([look], path, start=start).run()
    with open_run(path) as graph:
        seen.append(graph.get("Trip/south"))
        assert graph.count(Nodes().where("stops", "Aue")) == 1
    for trip in seen:
        assert (trip.values("stops"), trip.values("twice")) == (route.stops, [2, 2])
        assert (trip["best"], trip.values("all"), trip["_draft"]) == (route, [route] * 2, [route])
        assert list(trip["_draft"][0].fares) == ["z", "a"]
    assert len(seen) == 2 and start.get("Trip/south", "best") == route
    write(path, {"1": Changes().set("Trip/south", "stops", "Hof").set("Trip/south", "twice", None)})
    with open_run(path) as graph:
        assert graph.get("Trip/south").values("stops") == ["Hof"] and "twice" not in graph.get("Trip/south")


def test_a_reader_without_the_class_gets_plain_json_and_imports_nothing():
    assert from_json('{"$pydantic": "this:Zen", "json": "{\\"a\\": 1}"}') == {"a": 1}
    assert "this" not in sys.modules


def test_retiring_a_source_keeps_what_has_another_origin_and_makes_its_units_due(path):
    guide = city("guide", size=2)
    guide.node("Park", "Tête d'Or")
    write(path, {"1": city("atlas", size=1), "2": guide})
    write(path, {"3": Changes().retire(source="guide")})
    with open_run(path) as graph, Store(path) as store:
        assert graph.get("City/Lyon")["size"] == 1 and graph.sources() == ["atlas"]
        assert [origin.source for origin in next(graph.facts(relation="lies on")).origins] == ["atlas"]
        assert store.search("tete d or") == [] and "Park" not in store.types()
        assert graph.finished("write", "1") and not graph.finished("write", "2")


def test_tasks_build_on_an_imported_graph_and_leave_its_facts(path):
    ada = Ref("n0", local=True)
    with importing(path, "people") as batch:
        batch.add("people.csv", "1", [NodeRecord(ada, ("Person",)), FactRecord(ada, "name", Literal("Ada"))])
    imported = contents(path)
    greet = for_each(Nodes("Person"), name="greet")(
        lambda one: Changes().set(one, "greeting", f"Hello {one}")
    )
    Orchestrator([greet], path).run()
    with open_run(path) as graph:
        assert graph.get("n0")["greeting"] == "Hello Ada"
    write(path, {"undo": Changes().retire(unit="greet:n0")})
    assert contents(path) == imported


def random_changes(chance):
    changes, words = Changes(chance.choice(["", "atlas", "guide"])), ["red fox", "red", "Fox", "n1", "owl"]
    for _ in range(chance.randrange(1, 5)):
        node, other = (f"n{chance.randrange(6)}" for _ in range(2))
        match chance.randrange(5):
            case 0 | 1:
                changes.node(chance.choice("AB"), chance.choice(words), id=node)
            case 2:
                changes.edge(node, chance.choice(["to", "by"]), other, chance.choice([None, {"n": 1}]))
            case 3:
                changes.add(node, chance.choice(["alias", "tag"]), chance.choice(words))
            case 4:
                value = chance.choice([None, 1, words[:2], *words])
                changes.set(node, chance.choice(["name", "size", "_note"]), value, rank=chance.randrange(2))
    return changes


@pytest.mark.parametrize("seed", range(8))
def test_order_makes_no_difference_and_retiring_is_as_if_a_unit_never_ran(tmp_path, seed):
    chance = random.Random(seed)
    results = [(f"{number:02}", random_changes(chance)) for number in range(20)]
    kept, retired = results[::2], results[1::2]
    write(tmp_path / "kept.db", kept)
    write(tmp_path / "all.db", results)
    write(tmp_path / "shuffled.db", chance.sample(results, len(results)), threads=8)
    assert contents(tmp_path / "shuffled.db") == contents(tmp_path / "all.db")
    write(
        tmp_path / "all.db", {f"undo {key}": Changes().retire(unit=f"write:{key}") for key, _ in retired}, 8
    )
    assert contents(tmp_path / "all.db") == contents(tmp_path / "kept.db")
