"""Searches the web, reads the best pages, and ranks their passages."""

import contextvars
import threading
from collections import Counter, OrderedDict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from factwalk.errors import ServiceError
from factwalk.external.secrets import without_password
from factwalk.models.encoders.embedder import Embedder
from factwalk.sources.base import Document, DocumentInfo, Passage, Skipped, Source, digest_of, rank
from factwalk.sources.content import Unreadable
from factwalk.sources.passages import document_from
from factwalk.sources.web.engines import SearchEngine, engine_for
from factwalk.sources.web.fetcher import Fetcher, read_reply
from factwalk.sources.web.guard import AddressGuard, PrivateAddress
from factwalk.text import search_key

_FEWEST_PAGES, _MOST_PAGES = 5, 20
_PAGES_KEPT = 500
_THREADS = 5
# Each further passage of a page counts for less, so that one long page does not fill the results.
_SAME_PAGE = 0.8


def open_web(
    searxng: str | None, *, allow_hosts: Sequence[str] = (), embedder: Embedder | None = None
) -> Source:
    return WebSource(engine_for(searxng), Fetcher(AddressGuard(allow_hosts)), embedder)


class WebSource(Source):
    """A document's id is its URL. `documents` lists nothing, since the web has no end."""

    def __init__(self, engine: SearchEngine, fetcher: Fetcher, embedder: Embedder | None = None) -> None:
        self.name = engine.name
        self._engine = engine
        self._fetcher = fetcher
        self._embedder = embedder
        self._lock = threading.Lock()
        self._pages: OrderedDict[str, Document] = OrderedDict()
        self._failures: dict[str, Unreadable] = {}
        # What the pages read so far link to. An address that is merely written in a text is not among them.
        self._linked: set[str] = set()

    def search(self, query: str, limit: int = 5) -> list[Passage]:
        if not query.strip() or limit < 1:
            return []
        wanted = min(max(limit, _FEWEST_PAGES), _MOST_PAGES)
        pending = list(dict.fromkeys(self._engine.search(query, 2 * wanted)))
        pages: dict[str, Document] = {}
        failures: dict[str, Unreadable] = {}
        with ThreadPoolExecutor(_THREADS) as pool:
            while pending and (missing := wanted - len(pages)):
                batch, pending = pending[:missing], pending[missing:]
                jobs = [pool.submit(contextvars.copy_context().run, self._page, url) for url in batch]
                for url, job in zip(batch, jobs, strict=True):
                    if isinstance(page := job.result(), Document):
                        pages[page.id] = page
                    else:
                        failures[url] = page
        if not pages:
            self._explain(failures)
        return self._best(query, list(pages.values()))[:limit]

    def fingerprint(self) -> str:
        return digest_of("web")

    def read(self, document: str) -> Document | None:
        page = self._page(document) if document.startswith(("http://", "https://")) else None
        if isinstance(page, Unreadable) and page.passing:
            raise ServiceError(f"Could not read {without_password(document)}: {page}")
        return page if isinstance(page, Document) else None

    def search_in(self, document: str, query: str, limit: int = 5) -> list[Passage]:
        page = self.read(document)
        return rank(query, page.passages, self._embedder)[:limit] if page else []

    def find(self, reference: str) -> DocumentInfo | None:
        """Fetches nothing but a page that a search returned or that a fetched page links to."""
        key = search_key(reference)
        with self._lock:
            known = reference in self._linked or reference in self._pages
            page = next((p for p in self._pages.values() if key and search_key(p.title) == key), None)
        found = self._page(reference) if known else page
        return (
            DocumentInfo(found.id, found.title, found.source, found.digest)
            if isinstance(found, Document)
            else None
        )

    def skipped(self) -> list[Skipped]:
        with self._lock:
            return [
                Skipped(without_password(url), str(self._failures[url])) for url in sorted(self._failures)
            ]

    def _page(self, url: str) -> Document | Unreadable:
        with self._lock:
            if url in self._pages:
                self._pages.move_to_end(url)
                return self._pages[url]
            if url in self._failures and not self._failures[url].passing:
                return self._failures[url]
        try:
            reply = self._fetcher.fetch(url)
            contents = read_reply(reply, main_text=True).contents
            if not contents or not contents[0].blocks:
                raise Unreadable("it holds no text. Pages that need JavaScript cannot be read.")
        except Unreadable as failure:
            with self._lock:
                self._failures[url] = failure
            return failure
        content, address = contents[0], str(reply.url)
        page = document_from(DocumentInfo(address, content.title, address, content.digest()), content)
        with self._lock:
            self._failures.pop(url, None)
            self._pages[url] = self._pages[address] = page
            self._linked.update(content.exits)
            while len(self._pages) > _PAGES_KEPT:
                self._pages.popitem(last=False)
        return page

    def _explain(self, failures: dict[str, Unreadable]) -> None:
        """Pages that are gone or closed to us are only skipped. An outage or a missing flag is an error."""
        for url, failure in failures.items():
            if failure.passing or (isinstance(failure, PrivateAddress) and not self._pages):
                raise ServiceError(
                    f"The search found pages, but none could be read. {without_password(url)}: {failure}"
                )

    def _best(self, query: str, pages: list[Document]) -> list[Passage]:
        matches = rank(query, [passage for page in pages for passage in page.passages], self._embedder)
        taken = Counter[str]()
        scored = []
        for passage in matches:
            scored.append(replace(passage, score=passage.score * _SAME_PAGE ** taken[passage.document]))
            taken[passage.document] += 1
        # The engine may have had reasons that words do not show.
        scored += [page.passages[0] for page in pages if page.id not in taken and page.passages]
        return sorted(scored, key=lambda passage: -passage.score)
