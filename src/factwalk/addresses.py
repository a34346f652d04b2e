"""Turns an address, such as "films.graphml" or "local:REPO", into a graph or a model.

A new back end is one more line in `GRAPH_OPENERS` or `MODEL_OPENERS`, or an entry point named after its
scheme. Of the keywords `name`, `home` and `progress`, an opener is given those that it declares.
"""

import hashlib
import inspect
import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from factwalk.approvals import refuse_withheld
from factwalk.caches import note_origin, remove_orphans
from factwalk.errors import InputError, ServiceError
from factwalk.external.secrets import without_secrets
from factwalk.graphs.base import Graph
from factwalk.graphs.curation.file import Curation
from factwalk.graphs.curation.live import curated
from factwalk.models.base import Model
from factwalk.paths import user_path
from factwalk.permissions import private_home
from factwalk.plugins import load_plugin, plugin_names
from factwalk.progress import OnProgress, ignore_progress, print_notice
from factwalk.settings import DEFAULT_MODEL, Settings, load_settings

Address = str | os.PathLike[str]
_Part = TypeVar("_Part")

_DEMO_FOLDER = Path(__file__).with_name("demo")
_SQL_DIALECTS = ("sqlite", "postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle")
# At least two characters, so that a Windows drive is not a scheme.
_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+._-]+)(?::|$)")


def open_graph(
    address: Address = "demo",
    *,
    name: str | None = None,
    dates: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    map: str | Sequence[str] | None = None,
    progress: OnProgress = ignore_progress,
) -> Graph:
    """Open "demo", a store (*.db), a file, a folder, a database or a plugin's address. The caller closes it.

    `name` is the node property to show as the name. The other keywords say how to read a file.
    A `Path` always means a file. Its corrections, and the overlay in factwalk.toml, are laid over the graph.
    """
    settings = replace(load_settings(dates=dates, decimal=decimal, encoding=encoding, map=map), name=name)
    return open_graph_with(settings, address, progress)


def open_graph_with(
    settings: Settings, address: Address | None = None, progress: OnProgress = ignore_progress
) -> Graph:
    """The graph at `address`, or else the settings' own, opened as the settings say."""
    address = settings.graph if address is None else address
    text = os.fspath(address)
    if not text.strip():
        raise InputError(f"The graph's address is empty. {_graph_choices()}")
    refuse_withheld(text, "graph")
    opener = None
    if isinstance(address, str) and (scheme := _scheme(text)):
        opener = GRAPH_OPENERS.get(scheme) or load_plugin("factwalk.graphs", scheme)
        opener = opener or (_open_database if _is_sql_dialect(scheme) and "://" in text else None)
    if settings.overlay is None:
        return _opened(opener, text, settings, progress)
    from factwalk.graphs.overlay import OverlaidGraph, Overlay
    from factwalk.graphs.overlay.checks import check_hidden
    from factwalk.graphs.overlay.notices import discreet

    overlay = Overlay.of(settings)
    with ExitStack() as on_failure:
        inner = on_failure.enter_context(_opened(opener, text, settings, discreet(progress, overlay)))
        check_hidden(inner, overlay, progress)
        graph = OverlaidGraph(inner, overlay)
        on_failure.pop_all()
    graph.cache = inner.cache
    return graph


def opened_graph(
    graph: Graph | Address | None, name: str | None = None, progress: OnProgress | None = None
) -> AbstractContextManager[Graph]:
    """For a function that takes a graph or its address. Only one that was opened here is closed."""
    if isinstance(graph, Graph):
        return nullcontext(graph)
    settings = load_settings(graph=graph, name=name)
    with settings.naming_source("graph"):
        return open_graph_with(settings, graph, progress or print_notice)


def _opened(
    opener: Callable[..., Graph] | None, address: str, settings: Settings, progress: OnProgress
) -> Graph:
    home = private_home(settings.home)
    offered: dict[str, object] = {"name": settings.name, "home": home, "progress": progress}
    if opener in (None, _open_database, *GRAPH_OPENERS.values()):
        offered["settings"] = settings
    try:
        graph = _with_cache(_call(opener or _open_path, address, Graph, **offered), address, home)
        with ExitStack() as on_failure:
            on_failure.enter_context(graph)
            graph = curated(graph, _curation(address, home, progress))
            on_failure.pop_all()
        return graph
    finally:
        if remove_orphans(home):
            # Most commands need not wait for this to load.
            from factwalk.sources.orphans import tidy_home

            tidy_home(home)


