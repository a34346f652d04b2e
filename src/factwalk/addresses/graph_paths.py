"""Where on the disk the graph at an address lies."""

import os
from pathlib import Path

from factwalk.files.paths import user_path

DEMO_FOLDER = Path(__file__).parent.with_name("demo")


def store_path(address: str) -> Path | None:
    """The store that an address names, whether or not it exists yet. None for any other graph."""
    from factwalk.graphs.store.database import is_other_database

    path = user_path(address)
    return (
        path
        if path.suffix.lower() == ".db" and "://" not in address and not is_other_database(path)
        else None
    )


def graph_path(address: str) -> Path | None:
    """The file or folder that holds a graph. None for one on a server."""
    path = DEMO_FOLDER if address.lower() == "demo" else user_path(address)
    return path if os.path.exists(path) else None  # noqa: PTH110 (Path.exists raises for a name that is too long)


def graph_files(address: object) -> list[Path]:
    """The files that hold the graph at an address. None for a graph on a server."""
    path = graph_path(os.fspath(address)) if isinstance(address, str | os.PathLike) else None
    if path is None or not path.is_dir():
        return [path] if path else []
    return [file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")]
