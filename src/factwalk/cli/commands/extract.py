"""The `extract` command."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from factwalk.cli import options
from factwalk.cli.options import research_options, source_options

if TYPE_CHECKING:
    from factwalk.researching.extraction import Extraction

TypeOption = Annotated[
    list[str] | None,
    typer.Option("--type", metavar="TYPE", help="Take only things of this type from prose. Repeatable."),
]
RelationOption = Annotated[
    list[str] | None,
    typer.Option("--relation", metavar="NAME", help="Take only this relation from prose. Repeatable."),
]
ProseOption = Annotated[
    bool,
    typer.Option("--prose/--no-prose", help="Have the model read the prose, or take the structure alone."),
]

_RELATIONS_SHOWN = 12
_SKIPPED_SHOWN = 20


@options.taking(**research_options.SHARED)
def extract(
    topic: Annotated[str | None, typer.Argument(metavar="[TOPIC]", help="What --web searches for.")] = None,
    out: research_options.ReportOption = None,
    types: TypeOption = None,
    relations: RelationOption = None,
    prose: ProseOption = True,
    *,
    force: options.ForceOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: Any,
) -> None:
    """Build a graph from documents, the web or another graph, with a quote for every fact."""
    from factwalk.addresses.graph_paths import graph_files
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.run_status import print_outcome
    from factwalk.cli.display.terminal import print_json
    from factwalk.cli.jobs.live_result import showing_job
    from factwalk.cli.jobs.report_files import Reports
    from factwalk.cli.jobs.research_job import run_options_from
    from factwalk.researching.extraction.job import Extractor, threads_for, wanted_from
    from factwalk.researching.extraction.material import open_material
    from factwalk.researching.extraction.report import extraction_report
    from factwalk.settings import load_settings

    settings = load_settings(
        **{name: flags[name] for name in (*options.READING, *source_options.SITE, "model")}
    )
    wanted, how, reports = (
        wanted_from(types or (), relations or ()),
        run_options_from(flags),
        Reports(out, force),
    )
    threads = threads_for(settings.model, settings) if flags["threads"] is None else how.threads
    named = {name: flags[name] for name in ("docs", "web", "searxng", "allow_hosts", "graph", "run")}
    with showing_progress() as progress, open_material(settings, progress, topic=topic, **named) as material:
        reports.check(lambda: [*material.files, *graph_files(flags["graph"])])
        with showing_job(replace(how, threads=threads, progress=progress)) as (how, listen):
            result = Extractor(material, settings, flags["model"], wanted, how, prose=prose).run(listen)
    _warn(result)
    print_outcome(result.status)
    if as_json:
        print_json(result.to_json())
    else:
        _show(result)
    reports.write(lambda format: extraction_report(result, format))
    if result.status.failed:
        raise typer.Exit(1)


def _warn(result: "Extraction") -> None:
    from factwalk.cli.display.terminal import console, line

    screen = console(stderr=True)
    skipped = [f"Skipped {entry}" for entry in result.skipped[:_SKIPPED_SHOWN]]
    if (more := len(result.skipped) - _SKIPPED_SHOWN) > 0:
        skipped.append(f"Skipped {more:,} more. --out and --json list them all.")
    for note in (*skipped, *result.notes):
        screen.print(line(note, 600, "yellow"), soft_wrap=True)


def _show(result: "Extraction") -> None:
    import shlex

    from factwalk.cli.display.terminal import console, line, listed, plain

    screen = console()
    screen.print(plain(result, "bold"))
    if result.relations:
        relations = [f"{name} {count:,}" for name, count in result.relations.items()]
        screen.print(line(f"Relations: {listed(relations, _RELATIONS_SHOWN)}", 600))
        screen.print(plain(f"Ask it: factwalk chat --graph {shlex.quote(str(result.path))}"), soft_wrap=True)
