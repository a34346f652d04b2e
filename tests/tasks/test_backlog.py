"""`run` commits quick units many at a time, which nobody may be able to tell."""

import random
import subprocess
import sys

import pytest
import quick_run
from quick_run import SIZE, Link
from sample_run import contents

from factwalk.graphs.store import Store
from factwalk.tasks import Nodes, Orchestrator, open_run
from factwalk.tasks.scheduler import dispatch, ledger


@pytest.fixture(autouse=True)
def every_unit_is_quick(monkeypatch):
    monkeypatch.setattr(dispatch, "_QUICK_SECONDS", 0.05)
    monkeypatch.setattr(ledger, "_SECONDS_OF_BACKLOG", 3600)


@pytest.fixture
def one_by_one(tmp_path):
    list(Orchestrator([Link()], tmp_path / "watched.db").stream())
    return contents(tmp_path / "watched.db")


def test_a_kill_repeats_only_the_unit_under_way(path, one_by_one):
    chance, log, behind = random.Random(3), path.with_name("worked.txt"), 0
    for number in range(7, SIZE, 9):
        arguments = map(str, (path, log, number, chance.randrange(60)))
        assert subprocess.run([sys.executable, quick_run.__file__, *arguments], timeout=300).returncode != 0
        backlog = path.with_name("run.db-units")
        behind += backlog.exists() and backlog.stat().st_size > 0
        with backlog.open("ab") as file:
            file.write(b'["Link", "half a line')
    worked = [int(line) for line in log.read_text().split()]
    assert behind and worked == sorted(worked) and len(worked) - len(set(worked)) <= len(range(7, SIZE, 9))
    status = Orchestrator([Link()], path).run()
    assert status.complete and status.done == SIZE and contents(path) == one_by_one
    assert not backlog.exists()


def test_the_backlog_of_a_deleted_run_does_not_enter_the_next(path):
    subprocess.run([sys.executable, quick_run.__file__, path, "worked.txt", "9", "0"], timeout=300)
    assert path.with_name("run.db-units").stat().st_size
    path.unlink()
    assert Orchestrator([], path).run().done == 0


def test_an_error_amid_the_backlog_loses_nothing(path, one_by_one, monkeypatch):
    record = ledger.Ledger.record

    def interrupted(self, writer, task, job, result):
        record(self, writer, task, job, result)
        if job.key == "20":
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(ledger.Ledger, "record", interrupted)
        Orchestrator([Link()], path).run()
    with open_run(path) as graph:
        assert (graph.status().state, graph.status().done) == ("stopped", 20)
    assert Orchestrator([Link()], path).run().done == SIZE and contents(path) == one_by_one


def test_a_worker_or_a_task_that_opens_the_store_finds_every_unit_before_it(path):
    Orchestrator([], path).run()
    seen = []

    class Peeking(Link):
        def due(self, graph):
            if graph.count(Nodes("Link")) == 10:
                with open_run(path) as other:
                    seen.append(other.count(Nodes("Link")))
            return super().due(graph)

        def work(self, unit):
            if unit.input == 20:
                with open_run(path) as other:
                    seen.append(other.status().done)
            if unit.input == 30:
                seen.append(store.search("link 29")[0].term.name)
            return super().work(unit)

    with Store(path) as store:
        store.search("link")
        assert Orchestrator([Peeking()], path, threads=1).run().complete
    assert seen == [10, 20, "link 29"]
