"""The flags that the research commands share, beside those of sources and runs."""

from pathlib import Path
from typing import Annotated

import typer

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
