import random
import sqlite3

import pytest

from factwalk.tasks import Changes, Nodes, Orchestrator, Task, Unit, for_each, open_run

ANSWERED = Nodes().having("answer")
READY = Nodes("Question").lacking("answer").every("child", ANSWERED)


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    start = Changes()
    root = start.node("Question", "root", depth=0)
    for name, depth, answer in (("done", 10, "yes"), ("open", 9, None)):
        start.edge(root, "child", start.node("Question", name, depth=depth, answer=answer, _score=-depth))
    start.edge("Question/open", "child", start.node("Remark", "aside", answer="no"))
    path = tmp_path_factory.mktemp("queries") / "run.db"
    Orchestrator([], path, start=start).run()
    with open_run(path) as view:
        yield view


@pytest.mark.parametrize(
    ("query", "names"),
    [
        (Nodes(), "root done open aside"),
        (Nodes("Question"), "root done open"),
        (Nodes("Nothing"), ""),
        (READY, "open"),
        (Nodes().having("child", "_score"), "open"),
        (Nodes().where("answer", "yes"), "done"),
        (Nodes().where("depth", 9.0).where("_score", -9), "open"),
        (Nodes().where("depth", "9"), ""),
        (Nodes().linked_from("Question/root", "child"), "done open"),
        (Nodes().linked_to("Remark/aside", "child"), "open"),
        (Nodes().some("child", Nodes().some("child")), "root"),
        (Nodes().no("child", incoming=True), "root"),
        (Nodes("Question").no("child", Nodes("Remark")), "root done"),
        (Nodes().order_by("depth"), "aside root open done"),
        (Nodes("Question").order_by("_score", descending=True), "open done root"),
    ],
)
def test_what_a_query_finds(graph, query, names):
    assert [item.name for item in graph.find(query)] == names.split()
    assert (graph.count(query), graph.exists(query)) == (len(names.split()), bool(names))


class Churn(Task):
    """Changes the graph at random, and compares its kept queries with a reader's fresh ones each time."""

    concurrency = 1
    queries = (
        READY,
        Nodes().where("answer", 1).lacking("_mark").order_by("size", descending=True),
        Nodes("Question").some("child", Nodes("Remark").no("child", ANSWERED), incoming=True),
        Nodes().linked_from("n1", "child").order_by("_mark"),
        Nodes().unvisited("Churn"),
        Nodes(),
    )

    def __init__(self, path):
        self.path, self.found = path, set()

    def due(self, graph):
        with open_run(self.path) as reader:
            for query in self.queries:
                kept = list(graph.find(query))
                assert kept == list(reader.find(query)) and graph.count(query) == len(kept)
                self.found.add((query, tuple(item.id for item in kept)))
        if (step := graph.status().done) < 70:
            yield Unit(f"n{step}", step)

    def work(self, unit):
        chance, changes = random.Random(unit.input), Changes()
        for _ in range(2):
            a, b, c = (f"n{chance.randrange(24)}" for _ in range(3))
            changes.node(chance.choice(["Question", "Remark"]), a, id=a)
            changes.edge(chance.choice([a, b, "n1"]), "child", c)
            changes.set(
                b, chance.choice(["answer", "_mark", "size"]), chance.choice([None, 1, 2]), rank=unit.input
            )
        return changes.retire(unit=f"Churn:n{unit.input - 12}")


def test_kept_queries_agree_with_fresh_ones(path):
    task = Churn(path)
    assert Orchestrator([task], path).run().done == 70
    assert all(sum(query == asked for asked, _ in task.found) > 3 for query in task.queries)


@for_each(READY)
def answer(question):
    return Changes().set(question, "answer", "yes")


def test_finding_work_costs_no_more_as_work_gets_done(tmp_path, monkeypatch):
    """Counts SQLite's instructions, on a root with one child for each unit."""
    connect, steps = sqlite3.connect, []

    def counting(*args, **options):
        db = connect(*args, **options)
        db.set_progress_handler(lambda: steps.append(1), 100)
        return db

    def cost_of_a_unit(units):
        start = Changes()
        for number in range(units):
            start.edge(start.node("Question", "root"), "child", start.node("Question", str(number)))
        Orchestrator([], tmp_path / f"{units}.db", start=start).run()
        steps.clear()
        assert Orchestrator([answer], tmp_path / f"{units}.db", threads=1).run().done == units + 1
        return len(steps) / units

    monkeypatch.setattr(sqlite3, "connect", counting)
    assert cost_of_a_unit(400) < 1.3 * cost_of_a_unit(40)
