"""The `map` command."""

import os
from pathlib import Path
from typing import Annotated, Any

import typer

from factwalk.cli import options
from factwalk.cli.options import research_options
from factwalk.files.paths import user_path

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


@options.taking(**research_options.SHARED, **research_options.SEARCHING)
def concept_map(
    topic: Annotated[str, typer.Argument(metavar="TOPIC", help="What the map is about.")],
    starts: StartOption = None,
    rounds: RoundsOption = None,
    max_documents: MaxDocumentsOption = 200,
    out: OutOption = None,
    *,
    force: options.ForceOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: Any,
) -> None:
    """Map a subject's concepts, their links, and the documents that refer to each other."""
    from factwalk.cli.display.matrix_and_map import map_view, show_map
    from factwalk.cli.jobs.live_result import finish
    from factwalk.cli.jobs.report_files import Reports
    from factwalk.cli.jobs.research_job import running
    from factwalk.researching.concept_map import Reach, build_map, map_report, read_map
    from factwalk.researching.runs import checked_topic

    topic, reach = checked_topic(topic), Reach(max_documents, rounds)
    reports = Reports(out, force)
    flags["docs"] = _with_starts(flags["docs"] or [], starts or [])
    job = ("map", topic)
    with running(flags, reports, job, lambda path: map_view(read_map(path))) as (source, model, how, listen):
        result = build_map(topic, source, model, how, starts=starts or (), reach=reach, on_event=listen)
    finish(result, show_map, map_report, reports, as_json=as_json)


def _with_starts(docs: list[str], starts: list[str]) -> list[str]:
    """A starting file is read even if it lies outside --docs."""
    places = [user_path(place).resolve() for place in docs if "://" not in place]
    files = [start for start in starts if os.path.isfile(start)]  # noqa: PTH113 (it never raises)
    return docs + [file for file in files if not any(map(Path(file).resolve().is_relative_to, places))]
