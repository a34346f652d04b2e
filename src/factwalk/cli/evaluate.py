"""`factwalk eval`."""

from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options, run_options, source_options
from factwalk.errors import ServiceError
from factwalk.settings import Settings, load_settings


@options.taking(
    graph=options.GraphOption,
    **options.READING,
    depth=options.DepthOption,
    width=options.WidthOption,
    strict=options.StrictOption,
)
def evaluate(
    questions: Annotated[
        Path, typer.Argument(metavar="QUESTIONS", help="JSON Lines, CSV, or the JSON of QALD-10 or CWQ.")
    ],
    out: Annotated[
        Path, typer.Option("--out", metavar="DIR", help="The run's folder. The same command resumes there.")
    ],
    *,
    docs: source_options.DocsOption = None,
    methods: Annotated[
        list[str] | None,
        typer.Option(
            "--method",
            metavar="METHOD",
            help="walk, io, cot, tog, formatog, sql or a plugin's; with --docs, research or rag. Repeatable. "
            f"Default: {Settings.method}, or research with --docs.",
        ),
    ] = None,
    models: options.ModelsOption = None,
    use_seeds: Annotated[bool, typer.Option("--use-seeds", help="Start at each question's seeds.")] = False,
    repeats: Annotated[int, typer.Option("--repeats", metavar="N", help="Ask each question N times.")] = 1,
    limit: Annotated[
        int | None, typer.Option("--limit", metavar="N", help="Only the first N questions.")
    ] = None,
    cluster: run_options.ClusterOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Score methods and models on a set of questions, and write a report."""
    from factwalk.cli.progress import showing_progress
    from factwalk.cli.scores import score_table
    from factwalk.cli.terminal import console, counted, plain, print_json
    from factwalk.evaluation.folder import REPORT, RESULTS
    from factwalk.evaluation.manifest import RunSettings
    from factwalk.evaluation.runner import run_evaluation

    settings = load_settings(**flags)
    run = RunSettings(
        methods=tuple(dict.fromkeys(methods or ["research" if docs else settings.method])),
        models=tuple(dict.fromkeys(models or [settings.model])),
        name=settings.name,
        depth=settings.depth,
        width=settings.width,
        strict=settings.strict,
        use_seeds=use_seeds,
        repeats=repeats,
        limit=limit,
        docs=tuple(docs) if docs else None,
        dates=settings.dates,
        decimal=settings.decimal,
        encoding=settings.encoding,
        map=settings.map,
    )
    with showing_progress() as progress:
        summary = run_evaluation(questions, settings.graph, out, run, progress, cluster)
    if as_json:
        print_json(summary)
    else:
        console().print(score_table(summary["groups"]))
        console().print(plain(f"Report: {out / REPORT}"))
    messages = console(stderr=True)
    if lacking := max(group["missing_seeds"] for group in summary["groups"]):
        messages.print(
            plain(f"The graph lacks seeds of {counted(lacking, 'question')}, which ran without those.")
        )
    if summary["failed"]:
        messages.print(
            plain(
                f"{summary['failed']:,} of {counted(summary['results'], 'answer')} failed and scored zero. "
                f"The errors are in {out / RESULTS}. The same command tries them again.",
                "red",
            )
        )
        raise typer.Exit(ServiceError.exit_status)
