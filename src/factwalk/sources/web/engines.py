"""Search engines: a query in, the addresses of pages out. A search that failed is a `ServiceError`."""

import json
import re
from typing import Protocol

import httpx2

from factwalk.errors import InputError, ServiceError
from factwalk.sources.content import Unreadable
from factwalk.sources.web.guard import resolve, web_url
from factwalk.sources.web.transfer import HttpReply, get, within

_SECONDS = 45
_MAX_BYTES = 5_000_000
# SearXNG obeys words such as "!!g" (redirect) and ":de" (language), and a query may come from a passage.
_COMMANDS = re.compile(r"(?<!\S)[!:<]+")


class SearchEngine(Protocol):
    name: str

    def search(self, query: str, limit: int) -> list[str]: ...


class Keyless:
    """Public search engines, through the `ddgs` package."""

    name = "the web"

    def search(self, query: str, limit: int) -> list[str]:
        import ddgs
        from ddgs.exceptions import DDGSException

        try:
            hits = within(_SECONDS, lambda _: ddgs.DDGS(timeout=10).text(query, max_results=limit))
        except (DDGSException, Unreadable) as error:
            # ddgs also says "No results found." when every engine turned it away, so that is a failure too.
            raise ServiceError(
                f"The web search failed or was turned away: {str(error).rstrip('.')}. Try again later, or "
                "search through your own server with --searxng URL."
            ) from error
        return [hit["href"] for hit in hits if isinstance(hit.get("href"), str)]


class Searxng:
    """The user's own server, so its address may be private and may hold a password."""

    def __init__(self, address: str) -> None:
        try:
            url = web_url(address)
        except Unreadable:
            raise InputError(
                "The SearXNG address is not a URL. Give one like http://localhost:8080."
            ) from None
        self._url = url.copy_with(path=url.path.rstrip("/").removesuffix("/search") + "/search")
        self.name = f"SearXNG at {url.scheme}://{url.netloc.decode()}"

    def search(self, query: str, limit: int) -> list[str]:
        url = self._url.copy_merge_params({"q": _COMMANDS.sub("", query), "format": "json"})
        try:
            reply = get(url, self._locate, max_bytes=_MAX_BYTES, seconds=_SECONDS)
        except Unreadable as error:
            raise self._failure(f"{error} Check the address, and that the server runs.") from error
        return self._addresses(reply)[:limit]

    def _locate(self, url: httpx2.URL) -> list[str]:
        try:
            return resolve(url.raw_host.decode())
        except (OSError, UnicodeError) as error:
            raise Unreadable(f"the host {url.host} cannot be found.") from error

    def _addresses(self, reply: HttpReply) -> list[str]:
        if reply.status != 200:
            advice = {
                403: "Add json to search.formats in its settings.yml.",
                429: "Try again later, or turn its limiter off.",
            }.get(reply.status, "Check the address, and the server's log.")
            raise self._failure(f"it answered {reply.status}. {advice}")
        try:
            answer = json.loads(reply.body)
            found = [result["url"] for result in answer["results"] if isinstance(result.get("url"), str)]
            silent = ", ".join(
                ": ".join(map(str, entry)) for entry in answer.get("unresponsive_engines") or ()
            )
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise self._failure("its reply is not SearXNG's JSON. Check the address.") from error
        if silent and not found:
            raise self._failure(f"its engines did not answer ({silent[:200]}). Try again later.")
        return found

    def _failure(self, problem: str) -> ServiceError:
        return ServiceError(f"The search through {self.name} failed: {problem}")


def engine_for(searxng: str | None) -> SearchEngine:
    return Searxng(searxng) if searxng else Keyless()
