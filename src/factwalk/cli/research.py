"""The `research` command."""

from contextlib import ExitStack
from typing import Annotated

import typer

from factwalk.cli import options, research_options, run_options, source_options
from factwalk.settings import load_settings

BudgetOption = Annotated[
    int | None,
    typer.Option(
        "--budget",
        metavar="N",
        help="How many questions to look up at most. A larger one takes the same run deeper. Default: 8.",
    ),
]


def research(
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="The question, in quotes.")],
    docs: source_options.DocsOption = None,
    web: source_options.WebOption = None,
    searxng: source_options.SearxngOption = None,
    allow_hosts: source_options.AllowHostOption = None,
    plugins: source_options.SourceOption = None,
    graph: research_options.GraphSourceOption = None,
    name: options.NameOption = None,
    dates: options.DatesOption = None,
    decimal: options.DecimalOption = None,
    rules: options.MapOption = None,
    model: options.ModelOption = None,
    run: run_options.RunOption = None,
    out: research_options.ReportOption = None,
    budget: BudgetOption = None,
    max_units: run_options.MaxUnitsOption = None,
    max_calls: run_options.MaxCallsOption = None,
    max_tokens: run_options.MaxTokensOption = None,
    max_seconds: run_options.MaxSecondsOption = None,
    threads: run_options.ThreadsOption = None,
    cluster: run_options.ClusterOption = None,
    retry_failed: run_options.RetryFailedOption = True,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Answer a question from documents, the web or a graph, by a tree of smaller questions."""
    from factwalk.cli.progress import showing_progress
    from factwalk.cli.question_tree import show_outcome, watch_tree
    from factwalk.cli.report_files import Reports
    from factwalk.cli.terminal import console, plain, print_json
    from factwalk.researching.opening import input_files, open_materials
    from factwalk.researching.runs import RunOptions, checked_topic
    from factwalk.researching.tree.running import checked_budget, finished, prepare
    from factwalk.researching.tree.views import report

    question, budget = checked_topic(question, "question"), checked_budget(budget)
    limits = run_options.budget_from(max_units, max_calls, max_tokens, max_seconds)
    reports = Reports(out)
    with ExitStack() as stack:
        progress = stack.enter_context(showing_progress())
        source, opened = stack.enter_context(
            open_materials(
                docs=docs,
                web=web,
                searxng=searxng,
                allow_hosts=allow_hosts,
                plugins=plugins,
                graph=graph,
                name=name,
                model=model,
                run=run,
                progress=progress,
                dates=dates,
                decimal=decimal,
                map=rules,
            )
        )
        reports.check(lambda: input_files(source))
        workers = opened.concurrency if threads is None else threads
        how = RunOptions(
            run, limits, workers, cluster, load_settings(model=model).model, retry_failed, progress=progress
        )
        status = watch_tree(prepare(question, source, opened, how, budget), budget)
    result = finished(status)
    if as_json:
        print_json(result.answer.to_json())
    else:
        show_outcome(result, console())
    console(stderr=True).print(plain(f"Run: {status.path}", "dim"), soft_wrap=True)
    reports.write(lambda format: report(status.path, format))
    if result.tree.failures:
        raise typer.Exit(1)
