"""Runs a client's request on a thread of its own, so that the caller can be cancelled while it waits."""

import queue
import ssl
import threading
import time
from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

from factwalk.metering import current_meter
from factwalk.models.remote.endpoint import ModelEndpoint
from factwalk.models.remote.failures import Cause, FailedRequest

T = TypeVar("T")

_POLL_SECONDS = 0.05
# The clients report the operating system, the processor and the Python version in these.
_TELEMETRY_HEADERS = ("x-stainless-", "x-goog-api-client")
_END = object()

_this_thread = threading.local()


def http_options(endpoint: ModelEndpoint) -> dict[str, Any]:
    """Keywords for the HTTP client inside a provider's client."""

    def prepare(request: Any) -> None:
        for header in [name for name in request.headers if name.lower().startswith(_TELEMETRY_HEADERS)]:
            del request.headers[header]
        request.headers["user-agent"] = "factwalk"
        if endpoint.login:
            request.headers["authorization"] = f"Basic {endpoint.basic_credentials}"

    def remember(response: Any) -> None:
        _this_thread.response = response
        if response.status_code >= 300:
            response.read()

    options: dict[str, Any] = {
        "event_hooks": {"request": [prepare], "response": [remember]},
        "follow_redirects": False,  # a key goes only to the host that it was meant for
    }
    if endpoint.on_this_machine and endpoint.url.startswith("http:"):
        # A proxy cannot reach our loopback, and certificates are slow to load. This context trusts none.
        options |= {"trust_env": False, "verify": ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}
    return options


def exchange(
    request: Callable[[], Iterable[T]], endpoint: ModelEndpoint, timeout: float
) -> Generator[T, None, None]:
    """What `request` yields, or a `FailedRequest`, also after `timeout` seconds without an item.

    Once this is closed, the connection is dropped at the server's next piece, which stops its work.
    """
    items: queue.SimpleQueue[Any] = queue.SimpleQueue()
    unwanted = threading.Event()

    def receive() -> None:
        _this_thread.response, last = None, _END
        try:
            for item in request():
                if unwanted.is_set():
                    break
                items.put(item)
        except Exception as error:
            last = FailedRequest.of(error, _this_thread.response, endpoint)
        finally:
            items.put(last)
            if _this_thread.response is not None:
                _this_thread.response.close()

    threading.Thread(target=receive, name="factwalk-request", daemon=True).start()
    try:
        while (item := _next(items, timeout)) is not _END:
            if isinstance(item, FailedRequest):
                raise item
            yield item
    finally:
        unwanted.set()


def _next(items: "queue.SimpleQueue[Any]", timeout: float) -> Any:
    deadline = time.monotonic() + timeout
    while time.monotonic() < deadline:
        current_meter().check()
        try:
            return items.get(timeout=_POLL_SECONDS)
        except queue.Empty:
            continue
    raise FailedRequest(Cause.SILENT)
