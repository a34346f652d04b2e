"""Renders a page in a real browser that has no network of its own: the fetcher answers its every request."""

import os
import shutil
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import httpx2

from factwalk.metering import current_meter
from factwalk.sources.content import Unreadable
from factwalk.sources.web.fetcher import Fetcher
from factwalk.sources.web.guard import web_url
from factwalk.sources.web.transfer import HttpReply

if TYPE_CHECKING:
    from playwright.sync_api import Browser as Chromium
    from playwright.sync_api import Page, Route

_SECONDS = 30.0
# A page that has not come to rest by then, such as one with a ticker, is taken as it is.
_SECONDS_TO_SETTLE = 5.0
_MOST_REQUESTS = 200
_REMEMBERED_BYTES = 50_000_000
_NO_TEXT = ("image", "media", "font", "stylesheet")
# What does not pass a route, such as a preconnection, finds no host, and no address either.
_NO_NETWORK = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_WATCH = """
delete window.RTCPeerConnection;
delete window.webkitRTCPeerConnection;
window.factwalkChanged = 0;
new MutationObserver(() => { window.factwalkChanged = performance.now(); })
    .observe(document, { subtree: true, childList: true, characterData: true });
"""
_IS_AT_REST = "() => performance.now() - window.factwalkChanged > 500"
_MARKUP = "() => document.documentElement.outerHTML"


class NoBrowser(Unreadable):
    """The message gives the remedy."""


@dataclass
class _Visit:
    page: HttpReply
    may_leave_for: Callable[[httpx2.URL], bool]
    deadline: float = field(default_factory=lambda: time.monotonic() + _SECONDS)
    requests: int = 0
    # Why a script or its data could not be had.
    refusals: list[str] = field(default_factory=list)
    is_down: bool = False


class Browser:
    """It starts with the first page. Playwright gets a thread, since it cannot share one with a loop."""

    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._thread, self._open = ThreadPoolExecutor(1), ExitStack()
        self._chromium: Chromium | NoBrowser | None = None
        self._scripts: dict[str, HttpReply] = {}

    def render(
        self, page: HttpReply, may_leave_for: Callable[[httpx2.URL], bool]
    ) -> tuple[HttpReply, list[str]]:
        """The page as its scripts leave it, and what they asked for in vain. Raises `Unreadable`."""
        visit = _Visit(page, may_leave_for)
        try:
            rendered = self._thread.submit(copy_context().run, self._render, visit).result()
        finally:
            visit.deadline = 0
        current_meter().check()
        if visit.is_down:
            raise Unreadable(visit.refusals[-1], passing=True)
        return rendered, visit.refusals

    def close(self) -> None:
        self._thread.submit(self._open.close).result()
        self._thread.shutdown()

    def _launched(self) -> "Chromium":
        if self._chromium is None:
            try:
                self._chromium = self._launch()
            except NoBrowser as problem:
                self._chromium = problem
        if isinstance(self._chromium, NoBrowser):
            raise NoBrowser(str(self._chromium))
        return self._chromium

    def _launch(self) -> "Chromium":
        try:
            from playwright.sync_api import Error, sync_playwright
        except ImportError:
            raise NoBrowser(
                "To read it, install Chromium and the extra: pip install 'factwalk[browser]'."
            ) from None
        path = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
        # Chromium refuses to start its sandbox as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            chromium = self._open.enter_context(sync_playwright()).chromium
            launched = chromium.launch(executable_path=path, chromium_sandbox=not is_root, args=_NO_NETWORK)
        except Error as error:
            cause = f"{path} did not start ({error.message.splitlines()[0]}). " if path else ""
            raise NoBrowser(f"{cause}To read it, put a working Chromium on PATH.") from error
        self._open.callback(self._quit, launched)
        return launched

    @staticmethod
    def _quit(chromium: "Chromium") -> None:
        with suppress(Exception):  # Ctrl-C has reached it too
            chromium.close()

    def _render(self, visit: _Visit) -> HttpReply:
        chromium = self._launched()
        from playwright.sync_api import Error

        try:
            with chromium.new_context(service_workers="block", accept_downloads=False) as context:
                context.add_init_script(_WATCH)
                context.route("**/*", lambda route: self._answer(route, visit))
                page = context.new_page()
                page.goto(str(visit.page.url), timeout=_SECONDS * 1000)
                _settle(page, visit)
                # Unlike `content`, this gives up on a page whose script never ends.
                markup = page.wait_for_function(_MARKUP, timeout=_SECONDS_TO_SETTLE * 1000).json_value()
                url = web_url(page.url)
        except (Error, Unreadable) as error:
            cause = visit.refusals[-1] if visit.refusals else str(error).partition("\n")[0]
            raise Unreadable(f"the browser could not show it ({cause.rstrip('.')}).", passing=True) from error
        headers = httpx2.Headers({"content-type": "text/html"})
        return replace(
            visit.page, url=url, headers=headers, body=markup.encode(errors="replace"), charset="utf-8"
        )

    def _answer(self, route: "Route", visit: _Visit) -> None:
        from playwright.sync_api import Error

        request = route.request
        with suppress(Error):  # the page has gone
            if request.resource_type in _NO_TEXT:
                route.fulfill(body=b"")
                return
            try:
                reply = self._reply(route, visit)
            except Exception as problem:
                visit.refusals.append(f"it asks for {request.url.partition('?')[0]}, but {problem}")
                # Without the site's own data the page would count as emptied.
                is_own = request.url.startswith(str(visit.page.url.join("/")))
                visit.is_down |= is_own and getattr(problem, "passing", False)
                route.abort()
                return
            kind = reply.headers.get("content-type", "text/html")
            route.fulfill(body=reply.body, content_type=kind)

    def _reply(self, route: "Route", visit: _Visit) -> HttpReply:
        request, url = route.request, web_url(route.request.url)
        visit.requests += 1
        if request.method != "GET":
            raise Unreadable("only GET requests are sent.")
        if visit.requests > _MOST_REQUESTS or time.monotonic() > visit.deadline:
            raise Unreadable(f"a page gets {_MOST_REQUESTS} requests and {_SECONDS:g} s.")
        if url == visit.page.url and request.is_navigation_request():
            return visit.page
        if request.is_navigation_request():
            return self._fetcher.fetch(str(url), may_follow=visit.may_leave_for)
        reply = self._scripts.get(str(url)) or self._fetcher.fetch(str(url), any_type=True)
        has_room = sum(len(script.body) for script in self._scripts.values()) < _REMEMBERED_BYTES
        if request.resource_type == "script" and has_room:
            self._scripts[str(url)] = reply
        return reply


def _settle(page: "Page", visit: _Visit) -> None:
    """Waits until the page neither changes nor asks for more."""
    from playwright.sync_api import TimeoutError

    with suppress(TimeoutError):
        page.wait_for_load_state("networkidle", timeout=_SECONDS_TO_SETTLE * 1000)
    with suppress(TimeoutError):
        asked = -1
        while asked < visit.requests and time.monotonic() < visit.deadline:
            asked = visit.requests
            page.wait_for_function(_IS_AT_REST, polling=100, timeout=_SECONDS_TO_SETTLE * 1000)