def open_model(address: Address = DEFAULT_MODEL, *, progress: OnProgress = ignore_progress) -> Model:
    """Open "local:REPO_OR_FOLDER", or a provider's or plugin's "SCHEME:NAME". A `Path` is a local folder."""
    opener, source = _model_opener(address)
    settings = load_settings()
    model = _call(opener, source, Model, home=settings.home, progress=progress)
    if settings.model_profile:
        with settings.naming_source("model_profile"):
            model.profile = model.profile.overridden(settings.model_profile)
    if model.embedder is None and model.wants_embedder:
        from factwalk.models.embedder import embedder_if_available

        model.embedder = embedder_if_available(settings.home, progress)
    return model


def check_model(address: Address) -> None:
    """Raise `InputError` for an address that no back end takes, without loading anything."""
    _model_opener(address)


def store_path(address: str) -> Path | None:
    """The store that an address names, whether or not it exists yet. None for any other graph."""
    from factwalk.graphs.store.database import is_other_database

    path = user_path(address)
    return (
        path
        if path.suffix.lower() == ".db" and "://" not in address and not is_other_database(path)
        else None
    )


def graph_path(address: str) -> Path | None:
    """The file or folder that holds a graph. None for one on a server."""
    path = _DEMO_FOLDER if address.lower() == "demo" else user_path(address)
    return path if os.path.exists(path) else None  # noqa: PTH110 (Path.exists raises for a name that is too long)


def graph_files(address: object) -> list[Path]:
    """The files that hold the graph at an address. None for a graph on a server."""
    path = graph_path(os.fspath(address)) if isinstance(address, str | os.PathLike) else None
    if path is None or not path.is_dir():
        return [path] if path else []
    return [file for file in path.iterdir() if file.is_file() and not file.name.startswith(".")]


def _with_cache(graph: Graph, address: str, home: Path) -> Graph:
    if graph.cache is None:
        place = path.resolve() if (path := graph_path(address)) else address
        graph.cache = home / "graphs" / f"at-{hashlib.sha256(os.fsencode(place)).hexdigest()[:16]}"
        note_origin(graph.cache, [str(place) if path else without_secrets(address)], [place] if path else [])
    return graph


def _curation(address: str, home: Path, progress: OnProgress) -> Curation:
    if address.lower() in GRAPH_OPENERS or not (path := graph_path(address)):
        return Curation.of_address(address.lower() if address.lower() in GRAPH_OPENERS else address, home)
    return Curation.of_file(path, home, progress)


def _open_demo(address: str, settings: Settings, progress: OnProgress) -> Graph:
    if address.lower() != "demo":
        return _open_path(address, settings, progress)
    graph = _open_path(str(_DEMO_FOLDER), Settings(name=settings.name, home=settings.home), progress)
    graph.name = "demo"
    return graph


def _open_path(address: str, settings: Settings, progress: OnProgress) -> Graph:
    path, name = user_path(address), settings.name
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise _no_such_graph(address)
    from factwalk.graphs.store import Store

    if store_path(address):
        return Store(path, name_property=name)
    from factwalk.formats.caching import cached_store
    from factwalk.formats.options import ReadOptions

    options = ReadOptions.of(settings)
    cached = cached_store(path, settings.home, name_property=name, options=options, progress=progress)
    graph = Store(cached, name_property=name)
    graph.name, graph.cache = path.absolute().name, cached
    return graph


def _is_sql_dialect(scheme: str) -> bool:
    return scheme.partition("+")[0] in (*_SQL_DIALECTS, *plugin_names("sqlalchemy.dialects"))


def _open_database(address: str, settings: Settings, progress: OnProgress) -> Graph:
    from factwalk.formats.caching import cached_store
    from factwalk.formats.databases.addresses import database_at, local_file
    from factwalk.formats.options import ReadOptions
    from factwalk.graphs.store import Store

    if path := local_file(address):
        return _open_path(str(path), settings, progress)
    options, name = ReadOptions.of(settings), settings.name
    graph = Store(
        cached_store(address, settings.home, name_property=name, options=options, progress=progress), name
    )
    graph.name = database_at(address, options).path.name
    return graph


def _open_neo4j(address: str, settings: Settings, progress: OnProgress) -> Graph:
    if ":" not in address:
        return _open_path(address, settings, progress)
    from factwalk.graphs.neo4j import Neo4jGraph

    return Neo4jGraph(address, settings.name, timeout=settings.graph_timeout, progress=progress)


