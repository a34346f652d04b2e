"""The `matrix` command."""

from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options, research_options, run_options, source_options

SolutionOption = Annotated[
    list[str] | None,
    typer.Option("--solution", metavar="NAME", help="A row. Repeatable. By default the rows are discovered."),
]
FeatureOption = Annotated[
    list[str] | None,
    typer.Option("--feature", metavar="NAME", help="A column. Repeatable. By default they are discovered."),
]
OutOption = Annotated[
    list[Path] | None,
    typer.Option("--out", metavar="FILE", help="Write the matrix: .md, .html, .csv or .xlsx. Repeatable."),
]


def matrix(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="What to compare, such as 'camping stoves'.")],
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
    solutions: SolutionOption = None,
    features: FeatureOption = None,
    model: options.ModelOption = None,
    run: run_options.RunOption = None,
    out: OutOption = None,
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
    """Compare solutions by their features, with a quote for every cell."""
    from factwalk.cli.mapping import Job
    from factwalk.cli.mapping_views import matrix_view, show_matrix
    from factwalk.cli.report_files import Reports
    from factwalk.researching.matrix import build_matrix, matrix_report, read_matrix
    from factwalk.researching.matrix.reports import FORMATS
    from factwalk.researching.matrix.running import checked_names
    from factwalk.researching.runs import checked_topic

    topic = checked_topic(topic)
    rows, columns = checked_names(solutions or (), "solution"), checked_names(features or (), "feature")
    budget = run_options.budget_from(max_units, max_calls, max_tokens, max_seconds)
    job = Job(model, run, budget, threads, cluster, retry_failed, Reports(out, FORMATS))
    with job.running(
        lambda path: matrix_view(read_matrix(path)),
        docs=docs,
        web=web,
        searxng=searxng,
        allow_hosts=allow_hosts,
        plugins=plugins,
        graph=graph,
        name=name,
        dates=dates,
        decimal=decimal,
        map=rules,
    ) as (source, opened, how, listener):
        result = build_matrix(topic, source, opened, how, solutions=rows, features=columns, on_event=listener)
    job.finish(result, show_matrix, matrix_report, as_json=as_json)
