"""Reads the pages that one web search finds into an index."""

import json
from collections.abc import Container, Mapping, Sequence

from factwalk.errors import ServiceError
from factwalk.external.secrets import without_password
from factwalk.progress import OnProgress, Progress
from factwalk.sources.base import Skipped, digest_of
from factwalk.sources.content import Unreadable
from factwalk.sources.index import Index, LastRead
from factwalk.sources.web.engines import engine_for
from factwalk.sources.web.fetcher import Fetcher, read_reply
from factwalk.sources.web.guard import AddressGuard, PrivateAddress

_PAGES = 10


class WebResults:
    """The best pages for `query`, and those that it found before, since results vary from day to day."""

    def __init__(self, query: str, searxng: str | None, allow_hosts: Sequence[str]) -> None:
        self.query, self.name = query, f"the web on “{query}”"
        self._engine, self._fetcher = engine_for(searxng), Fetcher(AddressGuard(allow_hosts))

    def read_into(
        self, index: Index, known: Mapping[str, LastRead], crawled: Container[str], progress: OnProgress
    ) -> tuple[set[str], list[Skipped]]:
        """The addresses that are in the index now, and the pages left out. A site's own are `crawled`."""
        earlier = [url for url, last in known.items() if last.stamp.startswith('{"query"')]
        found = dict.fromkeys([*self._engine.search(self.query, _PAGES)[:_PAGES], *earlier])
        present: set[str] = set()
        failures: dict[str, Unreadable] = {}
        for done, url in enumerate(found):
            progress(Progress("Reading the pages found", done, len(found), "pages"))
            try:
                present.add(url if url in crawled or url in present else self._store(url, index, crawled))
            except Unreadable as problem:
                failures[without_password(url)] = problem
                # A page that is out of reach for now is not gone.
                present |= {url} if problem.passing and url in known else set()
        progress(Progress("Reading the pages found", len(found), len(found), "pages"))
        for url, failure in failures.items():
            if not present and (failure.passing or isinstance(failure, PrivateAddress)):
                raise ServiceError(f"The search found pages, but none could be read. {url}: {failure}")
        skipped = [Skipped(url, str(failure)) for url, failure in failures.items()]
        return present, skipped if found else [Skipped(self.name, "the search found no page.")]

    def _store(self, address: str, index: Index, crawled: Container[str]) -> str:
        reply = self._fetcher.fetch(address)
        if (url := str(reply.url)) not in crawled:
            reading = read_reply(reply, main_text=False)
            # A site that comes to link to this page expects the digest in its stamp.
            stamp = {"query": self.query, "text": digest_of(*(c.dumps() for c in reading.contents))}
            index.put([(url, json.dumps(stamp), reading)])
        return url
