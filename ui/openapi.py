"""Prints the server's OpenAPI document, from which `npm run types` makes the page's types."""

import json
import tempfile
from pathlib import Path

from factwalk.graphs.memory import MemoryGraph
from factwalk.server import create_app
from factwalk.settings import Settings

with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
    print(json.dumps(create_app(graphs=[MemoryGraph([])], settings=Settings(home=Path(home))).openapi()))
