"""Runs questions × methods × models × repeats into a folder, and resumes there."""

from collections import Counter, defaultdict
from collections.abc import Generator, Sequence, Sized
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from factwalk.addresses import check_model, graph_files, open_graph_with, open_model
from factwalk.answering.question import Question
from factwalk.errors import FactwalkError, InputError
from factwalk.evaluation.folder import MANIFEST, REPORT, SUMMARY, Folder, Result
from factwalk.evaluation.manifest import RunSettings, describe, require_same_run
from factwalk.evaluation.methods import check_methods, method_on, open_documents
from factwalk.evaluation.questions import read_cases
from factwalk.evaluation.report import render_report
from factwalk.evaluation.summary import summarize
from factwalk.evaluation.trial import Trial, attempt, result_key
from factwalk.graphs.base import Graph
from factwalk.progress import OnProgress, Progress, ignore_progress

if TYPE_CHECKING:
    from factwalk.tasks.cluster import Cluster


def run_evaluation(
    questions: Path,
    graph: str,
    out: Path,
    settings: RunSettings,
    progress: OnProgress = ignore_progress,
    cluster: str | None = None,
) -> dict[str, Any]:
    """Run what `out` lacks, failed questions included, and return the summary that is written there.

    `cluster` is the address of a Dask scheduler, whose workers then answer the questions.
    """
    _check(settings)
    cases = read_cases(questions)
    check_methods(settings.methods, settings.docs)
    if settings.use_seeds and not any(case.seeds for case in cases):
        progress(Progress(f"No question in {questions} has seeds, so --use-seeds changes nothing."))
    # One method at a time keeps its prompt's prefix in the model's cache, as it is in use.
    grid = product(settings.models, settings.methods, range(1, settings.repeats + 1), cases[: settings.limit])
    trials = [Trial(case, method, model, repeat) for model, method, repeat, case in grid]
    read = (graph, *(case.graph for case in cases), *(settings.docs or ()))
    folder = Folder(out, [file for address in set(read) for file in graph_files(address)])
    with ExitStack() as stack:
        graphs = stack.enter_context(closing(_Graphs(graph, settings, progress)))
        # A graph that cannot be read is reported now, not hours into the run.
        for own in dict.fromkeys(case.graph for case in cases[: settings.limit]):
            graphs.open(own)
        workers = stack.enter_context(_connected(cluster))
        stack.enter_context(folder.locked())
        manifest = describe(settings, questions, cases, graph, _fingerprint(settings.docs, progress))
        done = _resume(folder, manifest)
        if done:
            progress(Progress(f"Resuming with {_kept(done, trials, out)}"))

        def write_summary() -> dict[str, Any]:
            so_far = [done[trial.key] for trial in trials if trial.key in done]
            summary = {"expected": len(trials), **summarize(so_far), "manifest": manifest}
            folder.write_json(SUMMARY, summary)
            folder.write(REPORT, render_report(summary, so_far))
            return summary

        missing = [trial for trial in trials if trial.key not in done]
        clock = _Clock(missing, list(done.values()))
        if workers is None:
            results = _run_here(missing, graphs, settings, clock, progress)
        else:
            results = _run_there(workers, missing, graph, manifest, settings, clock, progress)
        try:
            for result in results:
                folder.append(result)
                done[result_key(result)] = result
                clock.record(result)
                if result["error"] is not None:
                    progress(Progress(f"{result['method']} failed on {result['id']}: {result['error']}"))
        except BaseException:
            results.close()
            with suppress(FactwalkError):
                write_summary()
            if done:
                progress(Progress(f"Stopped with {_kept(done, trials, out)} The same command resumes."))
            raise
        return write_summary()


def _check(settings: RunSettings) -> None:
    Question("?", depth=settings.depth, width=settings.width)
    for model in settings.models:
        check_model(model)
    for flag, number in (("--repeats", settings.repeats), ("--limit", settings.limit)):
        if number is not None and number < 1:
            raise InputError(f"{flag} is {number}. Give 1 or more.")


