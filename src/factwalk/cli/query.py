"""The `schema` and `query` commands."""

from typing import TYPE_CHECKING, Annotated

import typer

from factwalk.cli import options
from factwalk.settings import load_settings

if TYPE_CHECKING:
    from factwalk.graphs.base import Graph


@options.taking(graph=options.GraphOption, **options.READING)
def schema(
    *, as_json: options.JsonOption = False, debug: options.DebugOption = False, **flags: object
) -> None:
    """Show a graph as tables, with their columns and links."""
    from factwalk.cli.terminal import console, plain, print_json
    from factwalk.graphs.view import View
    from factwalk.graphs.view.listing import NO_TABLES, listing, table_lines

    with opened(flags) as graph, graph.snapshot() as snapshot:
        described = listing(View(snapshot))
    if as_json:
        print_json(described)
        return
    screen = console()
    for number, table in enumerate(described["tables"]):
        heading, *columns = table_lines(table)
        screen.print(plain("\n" * bool(number) + heading, "bold"))
        screen.print(plain("\n".join(columns)), no_wrap=True, overflow="ellipsis")
    if not described["tables"]:
        screen.print(NO_TABLES)


@options.taking(graph=options.GraphOption, **options.READING)
def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One SELECT in SQLite's dialect, in quotes.")],
    *,
    limit: Annotated[int, typer.Option("--limit", metavar="N", help="The most rows to give.")] = 10_000,
    seconds: Annotated[float, typer.Option("--seconds", metavar="N", help="How long it may run.")] = 30,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Run SQL on the tables that `schema` shows, with no model."""
    from factwalk.answering.tables import query_answer
    from factwalk.cli.answers import show_answer
    from factwalk.cli.terminal import console, print_json
    from factwalk.graphs.view import parse
    from factwalk.text import decoded

    # A mistake in the text is reported before a long import.
    parse(sql := decoded(sql, "query"))
    with opened(flags) as graph:
        answer = query_answer(sql, graph, limit=limit, seconds=seconds)
    if as_json:
        print_json(answer.to_json())
    else:
        show_answer(answer, console())


def opened(flags: dict[str, object]) -> "Graph":
    from factwalk.addresses import open_graph_with
    from factwalk.cli.progress import showing_progress

    settings = load_settings(**flags)
    with showing_progress() as progress, settings.naming_source("graph"):
        return open_graph_with(settings, progress=progress)
