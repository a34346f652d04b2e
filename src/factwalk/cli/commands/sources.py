"""The `sources` command."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from factwalk.cli import options
from factwalk.cli.commands.imports import import_into
from factwalk.errors import InputError
from factwalk.settings import load_settings

if TYPE_CHECKING:
    from factwalk.graphs.store.inventory import StoredSource


@options.taking(**options.READING)
def sources(
    files: Annotated[
        list[str] | None,
        typer.Argument(metavar="[FILE]...", help="With --replace: what to import in its place."),
    ] = None,
    graph: Annotated[str | None, typer.Option("--graph", metavar="STORE.db", help="The store.")] = None,
    remove: Annotated[
        list[str] | None,
        typer.Option(
            "--remove",
            metavar="SOURCE",
            help="Remove the source with this number, name, path or site. Repeatable.",
        ),
    ] = None,
    replace: Annotated[
        list[str] | None,
        typer.Option(
            "--replace",
            metavar="SOURCE",
            help="Remove this source and import FILE, both or neither. Repeatable.",
        ),
    ] = None,
    *,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """List the files that a store came from, or remove or replace one."""
    from factwalk.addresses.graph_paths import store_path
    from factwalk.graphs.store.inventory import choose_sources, list_sources

    settings = load_settings(graph=graph, **flags)
    if (store := store_path(settings.graph)) is None:
        with settings.naming_source("graph"):
            raise InputError("Only a store has sources. Give one as --graph NAME.db.")
    if bool(files) != bool(replace):
        raise InputError("To replace a source, give both it and the new file: --replace SOURCE FILE.")
    known = list_sources(store)
    if remove and not files and any(source.from_run for source in known):
        from factwalk.researching.extraction.removal import documents_named

        named = {wanted: documents_named(store, known, wanted) for wanted in remove}
        if all(named.values()):
            _remove_documents(store, sorted({name for names in named.values() for name in names}), as_json)
            return
    unwanted = [s.id for wanted in [*(remove or ()), *(replace or ())] for s in choose_sources(known, wanted)]
    if files:
        import_into(store, files, settings, as_json, replacing=unwanted)
    elif unwanted:
        _remove(store, unwanted, as_json)
    else:
        _show(store, known, as_json)


def _remove_documents(store: Path, documents: Sequence[str], as_json: bool) -> None:
    from factwalk.cli.display.terminal import console, listed, plain, print_json, sizes
    from factwalk.graphs.store import Store
    from factwalk.researching.extraction.removal import remove_documents

    with Store(store) as graph:
        before = graph.stats()
        remove_documents(store, documents)
        after = graph.stats()
    lost = {key: getattr(before, key) - getattr(after, key) for key in ("nodes", "edges", "properties")}
    if as_json:
        print_json({"removed": {"sources": documents, **lost}})
        return
    names = listed(documents, 5)
    console().print(plain(f"Removed {names} from {store}, with {sizes(**lost)} that no other source has."))


def _remove(store: Path, unwanted: Sequence[int], as_json: bool) -> None:
    from factwalk.cli.display.progress import showing_progress
    from factwalk.cli.display.terminal import console, plain, print_json, sizes
    from factwalk.formats.imports.importer import remove_from

    with showing_progress() as progress:
        removed = remove_from(store, unwanted, progress)
    if as_json:
        print_json({"removed": asdict(removed)})
        return
    lost = sizes(removed.nodes, removed.edges, removed.properties)
    console().print(
        plain(f"Removed {', '.join(removed.sources)} from {store}, with {lost} that no other source has.")
    )


def _show(store: Path, known: Sequence["StoredSource"], as_json: bool) -> None:
    from factwalk.cli.display.terminal import console, line, plain, print_json
    from factwalk.graphs.store.locations import is_gone
    from factwalk.text import counted

    if as_json:
        print_json(
            {"sources": [{**asdict(source), "paths": list(map(str, source.paths))} for source in known]}
        )
        return
    screen = console()
    screen.print(plain(f"{store}: {counted(len(known), 'source')}", "bold"))
    for source in known:
        places = [str(path) + " (gone)" * is_gone(path) for path in source.paths]
        screen.print(
            plain(f"{source.id:>4} ", "cyan"),
            line(source.name, 200),
            plain(f" {counted(source.facts, 'fact')} "),
            line("written by a run" if source.from_run else ", ".join(places), 1000, "dim"),
            soft_wrap=True,
        )
