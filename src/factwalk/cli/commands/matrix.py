"""The `matrix` command."""

from pathlib import Path
from typing import Annotated, Any

import typer

from factwalk.cli import options
from factwalk.cli.options import research_options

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


@options.taking(**research_options.SHARED, **research_options.SEARCHING)
def matrix(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="What to compare, such as 'camping stoves'.")],
    solutions: SolutionOption = None,
    features: FeatureOption = None,
    out: OutOption = None,
    *,
    force: options.ForceOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: Any,
) -> None:
    """Compare solutions by their features, with a quote for every cell."""
    from factwalk.cli.display.matrix_and_map import matrix_view, show_matrix
    from factwalk.cli.jobs.live_result import finish
    from factwalk.cli.jobs.report_files import Reports
    from factwalk.cli.jobs.research_job import running
    from factwalk.researching.matrix import build_matrix, matrix_report, read_matrix
    from factwalk.researching.matrix.job import checked_names
    from factwalk.researching.matrix.reports import FORMATS
    from factwalk.researching.runs import checked_topic

    topic = checked_topic(topic)
    rows, columns = checked_names(solutions or (), "solution"), checked_names(features or (), "feature")
    reports = Reports(out, force, FORMATS)
    job = running(flags, reports, ("matrix", topic), lambda path: matrix_view(read_matrix(path)))
    with job as (source, model, how, listen):
        result = build_matrix(topic, source, model, how, solutions=rows, features=columns, on_event=listen)
    finish(result, show_matrix, matrix_report, reports, as_json=as_json)
