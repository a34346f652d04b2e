"""The `map` command."""

import os
from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options, research_options, run_options, source_options

StartOption = Annotated[
    list[str] | None,
    typer.Option(
        "--start",
        metavar="DOCUMENT",
        help="Start from this path, URL, file name or title, and follow only references. Repeatable. "
        "By default the map starts from a search for the topic.",
    ),
]
RoundsOption = Annotated[
    int | None,
    typer.Option("--rounds", metavar="N", help="Go at most N references from the start. Default: no limit."),
]
MaxDocumentsOption = Annotated[
    int, typer.Option("--max-documents", metavar="N", help="Read at most N documents.")
]
OutOption = Annotated[
    list[Path] | None,
    typer.Option("--out", metavar="FILE", help="Write the map: .md, or .html with pictures. Repeatable."),
]


def concept_map(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="What the map is about.")],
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
    starts: StartOption = None,
    rounds: RoundsOption = None,
    max_documents: MaxDocumentsOption = 200,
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
    """Map a subject's concepts, their links, and the documents that refer to each other."""
    from factwalk.cli.mapping import Job
    from factwalk.cli.mapping_views import map_view, show_map
    from factwalk.cli.report_files import Reports
    from factwalk.researching.concept_map import Reach, build_map, map_report, read_map
    from factwalk.researching.concept_map.reports import FORMATS
    from factwalk.researching.runs import checked_topic

    topic, reach = checked_topic(topic), Reach(max_documents, rounds)
    budget = run_options.budget_from(max_units, max_calls, max_tokens, max_seconds)
    job = Job(model, run, budget, threads, cluster, retry_failed, Reports(out, FORMATS))
    with job.running(
        lambda path: map_view(read_map(path)),
        docs=_with_starts(docs or [], starts or []),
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
        result = build_map(topic, source, opened, how, starts=starts or (), reach=reach, on_event=listener)
    job.finish(result, show_map, map_report, as_json=as_json)


def _with_starts(docs: list[str], starts: list[str]) -> list[str]:
    """A starting file is read even if it lies outside --docs."""
    places = [Path(os.path.expanduser(place)).resolve() for place in docs if "://" not in place]  # noqa: PTH111
    files = [start for start in starts if os.path.isfile(start)]  # noqa: PTH113 (it never raises)
    return docs + [file for file in files if not any(map(Path(file).resolve().is_relative_to, places))]
