"""The flags of the commands that run tasks."""

from pathlib import Path
from typing import Annotated

import typer

RunOption = Annotated[
    Path | None,
    typer.Option(
        "--run",
        metavar="X.db",
        help="The store that holds the run. The same command resumes it. Default: one under FACTWALK_HOME.",
    ),
]
MaxUnitsOption = Annotated[
    int | None,
    typer.Option("--max-units", metavar="N", help="Stop after N units of work in the whole run."),
]
MaxCallsOption = Annotated[
    int | None,
    typer.Option("--max-calls", metavar="N", help="Stop after N model calls in the whole run."),
]
MaxTokensOption = Annotated[
    int | None,
    typer.Option("--max-tokens", metavar="N", help="Stop after N tokens, read or written, in the whole run."),
]
MaxSecondsOption = Annotated[
    float | None, typer.Option("--max-seconds", metavar="N", help="Stop N seconds from now.")
]
ThreadsOption = Annotated[
    int | None,
    typer.Option("--threads", metavar="N", help="How many units of work run at once on this machine."),
]
ClusterOption = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", help="Do the work on the Dask scheduler at tcp://HOST:PORT."
    ),
]
RetryFailedOption = Annotated[
    bool | None,
    typer.Option(
        "--retry-failed/--no-retry-failed",
        help="Try again the units of work that failed earlier. Default: yes.",
    ),
]

RUNNING = {
    "run": RunOption,
    "max_units": MaxUnitsOption,
    "max_calls": MaxCallsOption,
    "max_tokens": MaxTokensOption,
    "max_seconds": MaxSecondsOption,
    "threads": ThreadsOption,
    "cluster": ClusterOption,
    "retry_failed": RetryFailedOption,
}
