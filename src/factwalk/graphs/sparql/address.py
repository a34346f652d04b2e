"""Opens an endpoint's address as the kind of graph that its server needs."""

import base64
import os
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from factwalk.errors import InputError
from factwalk.external.secrets import without_secrets
from factwalk.graphs.base import Graph
from factwalk.graphs.sparql.endpoint import ACCEPT, Endpoint
from factwalk.graphs.sparql.graph import SparqlGraph
from factwalk.graphs.sparql.service import JsonService, user_agent
from factwalk.graphs.sparql.virtuoso import VirtuosoEndpoint, VirtuosoGraph, is_virtuoso
from factwalk.text import printable


def open_sparql(address: str, *, name: str | None = None, language: str = "en", timeout: float = 60) -> Graph:
    """Open "sparql+https://host/path". A wrong address, password or `name` is reported now."""
    url = address.partition("+")[2]
    authorization, secrets = _credentials(url)
    service = JsonService(
        "The SPARQL endpoint",
        url,
        timeout=timeout,
        headers={"Accept": ACCEPT, "User-Agent": user_agent()} | authorization,
        secrets=secrets,
        denied_advice="Set SPARQL_USERNAME and SPARQL_PASSWORD, or SPARQL_TOKEN, to what it accepts.",
    )
    try:
        endpoint = Endpoint(service)
        virtuoso = is_virtuoso(endpoint)
        endpoint = VirtuosoEndpoint(service) if virtuoso else endpoint
        graph = (VirtuosoGraph if virtuoso else SparqlGraph)(endpoint, language, name)
        graph.name = printable(without_secrets(url)).partition("://")[2]
        endpoint.include_named_graphs()
        _ = graph.session().catalog.chosen
    except BaseException:
        service.close()
        raise
    return graph


def _credentials(url: str) -> tuple[dict[str, str], list[str]]:
    """The header, and the secrets in it. The address wins over the variables, and a token over a password."""
    user, password = os.environ.get("SPARQL_USERNAME"), os.environ.get("SPARQL_PASSWORD", "")
    token = os.environ.get("SPARQL_TOKEN", "").strip()
    with suppress(ValueError):  # `Service` reports a bad URL
        if (parts := urlsplit(url)).username:
            user, password, token = unquote(parts.username), unquote(parts.password or "") or password, ""
    if token:
        if not (token.isascii() and token.isprintable()):
            raise InputError("SPARQL_TOKEN holds characters that a token cannot have. Set it again.")
        return {"Authorization": f"Bearer {token}"}, [token]
    if not user:
        return {}, []
    encoded = base64.b64encode(f"{user}:{password}".encode(errors="surrogateescape")).decode()
    return {"Authorization": f"Basic {encoded}"}, [encoded, password]
