import random
import signal
import subprocess
import sys

import pytest
import sample_run
from sample_run import SIZE, contents, orchestrator

from factwalk.graphs.store import Store
from factwalk.tasks import open_run


def committed(path):
    if not path.exists():
        return set()
    with open_run(path) as graph:
        return {f"{unit.task}:{unit.key}" for unit in graph.units()}


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    path = tmp_path_factory.mktemp("undisturbed") / "run.db"
    assert orchestrator(path, threads=1).run().complete
    with open_run(path) as graph:
        assert graph.get("Part/part 0")["weight"] == SIZE
    return contents(path)


def test_eight_threads_leave_the_same_graph_as_one(path, undisturbed):
    orchestrator(path, threads=8).run()
    assert contents(path) == undisturbed


def test_twenty_kills_change_nothing(path, undisturbed):
    chance, log = random.Random(6), path.with_name("started.txt")
    # Moments are counted in units and SQL statements, so that they cover the run and fall inside commits on
    # a machine of any speed. The first comes while the store is being made.
    moments = [(0, chance.randrange(40))]
    moments += [(8 * step + chance.randrange(1, 8), chance.randrange(200)) for step in range(19)]
    for units, statements in moments:
        before, threads = committed(path), chance.choice([1, 8])
        arguments = map(str, (path, threads, log, units, statements))
        child = subprocess.run([sys.executable, sample_run.__file__, *arguments], timeout=300)
        assert child.returncode == (signal.SIGTERM if sys.platform == "win32" else -signal.SIGKILL)
        assert before <= committed(path) and len(committed(path)) >= units
        assert not before & set(log.read_text(encoding="utf-8").splitlines())

    with open_run(path) as graph, Store(path) as store:
        assert graph.status().state == "interrupted"
        assert store.search("part 0")[0].term.id == "Part/part 0"
    status = orchestrator(path).run()
    assert status.complete and status.done == 2 * SIZE
    assert contents(path) == undisturbed
