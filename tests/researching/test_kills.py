"""A job that is killed over and over, and run again each time, ends as one that was left alone."""

import multiprocessing
from pathlib import Path

import pytest

import killed_job
from factwalk.tasks import open_run


@pytest.fixture(scope="module")
def processes():
    """Where it can, a server imports the jobs once for all the processes."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["pytest", "factwalk.researching.api", "factwalk.researching.extraction"])
    return context


def outcome(job, docs, path):
    """The result, without what tells of the call, and the facts with their quotes."""
    result = killed_job.run(job, docs, path).to_json()
    for key in ("run", "usage", *(["read"] if job == "extract" else [])):
        del result[key]
    with open_run(path) as graph:
        return result, sorted(map(repr, graph.facts()))


def units_done(path):
    with open_run(path) as graph:
        return graph.status().done


@pytest.mark.parametrize(
    ("job", "found"),
    [("steps", "Saltby"), ("why", "holds"), ("matrix", "900"), ("map", "lifts"), ("extract", "Ivo Dane")],
)
def test_a_killed_run_resumes_to_the_same_result(processes, factwalk_home, job, found):
    docs, calm, killed = (Path(name).absolute() for name in ("docs", "calm.db", "killed.db"))
    docs.mkdir()
    for name, text in killed_job.PAGES.items():
        (docs / name).write_text(text, "utf-8")
    expected = outcome(job, docs, calm)
    assert found in str(expected[1])

    done = [0]
    while True:
        child = processes.Process(target=killed_job.run_until_killed, args=(job, docs, killed, factwalk_home))
        child.start()
        child.join()
        if child.exitcode == 0:
            break
        done.append(units_done(killed))
        assert child.exitcode != 1 and done[-1] > done[-2]
    assert done[1:]
    assert outcome(job, docs, killed) == expected
