"""The flags that the research commands share, beside those of sources and runs."""

from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.cli.options import run_options, source_options

GraphSourceOption = Annotated[
    str | None,
    typer.Option(
        "--graph", metavar="GRAPH", help="A graph to read as a source, in any form that `ask` takes."
    ),
]
ReportOption = Annotated[
    list[Path] | None,
    typer.Option(
        "--out",
        metavar="FILE",
        help="Write the report: Markdown (.md) or one offline page (.html). Repeatable.",
    ),
]

SHARED = {
    "docs": source_options.DocsOption,
    **source_options.SITE,
    "web": source_options.WebOption,
    "searxng": source_options.SearxngOption,
    "allow_hosts": source_options.AllowHostOption,
    "graph": GraphSourceOption,
    **options.READING,
    "model": options.ModelOption,
    **run_options.RUNNING,
}
# A plugin's source can only be searched, which `extract` does not do.
SEARCHING = {"plugins": source_options.SourceOption}
