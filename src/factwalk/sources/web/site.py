"""Reads one site into an index, following its links and asking only for what changed."""

import json
import re
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import PurePosixPath

import httpx2

from factwalk.errors import InputError, ServiceError
from factwalk.progress import OnProgress, Progress
from factwalk.sources.base import Skipped, digest_of
from factwalk.sources.content import Content, FileReading, Unreadable
from factwalk.sources.index import Index, LastRead
from factwalk.sources.scope import Scope
from factwalk.sources.web.browser import Browser, NoBrowser
from factwalk.sources.web.fetcher import Fetcher, is_document, read_reply
from factwalk.sources.web.guard import AddressGuard, port_of, web_url
from factwalk.sources.web.transfer import HttpReply
from factwalk.text import word_set

_NO_DOCUMENTS = word_set(
    ".png .jpg .jpeg .gif .webp .avif .svg .ico .css .js .json .xml .rss .ics .zip .gz .tar .exe .dmg .mp3 "
    ".mp4 .webm .mov .woff .woff2"
)
_TRACKING = ("utm_", "fbclid", "gclid")
_LOCATION = re.compile(r"<loc>\s*(?:<!\[CDATA\[)?([^<\s\]]+)")
_MOST_SITEMAPS = 20
# Of requests that bring nothing new, such as copies and broken links, so many are made for each page wanted.
_REQUESTS_PER_PAGE = 3
# What became of a page's header and footer.
_KEPT, _LEFT = "kept", "left"


