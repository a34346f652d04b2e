"""Which back end takes a graph's address."""

import os
from collections.abc import Callable
from pathlib import Path

from factwalk.addresses import Address, scheme_of
from factwalk.addresses.graph_paths import DEMO_FOLDER, store_path
from factwalk.errors import InputError
from factwalk.external.plugins import load_plugin, plugin_names
from factwalk.external.secrets import without_secrets
from factwalk.files.paths import user_path
from factwalk.graphs.base import Graph
from factwalk.progress import OnProgress
from factwalk.settings import Settings

_SQL_DIALECTS = ("sqlite", "postgresql", "postgres", "mysql", "mariadb", "mssql", "oracle")


def graph_opener(address: Address) -> Callable[..., Graph]:
    """What has no known scheme is a path."""
    if not (isinstance(address, str) and (scheme := scheme_of(address))):
        return _open_path
    opener = GRAPH_OPENERS.get(scheme) or load_plugin("factwalk.graphs", scheme)
    return opener or (_open_database if _is_sql_dialect(scheme) and "://" in address else _open_path)


def is_built_in(opener: Callable[..., Graph]) -> bool:
    return opener in (_open_path, _open_database, *GRAPH_OPENERS.values())


def _open_demo(address: str, settings: Settings, progress: OnProgress) -> Graph:
    if address.lower() != "demo":
        return _open_path(address, settings, progress)
    graph = _open_path(str(DEMO_FOLDER), Settings(name=settings.name, home=settings.home), progress)
    graph.name = "demo"
    return graph


def _open_path(address: str, settings: Settings, progress: OnProgress) -> Graph:
    path, name = user_path(address), settings.name
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises for a name that is too long)
        raise _no_such_graph(address)
    from factwalk.graphs.store import Store

    if store_path(address):
        return Store(path, name_property=name)
    from factwalk.formats.imports.cached_stores import cached_store
    from factwalk.formats.options import ReadOptions

    options = ReadOptions.of(settings)
    cached = cached_store(path, settings.home, name_property=name, options=options, progress=progress)
    graph = Store(cached, name_property=name)
    graph.name, graph.cache = path.absolute().name, cached
    return graph


def _is_sql_dialect(scheme: str) -> bool:
    return scheme.partition("+")[0] in (*_SQL_DIALECTS, *plugin_names("sqlalchemy.dialects"))


def _open_database(address: str, settings: Settings, progress: OnProgress) -> Graph:
    from factwalk.formats.databases.addresses import database_at, local_file
    from factwalk.formats.imports.cached_stores import cached_store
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


# Each gets the whole address.
GRAPH_OPENERS: dict[str, Callable[..., Graph]] = {
    "demo": _open_demo,
    **{scheme + tls: _open_neo4j for scheme in ("neo4j", "bolt") for tls in ("", "+s", "+ssc")},
    "sparql+http": _open_sparql,
    "sparql+https": _open_sparql,
    "wikidata": _open_wikidata,
}


def _no_such_graph(address: str) -> InputError:
    scheme, shown = scheme_of(address), without_secrets(address)
    if scheme in ("http", "https") and ":" in address:
        return InputError(
            f"A graph's address cannot start with {scheme}:. Write a SPARQL endpoint as sparql+{scheme}://…, "
            "and Neo4j as neo4j://HOST:BOLT_PORT. Download a graph file first."
        )
    if scheme and ":" in address:
        return InputError(f"Unknown kind of graph {scheme!r}. {graph_choices()}")
    if store_path(address):
        return InputError(
            f"The store {shown} does not exist. Check the path, or make it with `factwalk import`."
        )
    if Path(address).suffix:
        return InputError(f"The graph file {shown} does not exist. Check the path.")
    return InputError(f"Unknown graph {shown!r}: no file or folder has that name. {graph_choices()}")


def graph_choices() -> str:
    schemes = [*GRAPH_OPENERS, *plugin_names("factwalk.graphs")]
    return f"Give a store (*.db), a graph file or folder, or one of: {', '.join(schemes)}."
