"""The HTTP API behind the page, an OpenAI-compatible API, and MCP.

with serving(create_app(graphs=["films.db"])) as url:
    print(url)
"""

from factwalk.server.app import create_app
from factwalk.server.listening import serving
from factwalk.server.materials import Materials

__all__ = ["Materials", "create_app", "serving"]
