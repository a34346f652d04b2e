"""Fetches pages politely: by each site's robots.txt, with every redirect checked like the first address."""

import tempfile
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import httpx2
from protego import Protego

from factwalk.external.retries import Pace, PassingFailure, seconds_to_wait
from factwalk.sources.content import FileReading, Unreadable
from factwalk.sources.readers import format_of, read_file
from factwalk.sources.web.guard import AddressGuard, web_url
from factwalk.sources.web.transfer import AGENT, HttpReply, TooLarge, get

_FORMATS = {
    "text/html": "html",
    "application/xhtml+xml": "html",
    "text/plain": "text",
    "text/markdown": "markdown",
    "application/pdf": "pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": "word",
}
_UNTYPED = ("", "application/octet-stream", "text/plain")
_REDIRECTS = (301, 302, 303, 307, 308)
_ROBOTS_BYTES = 512_000
_LONGEST_WAIT = 30.0


@dataclass(frozen=True)
class FetchLimits:
    bytes: int = 20_000_000  # after unpacking
    seconds: float = 30.0  # for each request, from the name's look-up to the last byte
    redirects: int = 5


@dataclass
class _Host:
    """One request at a time goes to a host, and none before its pace allows."""

    turn: threading.Lock = field(default_factory=threading.Lock)
    robots: Protego | None = None
    pace: Pace = field(default_factory=lambda: Pace(_LONGEST_WAIT))


class Fetcher:
    """Raises `Unreadable` for a page that it cannot or may not fetch. Safe to share between threads."""

    def __init__(self, guard: AddressGuard, limits: FetchLimits = FetchLimits()) -> None:
        self._guard = guard
        self._limits = limits
        self._hosts: dict[tuple[str, bytes], _Host] = {}

    def fetch(
        self,
        address: str,
        *,
        headers: Mapping[str, str] | None = None,
        may_follow: Callable[[httpx2.URL], bool] = lambda url: True,
        any_type: bool = False,
    ) -> HttpReply:
        """A successful reply, or a 304 if `headers` asked for one."""

        def request(url: httpx2.URL) -> HttpReply:
            if not may_follow(url):
                raise Unreadable(f"it redirects to another site, {url.netloc.decode()}.")
            reply = self._politely(url, headers, any_type)
            return reply if any_type else _as_redirect(reply)

        reply = self._following(web_url(address), request)
        if reply.status >= 300 and not (reply.status == 304 and headers):
            raise _status_error(reply.status, "the server")
        return reply

    def sitemaps(self, url: httpx2.URL) -> list[str]:
        """Those that the site's robots.txt names."""
        host = self._host(url)
        with host.turn:
            return list(self._robots(url, host).sitemaps)

    def _following(self, url: httpx2.URL, request: Callable[[httpx2.URL], HttpReply]) -> HttpReply:
        for _ in range(self._limits.redirects + 1):
            if url.userinfo:
                raise Unreadable("its address holds a user name or a password.")
            reply = request(url)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply
            try:
                url = web_url(str(url.join(reply.headers["location"])))
            except (httpx2.InvalidURL, ValueError, Unreadable) as error:
                raise Unreadable("it redirects to something other than an http or https address.") from error
        raise Unreadable(f"it redirects more than {self._limits.redirects} times.")

    def _host(self, url: httpx2.URL) -> _Host:
        return self._hosts.setdefault((url.scheme, url.netloc), _Host())

    def _politely(self, url: httpx2.URL, headers: Mapping[str, str] | None, any_type: bool) -> HttpReply:
        host = self._host(url)
        with host.turn:
            robots = self._robots(url, host)
            if not robots.can_fetch(str(url), AGENT):
                raise Unreadable("the site's robots.txt does not allow it.")

            def request() -> HttpReply:
                reply = get(
                    url,
                    self._guard.addresses,
                    max_bytes=self._limits.bytes,
                    seconds=self._limits.seconds,
                    headers=headers,
                    wanted=lambda head: any_type or is_document(head),
                )
                host.pace.hold(robots.crawl_delay(AGENT) or 0)
                if reply.status in (429, 503):
                    delay = seconds_to_wait(reply.headers.get("retry-after", ""))
                    raise PassingFailure(delay) from _status_error(reply.status, "the server")
                return reply

            try:
                return host.pace.call(request)
            except PassingFailure as busy:
                if busy.__cause__ and (busy.delay or 0) <= _LONGEST_WAIT:
                    raise busy.__cause__ from None
                raise Unreadable(f"the site asks for a pause of {busy.delay:.0f} s.", passing=True) from None

    def _robots(self, url: httpx2.URL, host: _Host) -> Protego:
        """By RFC 9309, a missing robots.txt allows everything, and one that is out of reach nothing."""

        def request(place: httpx2.URL) -> HttpReply:
            try:
                return get(
                    place, self._guard.addresses, max_bytes=_ROBOTS_BYTES, seconds=self._limits.seconds
                )
            except TooLarge as error:
                return HttpReply(place, 200, httpx2.Headers(), error.start)

        if host.robots is None:
            reply = self._following(url.copy_with(raw_path=b"/robots.txt"), request)
            if reply.status >= 500 or reply.status == 429:
                raise _status_error(reply.status, "asked for robots.txt, the server")
            host.robots = Protego.parse(reply.body.decode("utf-8-sig", "replace"))
        return host.robots


def _as_redirect(reply: HttpReply) -> HttpReply:
    """A page that only leads on, by a `meta` refresh, is followed and checked like any redirect."""
    from factwalk.sources.readers.html import refresh_target

    target = refresh_target(reply.body, reply.charset, str(reply.url)) if _format(reply) == "html" else ""
    return HttpReply(reply.url, 302, httpx2.Headers({"location": target}, "utf-8")) if target else reply


def _status_error(status: int, who: str) -> Unreadable:
    answer = f"{status} {httpx2.codes.get_reason_phrase(status)}".strip()
    return Unreadable(f"{who} answered {answer}.", passing=status >= 500 or status in (408, 429))


def _format(reply: HttpReply) -> str | None:
    by_name = format_of(reply.url.path) if reply.media_type in _UNTYPED else None
    return by_name or _FORMATS.get(reply.media_type)


def is_document(reply: HttpReply) -> bool:
    return not reply.media_type or _format(reply) is not None


def read_reply(reply: HttpReply, *, main_text: bool) -> FileReading:
    if not is_document(reply):
        raise Unreadable(f"it is {reply.media_type}, not a document.")
    with tempfile.TemporaryDirectory(prefix="factwalk-") as folder:
        path = Path(folder, "download")
        path.write_bytes(reply.body)
        url = str(reply.url)
        return read_file(path, url=url, format=_format(reply), charset=reply.charset, main_text=main_text)
