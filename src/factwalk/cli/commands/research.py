"""The `research` command."""

from typing import Annotated, Any

import typer

from factwalk.cli import options
from factwalk.cli.options import research_options

BudgetOption = Annotated[
    int | None,
    typer.Option(
        "--budget",
        metavar="N",
        help="How many questions to look up at most. A larger one takes the same run deeper. Default: 8.",
    ),
]


@options.taking(**research_options.SHARED, **research_options.SEARCHING)
def research(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="The question, in quotes.")],
    out: research_options.ReportOption = None,
    budget: BudgetOption = None,
    *,
    force: options.ForceOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: Any,
) -> None:
    """Answer a question from documents, the web or a graph, by a tree of smaller questions."""
    from factwalk.cli.display.question_tree import logging_lookups, show_outcome, tree_view
    from factwalk.cli.display.terminal import console, plain, print_json
    from factwalk.cli.jobs.report_files import Reports
    from factwalk.cli.jobs.research_job import running
    from factwalk.researching.runs import checked_topic, run_job
    from factwalk.researching.tree.job import checked_budget, finished, tree_job
    from factwalk.researching.tree.views import report

    question, budget = checked_topic(question, "question"), checked_budget(budget)
    reports = Reports(out, force)
    with running(flags, reports, ("research", question), tree_view) as (source, model, how, listen):
        job = tree_job(question, source, model, budget)
        status = run_job(job, source, model, how, logging_lookups(budget, listen))
    result = finished(status)
    if as_json:
        print_json(result.answer.to_json())
    else:
        show_outcome(result, console())
    console(stderr=True).print(plain(f"Run: {status.path}", "dim"), soft_wrap=True)
    reports.write(lambda format: report(status.path, format))
    if result.tree.failures:
        raise typer.Exit(1)