def _open_sparql(address: str, settings: Settings) -> Graph:
    from factwalk.graphs.sparql import open_sparql

    return open_sparql(
        address, name=settings.name, language=settings.language, timeout=settings.graph_timeout
    )


def _open_wikidata(address: str, settings: Settings) -> Graph:
    if address.lower() != "wikidata":
        raise InputError("Write the graph as wikidata. For a mirror, set wikidata_endpoint to its URL.")
    if settings.name is not None:
        raise InputError("Wikidata's items are named by their labels. Leave --name out, or set the language.")
    from factwalk.graphs.wikidata import open_wikidata

    return open_wikidata(settings)


def _open_local_model(source: str, home: Path, progress: OnProgress) -> Model:
    from factwalk.models.local.model import LocalModel

    return LocalModel(source, home, progress)


def _open_ollama(name: str, progress: OnProgress) -> Model:
    from factwalk.models.ollama import OllamaModel

    return OllamaModel(name, load_settings(), progress)


def _open_gemini(name: str, progress: OnProgress) -> Model:
    from factwalk.models.gemini import GeminiModel

    return GeminiModel(name, load_settings(), progress)


def _open_openai(name: str, progress: OnProgress) -> Model:
    from factwalk.models.openai import OpenAIModel

    return OpenAIModel(name, load_settings(), progress)


# A graph's opener gets the whole address, a model's the part after the scheme.
GRAPH_OPENERS: dict[str, Callable[..., Graph]] = {
    "demo": _open_demo,
    **{scheme + tls: _open_neo4j for scheme in ("neo4j", "bolt") for tls in ("", "+s", "+ssc")},
    "sparql+http": _open_sparql,
    "sparql+https": _open_sparql,
    "wikidata": _open_wikidata,
}
MODEL_OPENERS: dict[str, Callable[..., Model]] = {
    "local": _open_local_model,
    "ollama": _open_ollama,
    "gemini": _open_gemini,
    "openai": _open_openai,
}


def _model_opener(address: Address) -> tuple[Callable[..., Model], str]:
    if not isinstance(address, str):
        return _open_local_model, str(Path(address).absolute())
    refuse_withheld(address, "model")
    scheme, source = _scheme(address), address.partition(":")[2]
    opener = scheme and (MODEL_OPENERS.get(scheme) or load_plugin("factwalk.models", scheme))
    if not opener:
        choices = ["local:REPO_OR_FOLDER"]
        choices += [f"{s}:NAME" for s in [*MODEL_OPENERS, *plugin_names("factwalk.models")] if s != "local"]
        what = f"kind of model {scheme!r}" if scheme and source else f"model {without_secrets(address)!r}"
        raise InputError(f"Unknown {what}. Give {' or '.join(choices)}, such as {DEFAULT_MODEL}.")
    if not source.strip():
        raise InputError(f"The model's name is missing after '{scheme}:'. Give one, as in {DEFAULT_MODEL}.")
    return opener, source


def _scheme(address: str) -> str | None:
    match = _SCHEME.match(address)
    return match[1].lower() if match else None


def _call(opener: Callable[..., _Part], address: str, kind: type, **offered: object) -> _Part:
    declared = inspect.signature(opener).parameters
    keywords = {key: value for key, value in offered.items() if key in list(declared)[1:]}
    part = opener(address, **keywords)
    if not isinstance(part, kind):
        raise ServiceError(
            f"A plugin returned a {type(part).__name__}, not a factwalk.{kind.__name__}. Tell its author."
        )
    return part


def _no_such_graph(address: str) -> InputError:
    scheme, shown = _scheme(address), without_secrets(address)
    if scheme in ("http", "https") and ":" in address:
        return InputError(
            f"A graph's address cannot start with {scheme}:. Write a SPARQL endpoint as sparql+{scheme}://…, "
            "and Neo4j as neo4j://HOST:BOLT_PORT. Download a graph file first."
        )
    if scheme and ":" in address:
        return InputError(f"Unknown kind of graph {scheme!r}. {_graph_choices()}")
    if store_path(address):
        return InputError(
            f"The store {shown} does not exist. Check the path, or make it with `factwalk import`."
        )
    if Path(address).suffix:
        return InputError(f"The graph file {shown} does not exist. Check the path.")
    return InputError(f"Unknown graph {shown!r}: no file or folder has that name. {_graph_choices()}")


def _graph_choices() -> str:
    schemes = [*GRAPH_OPENERS, *plugin_names("factwalk.graphs")]
    return f"Give a store (*.db), a graph file or folder, or one of: {', '.join(schemes)}."
