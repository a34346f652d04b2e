"""The `schema` and `query` commands."""

from typing import Annotated

import typer

from factwalk.cli import options
from factwalk.settings import QUERY_ROWS, QUERY_SECONDS, load_settings


@options.taking(graph=options.GraphOption, **options.READING)
def schema(
    *, as_json: options.JsonOption = False, debug: options.DebugOption = False, **flags: object
) -> None:
    """Show a graph as tables, with their columns and links."""
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.cli.display.terminal import console, plain, print_json
    from factwalk.graphs.view import TableView
    from factwalk.graphs.view.description import NO_TABLES, listing, table_lines

    with open_graph_watched(load_settings(**flags)) as graph, graph.snapshot() as snapshot:
        described = listing(TableView(snapshot))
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
    limit: Annotated[int, typer.Option("--limit", metavar="N", help="The most rows to give.")] = QUERY_ROWS,
    seconds: Annotated[
        float, typer.Option("--seconds", metavar="N", help="How long it may run.")
    ] = QUERY_SECONDS,
    as_json: options.JsonOption = False,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Run SQL on the tables that `schema` shows, with no model."""
    from factwalk.answering.tables import query_answer
    from factwalk.cli.display.answers import show_answer
    from factwalk.cli.display.progress import open_graph_watched
    from factwalk.cli.display.terminal import console, print_json
    from factwalk.graphs.view import parse
    from factwalk.text import decoded

    # A mistake in the text is reported before a long import.
    parse(sql := decoded(sql, "query"))
    with open_graph_watched(load_settings(**flags)) as graph:
        answer = query_answer(sql, graph, limit=limit, seconds=seconds)
    if as_json:
        print_json(answer.to_json())
    else:
        show_answer(answer, console())
