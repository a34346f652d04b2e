"""`factwalk eval` and `scores`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from factwalk.cli import options
from factwalk.cli.options import run_options, source_options
from factwalk.errors import ServiceError
from factwalk.settings import Settings, load_settings

BlindOption = Annotated[
    bool, typer.Option("--blind", help="Show no question, answer or error, here or in the report.")
]
DepthsOption = Annotated[
    list[int] | None,
    typer.Option("--depth", metavar="N", help=f"As for ask. Repeatable. Default: {Settings.depth}."),
]
WidthsOption = Annotated[
    list[int] | None,
    typer.Option("--width", metavar="N", help=f"As for ask. Repeatable. Default: {Settings.width}."),
]


@options.taking(graph=options.GraphOption, **options.READING, strict=options.StrictOption)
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
            help="As for ask; with --docs, research or rag. Repeatable. "
            f"Default: {Settings.method}, or research with --docs.",
        ),
    ] = None,
    models: options.ModelsOption = None,
    depths: DepthsOption = None,
    widths: WidthsOption = None,
    use_seeds: Annotated[bool, typer.Option("--use-seeds", help="Start at each question's seeds.")] = False,
    repeats: Annotated[int, typer.Option("--repeats", metavar="N", help="Ask each question N times.")] = 1,
    limit: Annotated[
        int | None, typer.Option("--limit", metavar="N", help="Only the first N questions.")
    ] = None,
    span: Annotated[
        str | None,
        typer.Option("--range", metavar="FROM-TO", help="Only these questions, as in 41-80 or 41-."),
    ] = None,
    no_history: Annotated[
        bool, typer.Option("--no-history", help="Ask each turn of a conversation without those before it.")
    ] = False,
    blind: BlindOption = False,
    cluster: run_options.ClusterOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Score methods and models on a set of questions, and write a report."""
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.terminal import console, plain
    from factwalk.evaluation.folder import RESULTS
    from factwalk.evaluation.manifest import RunSettings
    from factwalk.evaluation.runner import run_evaluation
    from factwalk.text import counted

    settings = load_settings(**flags)
    run = RunSettings(
        methods=tuple(dict.fromkeys(methods or ["research" if docs else settings.method])),
        models=tuple(dict.fromkeys(models or [settings.model])),
        name=settings.name,
        depth=_one_or_several(depths or [settings.depth]),
        width=_one_or_several(widths or [settings.width]),
        strict=settings.strict,
        use_seeds=use_seeds,
        repeats=repeats,
        limit=limit,
        docs=tuple(docs) if docs else None,
        dates=settings.dates,
        decimal=settings.decimal,
        encoding=settings.encoding,
        map=settings.map,
        range=span,
        no_history=no_history,
    )
    with showing_progress() as progress:
        summary = run_evaluation(questions, settings.graph, out, run, progress, cluster, blind=blind)
    _show(summary, out, as_json)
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


def scores(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN...", help="Folders that eval wrote.")],
    out: Annotated[
        Path | None, typer.Option("--out", metavar="DIR", help="Write the merged run and its report here.")
    ] = None,
    blind: BlindOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Show the scores of an evaluation, or of several merged."""
    from factwalk.cli.display.terminal import console, plain
    from factwalk.evaluation.saved_scores import merge_runs

    summary = merge_runs(runs, out, blind=blind)
    _show(summary, out, as_json)
    if summary["results"] < summary["expected"]:
        unfinished = f"Unfinished: there are {summary['results']:,} of {summary['expected']:,} results."
        console(stderr=True).print(plain(unfinished))


def _one_or_several(numbers: list[int]) -> int | tuple[int, ...]:
    distinct = tuple(dict.fromkeys(numbers))
    return distinct if len(distinct) > 1 else distinct[0]


def _show(summary: dict[str, Any], out: Path | None, as_json: bool) -> None:
    from factwalk.cli.display.scores import score_tables
    from factwalk.cli.display.terminal import console, plain, print_json
    from factwalk.evaluation.folder import REPORT

    if as_json:
        print_json(summary)
        return
    for table in score_tables(summary["groups"]):
        console().print(table)
    if out:
        console().print(plain(f"Report: {out / REPORT}"))
