"""The `export` command."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.cli.graphs import sizes
from factwalk.errors import InputError
from factwalk.paths import user_path
from factwalk.settings import load_settings


@options.taking(**options.READING)
def export(
    out: Annotated[
        Path,
        typer.Option(
            "--out",
            metavar="FILE",
            help="X.graphml, X.ttl, X.nt, X.jsonld, or X.csv for neo4j-admin, with the edges in X.edges.csv.",
        ),
    ],
    graph: Annotated[
        str | None,
        typer.Option("--graph", metavar="GRAPH", help="A store (*.db), a graph file or folder, or demo."),
    ] = None,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Write a graph to a file, with its types and qualifiers."""
    from factwalk.addresses import open_graph_with
    from factwalk.cli.progress import showing_progress
    from factwalk.cli.terminal import console, plain, print_json
    from factwalk.formats.export.writing import export_store, output_files
    from factwalk.graphs.store import Store
    from factwalk.outputs import check_output

    settings = load_settings(graph=graph, **flags)
    for path in output_files(out):
        check_output(path)
    with showing_progress() as progress:
        # An overlay is a way to look at a graph, not a part of it.
        with (
            settings.naming_source("graph"),
            open_graph_with(replace(settings, overlay=None), None, progress) as opened,
        ):
            if not isinstance(opened, Store):
                raise InputError(
                    "Only a store or a graph file can be exported. A database has its own export."
                )
        done = export_store(opened.path, out, _files_at(settings.graph), progress)
    if as_json:
        counts = {"nodes": done.nodes, "edges": done.edges, "properties": done.properties}
        print_json({**counts, "files": [str(path) for path in done.files]})
        return
    written = sizes(done.nodes, done.edges, done.properties)
    console().print(plain(f"Wrote {written} to {' and '.join(str(path) for path in done.files)}."))
    if done.name_property:
        console().print(
            plain(f"For the same display names, import it with --name {done.name_property!r}.", "dim")
        )


def _files_at(address: str) -> list[Path]:
    path = user_path(address)
    return list(path.iterdir()) if path.is_dir() else [path]
