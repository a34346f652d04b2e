"""Runs a question tree, and reads its outcome back from the store."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.models.base import Model
from factwalk.progress import Progress
from factwalk.researching.answers import ResearchAnswer
from factwalk.researching.reader.judge import judge_for
from factwalk.researching.runs import RunOptions, checked_topic, orchestrate
from factwalk.researching.tree.outcome import Outcome, outcome
from factwalk.researching.tree.state import Tree
from factwalk.researching.tree.work import ROOT, seed, tasks
from factwalk.sources import Source
from factwalk.tasks import Finished, Nodes, Orchestrator, RunEvent, Status, UnitDone, View, open_run

DEFAULT_BUDGET = 8
MAX_BUDGET = 200


def checked_budget(budget: int | None) -> int:
    if budget is not None and not (isinstance(budget, int) and 1 <= budget <= MAX_BUDGET):
        raise InputError(f"The budget is {budget!r}. Give a number of questions from 1 to {MAX_BUDGET}.")
    return budget or DEFAULT_BUDGET


def prepare(
    question: str, source: Source, model: Model, options: RunOptions, budget: int | None
) -> Orchestrator:
    """The run, ready to start or resume. `budget` is how many questions it may look up in all."""
    question, budget = checked_topic(question, "question"), checked_budget(budget)
    work = tasks(source, model, budget)
    run = orchestrate("research", question, work, source, model, options, start=seed(question, budget))
    judge_for(model, question, options.progress)
    return run


def investigate(
    question: str, source: Source, model: Model, options: RunOptions | None = None, budget: int | None = None
) -> ResearchAnswer:
    """Research a question to its answer. The same call again resumes the run."""
    options = options or RunOptions()
    with closing(_with_progress(prepare(question, source, model, options, budget), options)) as events:
        *_, last = events
    assert isinstance(last, Finished)
    return finished(last.status).answer


def _with_progress(run: Orchestrator, options: RunOptions) -> Generator[RunEvent, None, None]:
    """The run's events, telling `options.progress` of each question that is looked up."""
    with closing(run.stream()) as events:
        for number, event in enumerate(events):
            if number == 0 or (isinstance(event, UnitDone) and event.task == "retrieve"):
                with open_run(run.path) as graph:
                    options.progress(
                        Progress("Researching", Tree.of(graph).looked_up, budget_of(graph), "questions")
                    )
            yield event


def finished(status: Status) -> Outcome:
    """The outcome of a run that has ended. Where a failure left it without an answer, that is raised."""
    if status.reason == "cancelled":
        raise Cancelled("Stopped. What is done is kept, so the run can be resumed.")
    result = outcome_at(status.path)
    if result.tree.failures and not result.answer.grounded:
        (stage, _), error = next(iter(result.tree.failures.items()))
        what = "A search" if stage == "retrieve" else "The research"
        raise ServiceError(f"{what} failed, so the question is unanswered. {error} Run it again to resume.")
    return result


def outcome_at(path: Path) -> Outcome:
    with open_run(path) as graph:
        return outcome_of(graph)


def outcome_of(graph: View) -> Outcome:
    status, root = graph.status(), graph.get(ROOT)
    if root is None:
        raise InputError(f"{status.path} is not a run of `factwalk research`.")
    tree, budget = Tree.of(graph), budget_of(graph)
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
