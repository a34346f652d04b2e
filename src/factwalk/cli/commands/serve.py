"""The `serve` command."""

import os
import sys
from typing import Annotated, Any

import typer

from factwalk.cli import options
from factwalk.cli.options import source_options
from factwalk.errors import InputError
from factwalk.settings import Settings, load_settings

GraphsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--graph",
        metavar="GRAPH",
        help=f"As for ask. Repeatable. Default: {Settings.graph}.",
    ),
]
ResearchGraphsOption = Annotated[
    bool, typer.Option("--research-graphs", help="Let research ask the served graphs too.")
]
RunsOption = Annotated[
    list[str] | None, typer.Option("--run", metavar="RUN.db", help="Show this run on the page. Repeatable.")
]
AllRunsOption = Annotated[
    bool, typer.Option("--all-runs", help="Show every run that `factwalk runs` lists, with its quotes.")
]
HostOption = Annotated[
    str, typer.Option("--host", metavar="ADDRESS", help="Where to listen. Any but loopback needs a token.")
]
PortOption = Annotated[
    int, typer.Option("--port", metavar="N", min=0, max=65535, help="The port, or 0 for any free one.")
]
PublicHostOption = Annotated[
    list[str] | None,
    typer.Option(
        "--public-host", metavar="NAME", help="A name by which clients or a proxy reach it. Repeatable."
    ),
]
TokenOption = Annotated[
    str | None,
    typer.Option(
        "--token",
        metavar="TOKEN",
        envvar="FACTWALK_TOKEN",
        help="What clients must show. Where one is needed and none is given, one is made and printed.",
    ),
]
PublicOption = Annotated[
    bool, typer.Option("--public", help="Let visitors ask without the token, and do nothing else.")
]
EmbedOption = Annotated[
    list[str] | None,
    typer.Option("--embed", metavar="URL", help="A site that may show the chat window. Repeatable."),
]
RateOption = Annotated[
    int | None, typer.Option("--rate", metavar="N", help="A visitor's questions a minute. Default: 10.")
]
DaysOption = Annotated[
    float | None,
    typer.Option("--keep-days", metavar="N", help="How long visitors' conversations are kept. Default: 30."),
]
MemoryOption = Annotated[
    bool, typer.Option("--allow-memory", help="Let visitors get answers from the model's memory.")
]
ProxyOption = Annotated[
    list[str] | None,
    typer.Option(
        "--proxy",
        metavar="ADDRESS",
        help="The address or network of a proxy that is not on loopback. Repeatable.",
    ),
]
QueueOption = Annotated[
    int, typer.Option("--queue", metavar="N", min=0, help="How many questions may wait for each model.")
]
BrowserOption = Annotated[bool, typer.Option("--browser/--no-browser", help="Open the page in a browser.")]


@options.taking(**options.READING, **options.ANSWERING, **source_options.SITE)
def serve(
    graphs: GraphsOption = None,
    models: options.ModelsOption = None,
    *,
    lock_strict: options.LockStrictOption = False,
    docs: source_options.DocsOption = None,
    web: source_options.WebOption = None,
    searxng: source_options.SearxngOption = None,
    allow_hosts: source_options.AllowHostOption = None,
    plugins: source_options.SourceOption = None,
    research_graphs: ResearchGraphsOption = False,
    runs: RunsOption = None,
    all_runs: AllRunsOption = False,
    host: HostOption = "127.0.0.1",
    port: PortOption = 8000,
    public_hosts: PublicHostOption = None,
    token: TokenOption = None,
    public: PublicOption = False,
    embed: EmbedOption = None,
    rate: RateOption = None,
    days: DaysOption = None,
    memory: MemoryOption = False,
    proxies: ProxyOption = None,
    queue: QueueOption = 64,
    browser: BrowserOption = True,
    debug: options.DebugOption = False,
    **flags: object,
) -> None:
    """Serve the chat page, the HTTP API and an OpenAI-compatible API.

    With --docs or --web, the page can also start research over those sources. With --public, it is a
    chatbot for anyone, and the token is its operator's.
    """
    import secrets
    from contextlib import suppress

    from factwalk.cli.display.failures import show_log
    from factwalk.cli.display.progress import showing_progress
    from factwalk.server.app import create_app
    from factwalk.server.research.materials import Materials
    from factwalk.server.web.access import is_loopback
    from factwalk.server.web.listener import Server, bind, url_of
    from factwalk.server.web.visitors import Public

    given = {"sites": embed, "rate": rate, "days": days, "memory": memory or None, "proxies": proxies}
    terms: dict[str, Any] = {key: value for key, value in given.items() if value not in (None, [])}
    if terms and not public:
        raise InputError(
            "--embed, --rate, --keep-days, --allow-memory and --proxy are for visitors. Add --public."
        )
    settings = load_settings(
        graph=graphs[0] if graphs else None, model=models[0] if models else None, **flags
    )
    show_log(debug)
    with bind(host, port) as listener, showing_progress() as progress:
        hosts = public_hosts or ([] if is_loopback(listener.getsockname()[0]) else ["*"])
        made = secrets.token_urlsafe(24) if (hosts or public) and token is None else None
        app = create_app(
            graphs=graphs or (),
            models=models or (),
            research=Materials(docs or (), web, searxng, allow_hosts or (), plugins or (), research_graphs),
            runs=runs or (),
            all_runs=all_runs,
            lock_strict=lock_strict,
            token=made or token,
            hosts=hosts,
            public=Public(**terms) if public else None,
            queue=queue,
            settings=settings,
            progress=progress,
        )
        url = url_of(listener) + (f"/?token={made}" if made else "")

        def announce() -> None:
            print(f"factwalk is at {url_of(listener) if public else url}", flush=True)
            if public:
                print(f"Its operator signs in at {url if made else f'{url}/sign-in'}", flush=True)
            if made:
                print(
                    "The token lasts until the server stops. Set FACTWALK_TOKEN to keep one.", file=sys.stderr
                )
            if browser:
                _open_browser(url)

        # Ctrl-C is how a server is meant to end.
        with suppress(KeyboardInterrupt):
            Server(app, announce).run([listener])


def _open_browser(url: str) -> None:
    import threading
    import webbrowser

    # Without a desktop, a text browser would take over the terminal.
    desktop = sys.platform in ("darwin", "win32") or any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY")))
    if desktop or os.getenv("BROWSER"):
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
