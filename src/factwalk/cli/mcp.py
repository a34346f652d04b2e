"""The `mcp` command."""

from contextlib import closing
from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.settings import load_settings

LockStrictOption = Annotated[
    bool, typer.Option("--lock-strict", help="Like --strict, and no client can turn it off.")
]


def mcp(
    graph: options.GraphOption = None,
    name: options.NameOption = None,
    dates: options.DatesOption = None,
    decimal: options.DecimalOption = None,
    rules: options.MapOption = None,
    model: options.ModelOption = None,
    method: options.MethodOption = None,
    depth: options.DepthOption = None,
    width: options.WidthOption = None,
    strict: options.StrictOption = None,
    lock_strict: LockStrictOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Offer the graph as MCP tools, over standard input and output."""
    from factwalk.cli.progress import showing_progress
    from factwalk.cli.serve import show_log
    from factwalk.server.mcp_tools import mcp_server
    from factwalk.server.service import Service

    reading = {"graph": graph, "name": name, "dates": dates, "decimal": decimal, "map": rules}
    settings = load_settings(**reading, model=model, method=method, depth=depth, width=width, strict=strict)
    show_log(debug)
    with (
        showing_progress() as progress,
        closing(Service(settings, lock_strict=lock_strict, progress=progress)) as service,
    ):
        mcp_server(service).run("stdio")
