"""The flags that say where research reads. Their values go to `open_sources` as they are."""

from typing import Annotated

import typer

DocsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--docs",
        metavar="PATH",
        help="A file or folder of text, Markdown, reStructuredText, HTML, PDF, Word or JSON Lines, "
        "or a site. Repeatable.",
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
# Each under the name of its setting.
SITE = {
    "site_include": Annotated[
        list[str] | None,
        typer.Option("--include", metavar="PATH", help="Of a site, read only this path. Repeatable."),
    ],
    "site_exclude": Annotated[
        list[str] | None,
        typer.Option("--exclude", metavar="PATH", help="Of a site, leave this path out. Repeatable."),
    ],
    "site_render": Annotated[
        str | None,
        typer.Option(
            "--render", metavar="WHEN", help="auto, always or never: when a browser runs a page's scripts."
        ),
    ],
}
SourceOption = Annotated[
    list[str] | None,
    typer.Option("--source", metavar="ADDRESS", help="A source that a plugin supplies. Repeatable."),
]
