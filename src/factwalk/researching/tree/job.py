"""Runs a question tree, and reads its outcome back from the store."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from factwalk.errors import InputError, ServiceError
from factwalk.models.base import Model
from factwalk.researching.answers import ResearchAnswer
from factwalk.researching.pace import Ahead, Course, noted
from factwalk.researching.runs import ResearchJob, RunOptions, checked_topic, open_job_run, run_job
from factwalk.researching.tree.outcome import TreeOutcome, outcome
from factwalk.researching.tree.records import Finding, InquiryCase, load
from factwalk.researching.tree.state import Tree
from factwalk.researching.tree.work import ROOT, seed, tasks
from factwalk.sources import Source
from factwalk.tasks import Nodes, Status, UnitDone, View

KIND = "research"
DEFAULT_BUDGET = 8
MAX_BUDGET = 200


def checked_budget(budget: int | None) -> int:
    if budget is not None and not (isinstance(budget, int) and 1 <= budget <= MAX_BUDGET):
        raise InputError(f"The budget is {budget!r}. Give a number of questions from 1 to {MAX_BUDGET}.")
    return budget or DEFAULT_BUDGET


def tree_job(question: str, source: Source, model: Model, budget: int | None) -> ResearchJob:
    """`budget` is how many questions it may look up in all."""
    question, budget = checked_topic(question, "question"), checked_budget(budget)
    return ResearchJob(
        KIND, question, tasks(source, model, budget), seed(question, budget), Course(_ahead, _results)
    )


def investigate(
    question: str, source: Source, model: Model, options: RunOptions | None = None, budget: int | None = None
) -> ResearchAnswer:
    """Research a question to its answer. The same call again resumes the run."""
    job = tree_job(question, source, model, budget)
    return finished(run_job(job, source, model, options or RunOptions(), None)).answer


def finished(status: Status) -> TreeOutcome:
    """The outcome of a run that has ended. Where a failure left it without an answer, that is raised."""
    result = outcome_at(status.path)
    if result.tree.failures and not result.answer.grounded:
        (stage, _), error = next(iter(result.tree.failures.items()))
        what = "A search" if stage == "retrieve" else "The research"
        raise ServiceError(f"{what} failed, so the question is unanswered. {error} Run it again to resume.")
    return result


def outcome_at(path: Path) -> TreeOutcome:
    with open_job_run(path, KIND) as graph:
        return outcome_of(graph)


def outcome_of(graph: View) -> TreeOutcome:
    status, tree, budget = graph.status(), Tree.of(graph), budget_of(graph)
    skipped = (
        entry for item in graph.find(Nodes("Question").having("_skipped")) for entry in item["_skipped"]
    )
    notes = [f"Skipped {entry}" for entry in dict.fromkeys(skipped)]
    unfinished = tree.due(budget) is not None
    cut = not unfinished and tree.due(max(budget, tree.looked_up) + 1) is not None
    if unfinished:
        notes.append(
            "The run stopped before its end. Run it again to go on, and raise any limit that it reached."
        )
    elif cut:
        notes.append(f"The budget of {budget} is spent. A larger one takes the same run deeper.")
    result = outcome(tree, notes, complete=not (unfinished or cut))
    usage = replace(status.usage, seconds=round(status.usage.seconds, 3))
    return replace(result, answer=replace(result.answer, usage=usage, run=status.path))


def budget_of(graph: View) -> int:
    root = graph.get(ROOT)
    return int(root["_budget"]) if root else DEFAULT_BUDGET


def _ahead(graph: View) -> list[Ahead]:
    """An open question is expected to spend its budget, until the model has had enough."""
    tree = Tree.of(graph)
    room, inquiries = max(budget_of(graph) - tree.looked_up, 0), tree.inquiries.values()
    growing = tree.root.is_open and "" not in tree.root.picked
    steps = sum(one.retrieval is None and one.branch.role != "aspect" for one in inquiries)
    lookups = room if growing else min(room, steps)
    unread = sum(one.retrieval is not None and one.findings is None for one in inquiries)
    unanswered = sum(one.retrieval is not None and one.verdict is None for one in inquiries)
    return [
        Ahead("retrieve", lookups, 0.1),
        Ahead("read", lookups + unread),
        Ahead("branch", lookups * growing / 2, 0.3),
        Ahead("pick", lookups * growing, 0.2),
        Ahead("answer", lookups + unanswered, 0.2),
    ]


def _results(done: UnitDone) -> Iterator[str]:
    for finding in (load(Finding, note) for note in noted(done, "_findings") or ()):
        if finding.grounded:
            yield finding.text or f"{load(InquiryCase, done.unit.input).inquiry.text} → {finding.value}"
