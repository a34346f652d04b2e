"""Opens the sources that the user named."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from factwalk.errors import InputError
from factwalk.external.plugins import call_opener, load_plugin, plugin_names
from factwalk.models.encoders.embedder import Embedder
from factwalk.progress import OnProgress, ignore_progress
from factwalk.settings import load_settings
from factwalk.sources.base import Source
from factwalk.sources.mixture import MixedSource
from factwalk.sources.places import PathOrUrl, as_locations

NO_SOURCE = "There is no source to read. Pass --docs with a file, a folder or a site, --web, or --graph."


def open_sources(
    docs: PathOrUrl | Sequence[PathOrUrl] | None = None,
    *,
    web: bool | None = None,
    searxng: str | None = None,
    allow_hosts: Sequence[str] | None = None,
    plugins: Sequence[str] | None = None,
    also: Sequence[Source] = (),
    embedder: Embedder | None = None,
    progress: OnProgress = ignore_progress,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    render: str | None = None,
) -> Source:
    """One source over files, folders and sites, the web, plugins' addresses and `also`. The caller closes it.

    Without `embedder`, passages are ranked by their words alone. Closing the result closes `also` too.
    `include`, `exclude` and `render` say which pages of a site are read, and how, as the flags do.

        with open_sources("papers/", embedder=model.embedder) as source:
            passages = source.search("how do glaciers move?")
    """
    settings = load_settings(
        allow_hosts=allow_hosts, site_include=include, site_exclude=exclude, site_render=render
    )
    locations = as_locations(docs)
    if searxng and web is None:
        web = True
    if not (locations or web or plugins or also):
        raise InputError(NO_SOURCE)
    parts: list[Source] = []
    with ExitStack() as on_failure:
        if locations:
            from factwalk.sources.corpus import Corpus
            from factwalk.sources.scope import Scope

            corpus = Corpus(
                locations,
                settings.home,
                embedder=embedder,
                scope=Scope.of(settings),
                progress=progress,
            )
            parts.append(on_failure.enter_context(corpus))
        for address in plugins or ():
            parts.append(on_failure.enter_context(_open_plugin(address, settings.home, progress)))
        if web:
            from factwalk.sources.web import open_web

            parts.append(
                open_web(
                    searxng or settings.searxng, allow_hosts=list(settings.allow_hosts), embedder=embedder
                )
            )
        on_failure.pop_all()
    parts += also
    return parts[0] if len(parts) == 1 else MixedSource(parts)


def _open_plugin(address: str, home: Path, progress: OnProgress) -> Source:
    scheme = address.partition(":")[0].lower()
    opener = load_plugin("factwalk.sources", scheme)
    if opener is None:
        names = ", ".join(plugin_names("factwalk.sources"))
        choices = f"Installed are: {names}." if names else "No plugin supplies one. For files, pass --docs."
        raise InputError(f"Unknown source {scheme!r}. {choices}")
    source: Source = call_opener(opener, address, Source, home=home, progress=progress)
    return source
