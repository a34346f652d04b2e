"""Runs questions × variants × repeats into a folder, and resumes there."""

from collections import Counter, defaultdict
from collections.abc import Generator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from factwalk.addresses.graph_paths import graph_files
from factwalk.answering.question import Question
from factwalk.api import Opener
from factwalk.errors import FactwalkError, InputError
from factwalk.evaluation.folder import MANIFEST, RESULTS, Folder, Result
from factwalk.evaluation.manifest import RunSettings, describe, require_same_run
from factwalk.evaluation.methods import check_methods, method_on, open_documents
from factwalk.evaluation.prompt_log import PromptLog
from factwalk.evaluation.questions import Entry, read_entries
from factwalk.evaluation.report import write_report
from factwalk.evaluation.summary import summarize
from factwalk.evaluation.trial import Outcome, ResultKey, Trial, attempt, result_key
from factwalk.evaluation.variants import Variant
from factwalk.graphs.base import Graph
from factwalk.progress import OnProgress, Progress, ignore_progress
from factwalk.settings import load_settings
from factwalk.text import duration

if TYPE_CHECKING:
    from factwalk.tasks.workers.cluster import Cluster


def run_evaluation(
    questions: Path,
    graph: str,
    out: Path,
    settings: RunSettings,
    progress: OnProgress = ignore_progress,
    cluster: str | None = None,
    *,
    blind: bool = False,
) -> dict[str, Any]:
    """Run what `out` lacks, failed questions included, and return the summary that is written there.

    `cluster` is the address of a Dask scheduler, whose workers then answer the questions. `blind` keeps
    the questions, their errors and the graphs' notices out of the progress and the report.
    """
    _check(settings)
    entries = read_entries(questions)
    cases = [case for entry in entries for case in entry]
    check_methods(settings.methods, settings.docs)
    if settings.use_seeds and not any(case.seeds for case in cases):
        progress(Progress(f"No question in {questions} has seeds, so --use-seeds changes nothing."))
    trials = _trials(settings.chosen(entries), settings)
    keys = [key for trial in trials for key in trial.keys]
    read = (graph, *(case.graph for case in cases), *(settings.docs or ()))
    folder = Folder(out, [file for address in set(read) for file in graph_files(address)])
    details = ignore_progress if blind else progress
    with ExitStack() as stack:
        graphs = stack.enter_context(closing(_Graphs(graph, settings, details)))
        # A graph that cannot be read is reported now, not hours into the run.
        for own in dict.fromkeys(trial.graph for trial in trials):
            graphs.open(own)
        workers = stack.enter_context(_connected(cluster))
        stack.enter_context(folder.locked())
        manifest = describe(settings, questions, cases, graph, _fingerprint(settings.docs, progress))
        manifest["expected"] = len(keys)
        done, log = _resume(folder, manifest, trials)

        def kept() -> str:
            return f"{len(done):,} of {len(keys):,} results in {out}."

        def write_summary() -> dict[str, Any]:
            so_far = [done[key] for key in keys if key in done]
            summary = {"expected": len(keys), **summarize(so_far), "manifest": manifest}
            write_report(folder, summary, so_far, blind=blind)
            return summary

        if done:
            progress(Progress(f"Resuming with {kept()}"))
        missing = [trial for trial in trials if trial.keys[0] not in done]
        clock = _Clock(missing, list(done.values()))
        if workers is None:
            outcomes = _run_here(missing, graphs, settings, clock, progress)
        else:
            outcomes = _run_there(workers, missing, graph, manifest, settings, clock, progress)
        try:
            for result, calls in outcomes:
                log.record(result, calls)
                folder.append(RESULTS, [result])
                done[result_key(result)] = result
                clock.record(result)
                if result["error"] is not None:
                    details(Progress(f"{result['method']} failed on {result['id']}: {result['error']}"))
        except BaseException:
            outcomes.close()
            with suppress(FactwalkError):
                write_summary()
            if done:
                progress(Progress(f"Stopped with {kept()} The same command resumes."))
            raise
        return write_summary()


def _trials(entries: Sequence[Entry], settings: RunSettings) -> list[Trial]:
    """One method and one graph at a time, which keeps their caches as warm as they are in use."""
    places = {own: place for place, own in enumerate(dict.fromkeys(entry[0].graph for entry in entries))}
    by_graph = sorted(entries, key=lambda entry: places[entry[0].graph])
    grid = product(settings.variants, range(1, settings.repeats + 1), by_graph)
    return [Trial(entry, variant, repeat) for variant, repeat, entry in grid]


