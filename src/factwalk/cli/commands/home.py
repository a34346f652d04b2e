"""The `cache` and `approve` commands."""

from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.errors import InputError, ServiceError
from factwalk.settings import approve_file, find_settings_file, load_settings


def cache(
    clear: Annotated[bool, typer.Option("--clear", help="Remove them all. Models and runs stay.")] = False,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
) -> None:
    """List or clear the copies of graphs, documents and replies in the home folder."""
    from rich.filesize import decimal

    from factwalk.cli.display.terminal import console, line, plain, print_json
    from factwalk.files.caches import copies, list_caches
    from factwalk.sources.orphans import tidy_home
    from factwalk.text import counted

    home = load_settings().home
    tidy_home(home)
    caches = list_caches(home)
    sizes = [one.size for one in caches]
    for one in (*caches, *copies(home)) if clear else ():
        one.remove()
    if clear and (left := [path for one in caches for path in one.paths if path.exists()]):
        raise ServiceError(f"Cannot remove {left[0]}. Stop any factwalk that uses it, and check its rights.")
    if as_json:
        listed = [
            {"kind": one.kind, "sources": one.sources, "bytes": size}
            for one, size in zip(caches, sizes, strict=True)
        ]
        print_json({"home": str(home), "removed" if clear else "caches": listed})
        return
    screen, total = console(), f"{counted(len(caches), 'cache')}, {decimal(sum(sizes))}"
    screen.print(plain(f"Removed {total}, from {home}." if clear else f"{home}: {total}", "bold"))
    for one, size in () if clear else zip(caches, sizes, strict=True):
        columns = plain(f"{decimal(size):>10}  {one.kind:<9}", "cyan")
        screen.print(columns, line(", ".join(one.sources), 1000), soft_wrap=True)


def approve(
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the approval back.")] = False,
    debug: options.DebugOption = False,
) -> None:
    """Let this folder's factwalk.toml name servers, providers and a home folder, as it does now."""
    from factwalk.cli.display.terminal import console, line

    if (file := find_settings_file()) is None:
        raise InputError("There is no factwalk.toml in this folder or above it.")
    values = approve_file(file, revoke=revoke)
    heading = (
        f"Approved in {file}:" if values else f"Nothing in {file} {'has' if revoke else 'needs'} approval."
    )
    for text in (heading, *(f"{setting} = {value}" for setting, value in values.items())):
        console().print(line(text, 1000), soft_wrap=True)
