"""A real Dask cluster of separate processes on loopback. It is one test, since starting it is the cost."""

import importlib
import json
import os
import sys
import threading
from pathlib import Path

import pytest
from cluster_parts import Place, Report, SplitAndDie, agreed, place
from sample_run import Weigh, contents, orchestrator

from factwalk.cli import main
from factwalk.errors import InputError
from factwalk.evaluation.manifest import RunSettings
from factwalk.evaluation.runner import run_evaluation
from factwalk.tasks import Called, Nodes, Orchestrator, open_run


def listening(cluster):
    import psutil

    processes = [psutil.Process(), *(psutil.Process(nanny.pid) for nanny in cluster.workers.values())]
    return {c.laddr.ip for process in processes for c in process.net_connections() if c.status == "LISTEN"}


@pytest.fixture
def cluster(plugin, monkeypatch, tmp_path):
    distributed = pytest.importorskip("distributed")
    # Workers start with this process's sys.path.
    (package := tmp_path / "site" / "cluster_parts-1.0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: cluster-parts\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text("[factwalk.models]\nfirst = cluster_parts:FirstChoice\n")
    monkeypatch.syspath_prepend(package.parent)
    frugal = {"distributed.worker.profile.enabled": False, "distributed.admin.tick.interval": "1s"}
    with (
        importlib.import_module("dask.config").set(frugal),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            local_directory=str(tmp_path / "dask"),
            memory_limit=0,
        ) as started,
    ):
        assert listening(started) == {"127.0.0.1"}
        yield started.scheduler_address


def test_on_a_cluster(cluster, tmp_path, capsys):
    a_killed_worker_loses_nothing(cluster, tmp_path)
    each_process_loads_the_model_once_and_local_work_stays_here(cluster, tmp_path / "where.db")
    steps_are_traced_and_wait_for_a_person(cluster, tmp_path / "steps.db")
    what_cannot_run_there_is_explained(cluster, tmp_path / "refused.db")
    eval_gives_the_same_values(cluster, capsys)


def a_killed_worker_loses_nothing(cluster, folder):
    orchestrator(folder / "here.db", size=20).run()
    tasks = [SplitAndDie(folder / "killed"), Weigh()]
    status = orchestrator(folder / "there.db", tasks, size=20, cluster=cluster).run()
    assert int((folder / "killed").read_text()) != os.getpid()
    assert status.complete and status.done == 40
    assert contents(folder / "there.db") == contents(folder / "here.db")


def each_process_loads_the_model_once_and_local_work_stays_here(cluster, path):
    tasks = [Report("far"), Report("near", local=True)]
    status = Orchestrator(tasks, path, model="scripted:Chur", cluster=cluster).run()
    assert status.complete and (status.usage.model_calls, status.usage.input_tokens) == (12, 120)
    with open_run(path) as graph:
        far, near = list(graph.find(Nodes("far"))), list(graph.find(Nodes("near")))
    assert {(item["said"], item["loads"]) for item in far + near} == {("Chur", 1)}
    assert {item["pid"] for item in near} == {os.getpid()}
    assert os.getpid() not in {item["pid"] for item in far}


def steps_are_traced_and_wait_for_a_person(cluster, path):
    options = {"inputs": {"question": "Where?"}, "model": "scripted:Chur", "cluster": cluster, "cache": True}
    run = Orchestrator([place, agreed], path, **options)
    assert "Chur" in [event.call.output for event in run.stream() if isinstance(event, Called)]
    assert run.reply(True).question == "Shall we go to Chur?"
    assert run.run().outputs == {"place": Place(name="Chur"), "agreed": True}


def what_cannot_run_there_is_explained(cluster, path):
    task = Report("far")
    with pytest.raises(InputError, match="Unknown kind of model"):
        Orchestrator([task], path, model="nosuch:model", cluster=cluster).run()
    task.lock = threading.Lock()
    with pytest.raises(InputError, match="far cannot be sent to the cluster"):
        Orchestrator([task], path, cluster=cluster).run()


def eval_gives_the_same_values(cluster, capsys):
    Path("facts.tsv").write_text(
        "Ada\tlives in\tBern\nBob\tlives in\tChur\nBern\tlies on\tAare\n", encoding="utf-8"
    )
    questions = ["Where does Ada live?", "Where does Bob live?", "What does Bern lie on?", "fail"]
    lines = [json.dumps({"id": text, "question": text, "answers": ["Bern"]}) for text in questions]
    Path("questions.jsonl").write_text("\n".join(lines), encoding="utf-8")
    settings = RunSettings(("recite", "walk"), ("scripted:Bern", "first:Basel"))
    run_evaluation(Path("questions.jsonl"), "facts.tsv", Path("here"), settings)
    command = "eval questions.jsonl --graph facts.tsv --out there --method recite --method walk"
    models = ["--model", "scripted:Bern", "--model", "first:Basel"]
    with pytest.raises(SystemExit, match="1"):
        main([*command.split(), *models, "--cluster", cluster])
    assert "recite failed on fail: The model is down." in capsys.readouterr().err

    def answers(folder):
        results = map(json.loads, Path(folder, "results.jsonl").read_text(encoding="utf-8").splitlines())
        compared = ("values", "evidence", "scores", "error")
        return {(r["id"], r["method"], r["model"]): {key: r[key] for key in compared} for r in results}

    assert len(answers("there")) == 16 and answers("there") == answers("here")
    assert answers("there")["What does Bern lie on?", "walk", "first:Basel"]["values"] == ["Aare"]


def test_without_dask_the_error_says_what_to_install(monkeypatch, path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install 'factwalk\[cluster\]'"):
        orchestrator(path, cluster="tcp://127.0.0.1:1").run()
    assert not path.exists()
