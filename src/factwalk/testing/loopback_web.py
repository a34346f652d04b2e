"""A small web on loopback, for tests and benchmarks: pages, and a search over them in SearXNG's form."""

import hashlib
import json
import mimetypes
import re
import threading
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qs, unquote, urlsplit

from factwalk.sources.relevance import score_texts

Page = str | bytes | Callable[[BaseHTTPRequestHandler], None]

_TAG = re.compile(r"<[^>]*>")
_RESULTS = 20


def replying(status: int, body: str | bytes = b"", **headers: str) -> Page:
    """A page that answers as given, such as `replying(302, location="/new")`."""

    def answer(request: BaseHTTPRequestHandler) -> None:
        _send(request, status, body, {name.replace("_", "-"): value for name, value in headers.items()})

    return answer


class LoopbackWeb:
    """Serves `pages` by path, and `/search`. `pages` may change. `requests` holds the paths asked for.

    with LoopbackWeb({"/tea.html": "<h1>Tea</h1><p>Tea grows on hills.</p>"}) as web:
        source = open_sources(web=True, searxng=web.url, allow_hosts=[web.host])
    """

    def __init__(self, pages: Mapping[str, Page] | None = None) -> None:
        self.pages = dict(pages or {})
        self.requests: list[str] = []
        self.queries: list[str] = []
        web = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self) -> None:
                try:  # noqa: SIM105
                    web._answer(self)
                except ConnectionError:
                    pass  # a client may hang up at its limits

            def log_message(self, format: str, *args: Any) -> None:
                """Keeps standard error quiet."""

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _answer(self, request: BaseHTTPRequestHandler) -> None:
        parts = urlsplit(request.path)
        path = unquote(parts.path)
        self.requests.append(path)
        page = self.pages.get(path, self.pages.get(path + "index.html"))
        if callable(page):
            page(request)
        elif page is not None:
            body = page.encode() if isinstance(page, str) else page
            tag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
            headers = {"content-type": mimetypes.guess_type(path)[0] or "text/html", "etag": tag}
            unchanged = request.headers.get("if-none-match") == tag
            _send(request, 304 if unchanged else 200, b"" if unchanged else body, headers)
        elif path == "/search":
            found = self._search(parse_qs(parts.query).get("q", [""])[0])
            _send(request, 200, json.dumps(found), {"content-type": "application/json"})
        else:
            _send(request, 404, "Not found", {})

    def _search(self, query: str) -> dict[str, Any]:
        self.queries.append(query)
        texts = {
            path: _TAG.sub(" ", page)
            for path, page in self.pages.items()
            if isinstance(page, str) and path != "/robots.txt"
        }
        scores = dict(zip(texts, score_texts(query, list(texts.values())), strict=True))
        best = sorted((path for path in texts if scores[path]), key=lambda path: -scores[path])[:_RESULTS]
        results = [{"url": self.url + path, "title": path, "content": texts[path][:200]} for path in best]
        return {"query": query, "results": results, "unresponsive_engines": []}


def _send(request: BaseHTTPRequestHandler, status: int, body: str | bytes, headers: dict[str, str]) -> None:
    data = body.encode() if isinstance(body, str) else body
    request.send_response(status)
    for name, value in {"content-length": str(len(data)), **headers}.items():
        request.send_header(name, value)
    request.end_headers()
    request.wfile.write(data)
