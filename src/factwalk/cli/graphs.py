"""The `import` and `info` commands."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.errors import InputError
from factwalk.settings import load_settings

_MOST_ROWS = 40


def import_(
    files: Annotated[list[Path], typer.Argument(metavar="FILE", help="Graph files, or folders of them.")],
    graph: Annotated[
        str | None,
        typer.Option("--graph", metavar="STORE.db", help="The store to add to. It is made if it is new."),
    ] = None,
    name: options.NameOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Add graph files to a store, all of them or none."""
    from factwalk.addresses import store_path
    from factwalk.cli.progress import showing_progress
    from factwalk.cli.terminal import console, counted, plain, print_json
    from factwalk.formats.importing import import_files

    settings = load_settings(graph=graph, name=name)
    if (path := store_path(settings.graph)) is None:
        with settings.naming_source("graph"):
            raise InputError("Files are imported into a store. Give one as --graph NAME.db.")
    with showing_progress() as progress:
        added = import_files(files, path, name_property=settings.name, progress=progress)
    if added.undeclared.count:
        examples = ", ".join(f"{id!r} ({file}, line {row})" for id, file, row in added.undeclared.examples)
        warning = (
            f"Warning: edges name {counted(added.undeclared.count, 'node')} that no file declares, such as "
            f"{examples}. Each was added without a name or properties. Check that no node file is missing."
        )
        console(stderr=True).print(plain(warning, "yellow"))
    if as_json:
        print_json({"nodes": added.nodes, "edges": added.edges, "properties": added.properties})
    elif added.nodes or added.edges or added.properties:
        console().print(plain(f"Added {_sizes(added.nodes, added.edges, added.properties)} to {path}."))
    else:
        console().print(plain(f"Added nothing: {path} already has it all."))


def info(
    graph: options.GraphOption = None,
    name: options.NameOption = None,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """Count a graph's nodes, edges, properties and relations."""
    from factwalk.addresses import open_graph
    from factwalk.cli.progress import showing_progress
    from factwalk.cli.terminal import console, plain, print_json

    settings = load_settings(graph=graph, name=name)
    with showing_progress() as progress, settings.naming_source("graph"):
        opened = open_graph(settings.graph, name=settings.name, progress=progress)
    with opened, opened.snapshot() as view:
        stats = view.stats()
    relations, types = _largest_first(stats.relations), _largest_first(stats.types)
    if as_json:
        sizes = {"nodes": stats.nodes, "edges": stats.edges, "properties": stats.properties}
        print_json({**sizes, "relations": relations, "types": types})
        return
    console().print(plain(f"{opened.name}: {_sizes(stats.nodes, stats.edges, stats.properties)}", "bold"))
    _show_counts("Types", types)
    _show_counts("Relations", relations)


def _sizes(nodes: int, edges: int, properties: int) -> str:
    from factwalk.cli.terminal import counted

    last = counted(properties, "property", "properties")
    return f"{counted(nodes, 'node')}, {counted(edges, 'edge')} and {last}"


def _largest_first(counts: Mapping[str, int]) -> dict[str, int]:
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _show_counts(heading: str, counts: Mapping[str, int]) -> None:
    from factwalk.cli.terminal import console, line, plain

    if not counts:
        return
    screen, width = console(), len(f"{max(counts.values()):,}") + 2
    screen.print(plain(f"\n{heading}", "bold"))
    for name, count in list(counts.items())[:_MOST_ROWS]:
        screen.print(plain(f"{count:>{width},} ", "cyan"), line(name, 100))
    if len(counts) > _MOST_ROWS:
        screen.print(plain(f"  … and {len(counts) - _MOST_ROWS:,} more (--json gives all)", "dim"))
