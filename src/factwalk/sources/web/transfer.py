"""One HTTP request, within limits on size and time that a slow or endless reply cannot stretch."""

import ipaddress
import ssl
import threading
import urllib.request
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import TypeVar

import httpx2

from factwalk.external.deadlines import Deadline, Overdue
from factwalk.sources.content import Unreadable

AGENT = "factwalk"
_Result = TypeVar("_Result")


class TooLarge(Unreadable):
    """`start` is the part of the reply that is within the limit."""

    def __init__(self, start: bytes) -> None:
        super().__init__(f"it is larger than the limit of {len(start) / 1e6:g} MB.")
        self.start = start


@dataclass(frozen=True)
class HttpReply:
    url: httpx2.URL
    status: int
    headers: httpx2.Headers
    body: bytes = b""
    charset: str = ""

    @property
    def media_type(self) -> str:
        return str(self.headers.get("content-type", "")).partition(";")[0].strip().lower()


def within(seconds: float, work: Callable[[threading.Event], _Result]) -> _Result:
    """Runs `work` on a thread, since neither a name look-up nor a read can be interrupted.

    The event is set when nobody waits for the result any longer.
    """
    abandoned = threading.Event()
    try:
        return Deadline(seconds).run(lambda: work(abandoned)).result()
    except Overdue:
        raise Unreadable(f"it took longer than the limit of {seconds:g} s.", passing=True) from None
    finally:
        abandoned.set()


def get(
    url: httpx2.URL,
    locate: Callable[[httpx2.URL], list[str]],
    *,
    max_bytes: int,
    seconds: float,
    headers: Mapping[str, str] | None = None,
    wanted: Callable[[HttpReply], bool] = lambda reply: True,
) -> HttpReply:
    """Connects only to the addresses that `locate` gives. The body is read only if it is `wanted`."""

    def request(address: str, abandoned: threading.Event) -> HttpReply:
        proxy = _proxy(url, address)
        sent = {"Host": url.netloc.decode(), "User-Agent": _user_agent(), "Accept-Encoding": "gzip"}
        # A client of its own, so that no cookie or connection passes from one host to another.
        with (
            httpx2.Client(verify=_tls(), trust_env=False, proxy=proxy, timeout=seconds + 1) as client,
            client.stream(
                "GET",
                url if proxy else url.copy_with(host=address),
                headers={**sent, **(headers or {})},
                timeout=httpx2.Timeout(seconds + 1, connect=seconds / 3),
                extensions={} if proxy else {"sni_hostname": url.raw_host.decode()},
            ) as response,
        ):
            head = HttpReply(url, response.status_code, response.headers)
            if not response.is_success or not wanted(head):
                return head
            body = _body(response, max_bytes, abandoned)
            return HttpReply(url, head.status, head.headers, body, response.charset_encoding or "")

    def work(abandoned: threading.Event) -> HttpReply:
        problem: Exception | None = None
        for address in locate(url):
            try:
                return request(address, abandoned)
            except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
                problem = error
            except (httpx2.HTTPError, httpx2.InvalidURL, zlib.error, ValueError, ImportError) as error:
                raise Unreadable(f"the transfer failed ({error}).", passing=True) from error
        raise Unreadable(f"cannot connect to {url.netloc.decode()} ({problem}).", passing=True)

    return within(seconds, work)


def _body(response: httpx2.Response, max_bytes: int, abandoned: threading.Event) -> bytes:
    coding = response.headers.get("content-encoding", "").lower()
    # Unpacked here, since the client would unpack a whole chunk however large it grows.
    packed = coding in ("gzip", "x-gzip", "deflate")
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    body = bytearray()
    for chunk in response.iter_raw():
        body += unpacker.decompress(chunk, max_bytes + 1 - len(body)) if packed else chunk
        if len(body) > max_bytes:
            raise TooLarge(bytes(body[:max_bytes]))
        if abandoned.is_set() or unpacker.eof:
            break
    if packed and body and not unpacker.eof:
        raise zlib.error("the data is cut off")
    return bytes(body)


def _proxy(url: httpx2.URL, address: str) -> str | None:
    if ipaddress.ip_address(address.partition("%")[0]).is_loopback or urllib.request.proxy_bypass(url.host):
        return None
    return urllib.request.getproxies().get(url.scheme)


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()


@cache
def _user_agent() -> str:
    return f"{AGENT}/{version('factwalk')}"
