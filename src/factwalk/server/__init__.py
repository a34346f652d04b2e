"""The HTTP API behind the page, an OpenAI-compatible API, and MCP.

with serving(create_app(graphs=["films.db"])) as url:
    print(url)
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Materials", "Public", "create_app", "serving"]

# Imported on first use, so that `factwalk mcp` starts without the web framework.
_MODULES = {
    "Materials": "research.materials",
    "Public": "web.visitors",
    "create_app": "app",
    "serving": "web.listener",
}

if TYPE_CHECKING:
    from factwalk.server.app import create_app
    from factwalk.server.research.materials import Materials
    from factwalk.server.web.listener import serving
    from factwalk.server.web.visitors import Public
else:

    def __getattr__(name):
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