def _kept(done: Sized, trials: Sized, out: Path) -> str:
    return f"{len(done):,} of {len(trials):,} results in {out}."


def _fingerprint(docs: Sequence[str] | None, progress: OnProgress) -> str | None:
    if not docs:
        return None
    with open_documents(docs, None, progress) as source:
        return source.fingerprint()


def _resume(folder: Folder, manifest: dict[str, Any]) -> dict[tuple[str, str, str, int], Result]:
    earlier, results = folder.manifest(), folder.results()
    if earlier and results:
        require_same_run(earlier, manifest, results, folder)
        manifest["started"] = earlier.get("started")
    done = {result_key(result): result for result in results if result["error"] is None}
    folder.write_json(MANIFEST, manifest)
    folder.keep_only(list(done.values()))
    return done


def _connected(cluster: str | None) -> AbstractContextManager["Cluster | None"]:
    if cluster is None:
        return nullcontext()
    from factwalk.tasks.cluster import Cluster

    return Cluster(cluster)


def _run_here(
    missing: Sequence[Trial],
    graphs: "_Graphs",
    settings: RunSettings,
    clock: "_Clock",
    progress: OnProgress,
) -> Generator[Result, None, None]:
    for address in dict.fromkeys(trial.model for trial in missing):
        with (
            open_model(address, progress=progress) as model,
            open_documents(settings.docs, model, progress) if settings.docs else nullcontext() as source,
        ):
            for trial in (trial for trial in missing if trial.model == address):
                progress(clock.progress(f"{trial.method} on {trial.model}"))
                yield attempt(
                    trial, method_on(trial.method, source), graphs.open(trial.case.graph), model, settings
                )
        del model  # Or its memory would still be held while the next one loads.


def _run_there(
    cluster: "Cluster",
    missing: Sequence[Trial],
    graph: str,
    manifest: dict[str, Any],
    settings: RunSettings,
    clock: "_Clock",
    progress: OnProgress,
) -> Generator[Result, None, None]:
    from factwalk.evaluation.spreading import run_on_cluster

    if missing and not cluster.threads:
        progress(Progress(f"The cluster at {cluster.address} has no workers yet. Waiting for them."))
    progress(clock.progress("Answering on the cluster", cluster.threads))
    for result in run_on_cluster(cluster, missing, graph, manifest, settings):
        yield result
        progress(clock.progress("Answering on the cluster", cluster.threads))


class _Graphs:
    """Keeps one graph open at a time, since a set may name hundreds."""

    def __init__(self, default: str, settings: RunSettings, progress: OnProgress) -> None:
        self._default, self._settings, self._progress = default, settings, progress
        self._open: dict[str, Graph] = {}
        self._seen: set[str] = set()

    def open(self, own: str) -> Graph:
        """A question's own graph, or else the run's."""
        address = own or self._default
        if address not in self._open:
            self.close()
            # Its notices are worth reading once.
            progress = ignore_progress if address in self._seen else self._progress
            self._open[address] = open_graph_with(self._settings.for_graph(address), progress=progress)
            self._seen.add(address)
        return self._open[address]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


class _Clock:
    """Estimates the time left from each method's own pace, since methods differ many times over."""

    def __init__(self, missing: Sequence[Trial], done: Sequence[Result]) -> None:
        self._total = len(missing) + len(done)
        self._left = Counter((trial.method, trial.model) for trial in missing)
        self._seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
        for result in done:
            self._seconds[result["method"], result["model"]].append(result["usage"]["seconds"])

    def record(self, result: Result) -> None:
        group = result["method"], result["model"]
        self._left[group] -= 1
        self._seconds[group].append(result["usage"]["seconds"])

    def progress(self, task: str, workers: int = 1) -> Progress:
        unit = "answers"
        if paces := {group: fmean(seconds) for group, seconds in self._seconds.items()}:
            usual = fmean(paces.values())
            left = sum(count * paces.get(group, usual) for group, count in self._left.items())
            unit += f", about {_duration(left / max(workers, 1))} left"
        return Progress(task, self._total - self._left.total(), self._total, unit)


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
