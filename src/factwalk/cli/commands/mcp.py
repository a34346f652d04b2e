"""The `mcp` command."""

from contextlib import closing

from factwalk.cli import options
from factwalk.settings import load_settings


@options.taking(graph=options.GraphOption, **options.READING, model=options.ModelOption, **options.ANSWERING)
def mcp(
    *,
    lock_strict: options.LockStrictOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Offer the graph as MCP tools, over standard input and output."""
    from factwalk.cli.display.failures import show_log
    from factwalk.cli.display.progress import showing_progress
    from factwalk.server.mcp_tools import mcp_server
    from factwalk.server.served.service import Service

    settings = load_settings(**flags)
    show_log(debug)
    with (
        showing_progress() as progress,
        closing(Service(settings, lock_strict=lock_strict, progress=progress)) as service,
    ):
        mcp_server(service).run("stdio")
