"""The `export` command."""

from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options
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
    force: options.ForceOption = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Write a graph to a file, with its types and qualifiers."""
    from factwalk.addresses.graph_paths import graph_files
    from factwalk.api import Opener
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.terminal import console, plain, print_json, sizes
    from factwalk.formats.exporter import export_graph, output_files
    from factwalk.outputs import check_output

    settings = load_settings(graph=graph, **flags)
    files = graph_files(settings.graph)
    for path in output_files(out):
        # Whose file it is matters only once it is known to be no input.
        check_output(path, files, force=True)
    with showing_progress() as progress, Opener(settings, progress).graph() as opened:
        done = export_graph(opened, out, files, progress, force=force)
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
