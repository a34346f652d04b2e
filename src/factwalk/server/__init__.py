"""The HTTP API behind the page, an OpenAI-compatible API, and MCP.

with serving(create_app(graphs=["films.db"])) as url:
    print(url)
"""

from factwalk.server.app import create_app
from factwalk.server.listening import serving

__all__ = ["create_app", "serving"]