class Site:
    """The pages on the host and port of `address` that links or its sitemap lead to.

    The user named that host, so it may be private. The first page is read for its links, even if it lies
    outside the scope.
    """

    def __init__(
        self, address: str, index: Index, known: Mapping[str, LastRead], progress: OnProgress, scope: Scope
    ) -> None:
        try:
            self._start = web_url(address)
        except Unreadable:
            raise InputError("The site's address is not an http or https URL. Check --docs.") from None
        if self._start.userinfo:
            raise InputError("A site's address cannot hold a password. Save its pages, and pass the folder.")
        self._fetcher = Fetcher(AddressGuard([self._start.netloc.decode(), *scope.allow_hosts]))
        self._browser = Browser(self._fetcher)
        self._scope = scope
        self._index = index
        self._known = known
        self._progress = progress
        self._seen = {str(self._start)}
        # Pages under the start's folder come first, in case the limit is reached.
        self._near, self._far = deque([str(self._start)]), deque[str]()
        self._pages: dict[str, str] = {}  # by the digest of their text
        self._present: set[str] = set()
        self._has_surroundings = False
        self.skipped: list[Skipped] = []

    def crawl(self) -> set[str]:
        """Returns the addresses that are in the index now."""
        with closing(self._browser):
            self._crawl(self._scope.pages)
        if not self._present and not self.skipped and self._scope.key:
            self.skipped.append(Skipped(str(self._start), "--include and --exclude leave none of its pages."))
        return self._present

    def _crawl(self, most_pages: int) -> None:
        requests = 0
        while self._near or self._far:
            waiting = len(self._near) + len(self._far)
            if len(self._pages) >= most_pages or requests >= most_pages * _REQUESTS_PER_PAGE:
                reason = f"{waiting:,} more pages lie beyond the limit of {most_pages:,}. Raise site_pages."
                self.skipped.append(Skipped(str(self._start), reason))
                break
            self._progress(Progress("Reading the site", requests, requests + waiting, "pages"))
            self._visit((self._near or self._far).popleft())
            requests += 1
            if requests == 1 and (self._present or not self.skipped):
                self._add(self._from_sitemaps())
        self._progress(Progress("Reading the site", requests, requests, "pages"))

    def _visit(self, url: str) -> None:
        before = self._known.get(url)
        stamp = json.loads(before.stamp) if before else {}
        # The page that keeps the surroundings may be another one this time.
        is_current = stamp.get("surroundings", _LEFT) != (_KEPT if self._has_surroundings else _LEFT)
        try:
            may_follow = self._holds if url == str(self._start) else self._may_follow
            reply = self._fetcher.fetch(
                url, headers=stamp.get("headers") if is_current else None, may_follow=may_follow
            )
            if before and reply.status == 304:
                self._keep(url, before)
            elif is_document(reply):
                self._store(reply)
        except Unreadable as problem:
            if problem.passing and url == str(self._start) and not stamp.get("rendered"):
                raise ServiceError(f"Could not read {url}: {problem} Check the address.") from problem
            # A page that is out of reach for now is not gone.
            kept = before if problem.passing else None
            self.skipped.append(Skipped(url, f"{problem} Its last copy is used." if kept else str(problem)))
            if kept:
                self._keep(url, kept)

    def _keep(self, url: str, last: LastRead) -> None:
        stamp = json.loads(last.stamp)
        self._pages.setdefault(stamp["text"], url)
        self._has_surroundings |= stamp.get("surroundings") == _KEPT
        self._present.add(url)
        self._add(last.exits)

    def _store(self, reply: HttpReply) -> None:
        url = str(reply.url)
        if url in self._present:
            return
        self._seen.add(url)
        reading, is_scripted = self._read(reply)
        exits = [address for content in reading.contents for address in content.exits]
        self._add(exits)
        if not self._scope.has(reply.url.path) or (is_scripted and not reading.contents[0].title):
            return
        text = digest_of(
            *(replace(c, blocks=[replace(b, links=()) for b in c.blocks]).dumps() for c in reading.contents)
        )
        # Pages that scripts have not filled look all alike, and each is to be named.
        if self._pages.setdefault(text := text + url * bool(is_scripted and reading.problems), url) != url:
            return  # such as /index.html beside /
        if not all(content.indexable for content in reading.contents):
            blank = [replace(content, blocks=[], data=[]) for content in reading.contents]
            reading = FileReading(blank, ["the page asks not to be indexed."])
        elif not (exits or reading.problems or any(c.blocks or c.data for c in reading.contents)):
            reading.problems.append("it holds no text.")
        # A date is exact only to the second, so it says nothing about a page that changed just now.
        settled = reply.headers.get("last-modified") != reply.headers.get("date")
        names = {"etag": "If-None-Match"} | ({"last-modified": "If-Modified-Since"} if settled else {})
        headers = {
            sent: reply.headers[got] for got, sent in names.items() if reply.headers.get(got, "é").isascii()
        }
        # What a script fetches may change while its page stays the same.
        stamp = {
            "headers": {} if is_scripted else headers,
            "text": text,
            "surroundings": self._surround(reading),
        }
        self._index.put(
            [(url, json.dumps(stamp | {"rendered": is_scripted and not reading.problems}), reading)]
        )
        self._present.add(url)

    def _surround(self, reading: FileReading) -> str:
        """Headers and footers repeat on every page, so the first page that has any keeps them."""
        page = next(
            (content for content in reading.contents if content.blocks and content.surroundings), None
        )
        if page is None or reading.problems:
            return ""
        if self._has_surroundings:
            return _LEFT
        page.blocks += page.surroundings
        self._has_surroundings = True
        return _KEPT

    def _read(self, reply: HttpReply) -> tuple[FileReading, bool]:
        """The page's text, and whether scripts supply it or should have."""
        reading, when = read_reply(reply, main_text=False), self._scope.render
        scripts = {content.scripts for content in reading.contents}
        if "fill" not in scripts and not (when == "always" and "some" in scripts):
            return reading, False
        try:
            if when == "never":
                raise NoBrowser("To read it, leave out --render never.")
            rendered, refusals = self._browser.render(reply, self._may_follow)
        except NoBrowser as remedy:
            problem = f"JavaScript {'seems to fill' if 'fill' in scripts else 'may change'} it. {remedy}"
            if (last := self._known.get(str(reply.url))) and json.loads(last.stamp).get("rendered"):
                raise Unreadable(problem, passing=True) from remedy
            return FileReading(reading.contents, [problem]), True
        filled = read_reply(rendered, main_text=False)
        if rendered.url.path != reply.url.path:
            # A script has led on to another page, which is read under its own address.
            return FileReading([Content("", [], exits=[str(rendered.url)])]), True
        is_bare = any(content.scripts == "fill" for content in filled.contents)
        return FileReading(filled.contents, refusals[:1] if is_bare else []), True

    def _may_follow(self, url: httpx2.URL) -> bool:
        if self._holds(url) and not self._scope.has(url.path):
            raise Unreadable(f"it redirects to {url.path}, which is left out.")
        return self._holds(url)

    def _holds(self, url: httpx2.URL) -> bool:
        """With or without "www.", and by http or https."""
        start = self._start
        same_port = port_of(url) == port_of(start) or (url.port is None and start.port is None)
        return same_port and url.host.removeprefix("www.") == start.host.removeprefix("www.")

    def _add(self, addresses: Iterable[str]) -> None:
        folder = self._start.path.rpartition("/")[0] + "/"
        for address in addresses:
            try:
                url = web_url(address)
            except Unreadable:
                continue
            for name in [name for name in url.params if name.startswith(_TRACKING)]:
                url = url.copy_remove_param(name)
            wanted = self._holds(url) and PurePosixPath(url.path).suffix.lower() not in _NO_DOCUMENTS
            if wanted and self._scope.has(url.path) and not url.userinfo and str(url) not in self._seen:
                self._seen.add(str(url))
                (self._near if url.path.startswith(folder) else self._far).append(str(url))

    def _from_sitemaps(self) -> list[str]:
        pages: list[str] = []
        sitemaps = self._fetcher.sitemaps(self._start)
        for number, address in enumerate(sitemaps):
            try:
                if number >= _MOST_SITEMAPS or not self._holds(web_url(address)):
                    continue
                body = self._fetcher.fetch(address, may_follow=self._holds, any_type=True).body
            except Unreadable as problem:
                self.skipped.append(Skipped(address, str(problem)))
                # Otherwise the pages that only the sitemap names would count as gone.
                pages += self._known if problem.passing else ()
                continue
            found = [url.replace("&amp;", "&") for url in _LOCATION.findall(body.decode("utf-8", "replace"))]
            (sitemaps if b"<sitemapindex" in body else pages).extend(found)
        return pages
