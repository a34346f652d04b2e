"""The `import` command."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factwalk.cli import options
from factwalk.errors import InputError
from factwalk.settings import Settings, check_destination, load_settings

if TYPE_CHECKING:
    from factwalk.formats.imports.importer import Earlier


@options.taking(**options.READING)
def import_(
    files: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="FILE", help="Graph files, tables, folders of them, or databases as files or URLs."
        ),
    ] = None,
    graph: Annotated[
        str | None,
        typer.Option("--graph", metavar="STORE.db", help="The store to add to. It is made if it is new."),
    ] = None,
    add: Annotated[
        bool, typer.Option("--add", help="Keep what the store took from these paths before.")
    ] = False,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Drop all that the store took from these paths before, however much."),
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Take the last import back. Give no FILE.")] = False,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Add graph files and tables to a store, all of them or none."""
    from factwalk.addresses.graph_paths import store_path

    settings = load_settings(graph=graph, **flags)
    if (path := store_path(settings.graph)) is None:
        with settings.naming_source("graph"):
            raise InputError("Files are imported into a store. Give one as --graph NAME.db.")
    if add + replace + undo > 1:
        raise InputError("Give only one of --add, --replace and --undo.")
    if bool(files) == undo:
        raise InputError("Give either a FILE to import, or --undo.")
    if files:
        import_into(
            path, files, settings, as_json, earlier="keep" if add else "replace" if replace else "correct"
        )
    else:
        _undo(path, as_json)


def _undo(store: Path, as_json: bool) -> None:
    from factwalk.cli.display.terminal import console, listed, plain, print_json
    from factwalk.graphs.store.undo import undo_import

    names = undo_import(store)
    if as_json:
        print_json({"undone": names})
    else:
        console().print(plain(f"{store} is as it was before the import of {listed(names, 5)}."))


def import_into(
    store: Path,
    files: Sequence[Path | str],
    settings: Settings,
    as_json: bool,
    replacing: Sequence[int] = (),
    earlier: "Earlier" = "correct",
) -> None:
    """Imports, and says how tables were read and what changed."""
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.terminal import console, listed, plain, print_json, sizes
    from factwalk.formats.imports.importer import import_files, undeclared_warning
    from factwalk.formats.options import ReadOptions
    from factwalk.formats.tables.table_mapping import TableMapping, describe
    from factwalk.graphs.overlay import Overlay
    from factwalk.graphs.overlay.notices import discreet, without_hidden
    from factwalk.sources.orphans import tidy_home

    check_destination(settings)
    tidy_home(settings.home)
    overlay = Overlay.of(settings)
    mappings: list[TableMapping] = []
    with showing_progress() as progress:
        added = import_files(
            files,
            store,
            name_property=settings.name,
            options=ReadOptions.of(settings),
            replacing=replacing,
            earlier=earlier,
            progress=discreet(progress, overlay),
            on_mappings=mappings.extend,
        )
    screen, warnings, removed = console(stderr=as_json), console(stderr=True), added.removed
    for text in describe(mappings):
        screen.print(plain(without_hidden(text, overlay)))
    if added.undeclared.count:
        warnings.print(plain(without_hidden(undeclared_warning(added.undeclared), overlay), "yellow"))
    if added.namesakes:
        problem = f"Warning: the store keeps an earlier {listed(added.namesakes, 5)} from another place."
        warnings.print(plain(f"{problem} If that is outdated, remove it with `factwalk sources`.", "yellow"))
    if as_json:
        result: dict[str, object] = {
            "nodes": added.nodes,
            "edges": added.edges,
            "properties": added.properties,
        }
        result |= {"tables": [asdict(mapping) for mapping in mappings]} if mappings else {}
        print_json(result | ({"removed": asdict(removed)} if removed.sources else {}))
        return
    if removed.sources:
        gone = sizes(removed.nodes, removed.edges, removed.properties)
        screen.print(plain(f"Replaced the earlier {listed(removed.sources, 5)}: removed {gone}."))
    if added.nodes or added.edges or added.properties:
        screen.print(plain(f"Added {sizes(added.nodes, added.edges, added.properties)} to {store}."))
    elif not removed.sources:
        screen.print(plain(f"Added nothing: {store} already has it all."))