def _check(settings: RunSettings) -> None:
    for depth, width in settings.searches:
        Question("?", depth=depth, width=width)
    for model in settings.models:
        Opener(load_settings()).check_model(model)
    for flag, number in (("--repeats", settings.repeats), ("--limit", settings.limit)):
        if number is not None and number < 1:
            raise InputError(f"{flag} is {number}. Give 1 or more.")


def _fingerprint(docs: Sequence[str] | None, progress: OnProgress) -> str | None:
    if not docs:
        return None
    with open_documents(docs, None, progress) as source:
        return source.fingerprint()


def _resume(
    folder: Folder, manifest: dict[str, Any], trials: Sequence[Trial]
) -> tuple[dict[ResultKey, Result], PromptLog]:
    """The results that stand. A conversation with a turn that is missing or failed begins again."""
    earlier, results = folder.manifest(), folder.results()
    if earlier and results:
        ids = {case.id for trial in trials for case in trial.cases}
        require_same_run(earlier, manifest, results, ids, folder)
        manifest["started"] = earlier.get("started")
    good = {result_key(result): result for result in results if result["error"] is None}
    whole = (trial for trial in trials if all(key in good for key in trial.keys))
    done = {key: good[key] for trial in whole for key in trial.keys}
    folder.write_json(MANIFEST, manifest)
    folder.keep_only(list(done.values()))
    return done, PromptLog(folder, fresh=not results)


def _connected(cluster: str | None) -> AbstractContextManager["Cluster | None"]:
    if cluster is None:
        return nullcontext()
    from factwalk.tasks.workers.cluster import Cluster

    return Cluster(cluster)


def _run_here(
    missing: Sequence[Trial],
    graphs: "_Graphs",
    settings: RunSettings,
    clock: "_Clock",
    progress: OnProgress,
) -> Generator[Outcome, None, None]:
    for address in dict.fromkeys(trial.variant.model for trial in missing):
        with (
            Opener(load_settings(), progress).model(address) as model,
            open_documents(settings.docs, model, progress) if settings.docs else nullcontext() as source,
        ):
            for trial in (trial for trial in missing if trial.variant.model == address):
                progress(clock.progress(f"{trial.variant.method} on {address}"))
                method = method_on(trial.variant.method, source)
                yield from attempt(trial, method, graphs.open(trial.graph), model, settings)
        del model  # Or its memory would still be held while the next one loads.


def _run_there(
    cluster: "Cluster",
    missing: Sequence[Trial],
    graph: str,
    manifest: dict[str, Any],
    settings: RunSettings,
    clock: "_Clock",
    progress: OnProgress,
) -> Generator[Outcome, None, None]:
    from factwalk.evaluation.cluster_trials import run_on_cluster

    if missing and not cluster.threads:
        progress(Progress(f"The cluster at {cluster.address} has no workers yet. Waiting for them."))
    progress(clock.progress("Answering on the cluster", cluster.threads))
    for outcomes in run_on_cluster(cluster, missing, graph, manifest, settings):
        yield from outcomes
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
            self._open[address] = Opener(self._settings.for_graph(address), progress).graph(address)
            self._seen.add(address)
        return self._open[address]

    def close(self) -> None:
        while self._open:
            self._open.popitem()[1].close()


class _Clock:
    """Estimates the time left from each method's own pace, since methods differ many times over."""

    def __init__(self, missing: Sequence[Trial], done: Sequence[Result]) -> None:
        self._left = Counter(trial.variant for trial in missing for _ in trial.cases)
        self._total = self._left.total() + len(done)
        self._seconds: dict[Variant, list[float]] = defaultdict(list)
        for result in done:
            self._seconds[Variant.of(result)].append(result["usage"]["seconds"])

    def record(self, result: Result) -> None:
        self._left[Variant.of(result)] -= 1
        self._seconds[Variant.of(result)].append(result["usage"]["seconds"])

    def progress(self, task: str, workers: int = 1) -> Progress:
        unit = "answers"
        if paces := {group: fmean(seconds) for group, seconds in self._seconds.items()}:
            usual = fmean(paces.values())
            left = sum(count * paces.get(group, usual) for group, count in self._left.items())
            unit += f", about {duration(max(left / max(workers, 1), 1))} left"
        return Progress(task, self._total - self._left.total(), self._total, unit)
