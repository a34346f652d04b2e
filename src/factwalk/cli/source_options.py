"""The flags that say where research reads. Their values go to `open_sources` as they are."""

from typing import Annotated

import typer

DocsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--docs",
        metavar="PATH",
        help="A file or folder of text, Markdown, HTML, PDF, Word or JSON Lines, or a site. Repeatable.",
    ),
]
WebOption = Annotated[bool | None, typer.Option("--web/--no-web", help="Search the web and read its pages.")]
SearxngOption = Annotated[
    str | None,
    typer.Option("--searxng", metavar="URL", help="Search the web through this SearXNG server."),
]
AllowHostOption = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-host",
        metavar="HOST",
        help="Fetch pages from this host or HOST:PORT although its address is private. Repeatable.",
    ),
]
SourceOption = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="ADDRESS", help="A source that a plugin supplies. Repeatable."),
]
