"""An MCP server: on standard input, or with a port as its argument over HTTP."""

import os
import sys

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError

server = MCPServer("depot", log_level="CRITICAL")


@server.tool()
def stock(part: str) -> int:
    """How many of a part are in stock."""
    if part != "bolt":
        raise ToolError(f"No {part} is kept here.")
    return 41


@server.tool()
def badge() -> str:
    return f"Signed in with {os.environ['DEPOT_TOKEN']}"


@server.tool()
def crash() -> None:
    os._exit(1)


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    server.run()
