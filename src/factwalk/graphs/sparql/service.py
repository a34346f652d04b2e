"""Requests to a JSON service: within a deadline, cancellable, and patient with rate limits."""

import json
import threading
from collections.abc import Callable, Mapping, Sequence
from importlib.metadata import version
from typing import Any, Protocol
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx2

from factwalk.errors import InputError, ServiceError
from factwalk.external.deadlines import Deadline, Overdue
from factwalk.external.retries import ATTEMPTS, Pace, PassingFailure, seconds_to_wait
from factwalk.external.secrets import without_secrets
from factwalk.metering import current_meter
from factwalk.text import printable, shorten

Parameters = Sequence[tuple[str, str]]

_LONGEST_WAIT = 120
_LONGEST_TIMEOUT = 86_400
_LONGEST_URL = 2000


class ReplyCache(Protocol):
    def get(self, key: str) -> str | None: ...

    def put(self, key: str, value: str) -> None: ...


class RejectedRequest(ServiceError):
    """The service did not accept this request, though it may accept others."""


def user_agent(contact: str | None = None) -> str:
    details = f" ({contact})" if contact else ""
    return f"factwalk/{version('factwalk')}{details} httpx2/{httpx2.__version__}"


class JsonService:
    """One URL. Any number of threads may share it; `at_once` of them are served at a time."""

    def __init__(
        self,
        title: str,
        url: str,
        *,
        timeout: float,
        headers: Mapping[str, str],
        secrets: Sequence[str] = (),
        denied_advice: str = "Check the address.",
        at_once: int = 8,
        cache: ReplyCache | None = None,
    ) -> None:
        self.title = printable(f"{title} {without_secrets(url)}")
        if not 0 < timeout <= _LONGEST_TIMEOUT:
            raise InputError(f"The graph_timeout setting is {timeout}. Give 1 to {_LONGEST_TIMEOUT} seconds.")
        try:
            parts = urlsplit(url)
            if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
                raise ValueError
            host = parts.netloc.rpartition("@")[2]
            self._url = str(httpx2.URL(f"{parts.scheme}://{host}{parts.path}"))
            self.parameters = parse_qsl(parts.query, keep_blank_values=True)
        except (ValueError, httpx2.InvalidURL):
            raise InputError(
                f"{self.title} is not a usable URL. Write it like https://host:port/path, and percent-encode "
                "any password in it."
            ) from None
        # What the server calls itself.
        self.software = ""
        # The cap on results that it last said it had met.
        self.most_rows = ""
        # Where a client keeps to an allowance, it waits here.
        self.before_request: Callable[[], None] = lambda: None
        self.after_request: Callable[[float], None] = lambda seconds: None
        self._timeout, self._denied_advice, self._cache = timeout, denied_advice, cache
        self._secrets = [*secrets, *(value for _, value in self.parameters if not value.startswith("http"))]
        self._client = httpx2.Client(headers=dict(headers), timeout=timeout)
        self._turns = threading.Semaphore(at_once)
        self.pace = Pace(_LONGEST_WAIT)

    def close(self) -> None:
        self._client.close()

    def get(self, parameters: Parameters, read: Callable[[Any], Any]) -> Any:
        """What `read` makes of the JSON reply. Only a reply that it accepts is cached."""
        current_meter().check()
        form = urlencode(parameters)
        key = f"{self._url}?{urlencode(self.parameters)}&{form}"
        if self._cache and (kept := self._cache.get(key)) is not None:
            return read(json.loads(kept))

        statuses = []

        def attempt() -> Any:
            self.before_request()
            current_meter().count_graph_call()
            response = self._send(form)
            self.after_request(response.elapsed.total_seconds())
            try:
                result = self._read(response, read)
            except PassingFailure:
                statuses.append(response.status_code)
                raise PassingFailure(seconds_to_wait(response.headers.get("retry-after", ""))) from None
            if self._cache:
                self._cache.put(key, response.text)
            return result

        try:
            return self.pace.call(attempt)
        except PassingFailure as busy:
            if busy.delay and busy.delay > _LONGEST_WAIT:
                problem = f"asks for a pause of {busy.delay:.0f} s. Try again after that."
            else:
                problem = f"is still busy after {ATTEMPTS} tries (HTTP {statuses[-1]}). Try again later."
            raise ServiceError(f"{self.title} {problem}") from None

    def _send(self, form: str) -> httpx2.Response:
        def send() -> httpx2.Response:
            try:
                return self._request(form)
            finally:
                self._turns.release()

        deadline = Deadline(self._timeout)
        try:
            deadline.wait_until(lambda seconds: self._turns.acquire(timeout=seconds))
            return deadline.run(send).result()
        except (Overdue, httpx2.TimeoutException):
            raise ServiceError(
                f"{self.title} did not answer within {self._timeout:g} s. Ask a narrower question, or raise "
                "the graph_timeout setting."
            ) from None
        except (httpx2.ConnectError, httpx2.ProxyError) as error:
            raise ServiceError(
                f"{self.title} cannot be reached ({self._shown(str(error))}). Check the address, and that "
                "the server is running."
            ) from None
        except httpx2.HTTPError as error:
            raise self._broken(str(error)) from None

    def _request(self, form: str) -> httpx2.Response:
        url = f"{self._url}?{urlencode(self.parameters)}"
        if len(whole := f"{url}{'&' if self.parameters else ''}{form}") <= _LONGEST_URL:
            return self._client.get(whole)
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        return self._client.post(url.removesuffix("?"), content=form, headers=headers)

    def _read(self, response: httpx2.Response, read: Callable[[Any], Any]) -> Any:
        status, self.software = response.status_code, response.headers.get("server", "")
        if capped := response.headers.get("x-sparql-maxrows"):
            self.most_rows, status = capped, 200 if status == 206 else status
        if status in (429, 502, 503):
            raise PassingFailure
        if status in (401, 403):
            # A wrong login is the caller's to mend. A server also gives 403 to shed load.
            kind = InputError if status == 401 else ServiceError
            raise kind(f"{self.title} denied access (HTTP {status}). {self._denied_advice}")
        if response.has_redirect_location:
            target = self._shown(without_secrets(str(response.url.join(response.headers["location"]))))
            raise ServiceError(f"{self.title} has moved to {target}. If you trust that address, use it.")
        if status in (404, 405) or (status == 200 and response.text.lstrip().startswith("<")):
            raise ServiceError(f"{self.title} does not answer queries (HTTP {status}). Check its path.")
        if status != 200:
            raise RejectedRequest(
                f"{self.title} failed with HTTP {status}: {self._shown(response.text)}. Check its log, or "
                "try again later."
            )
        # Virtuoso marks a result that its own time-out cut short.
        if response.headers.get("x-sql-state"):
            raise self._broken("the server ran out of time")
        try:
            return read(json.loads(response.text))
        except json.JSONDecodeError:
            raise self._broken("its JSON is incomplete, as after a time-out on the server") from None
        except (LookupError, TypeError, AttributeError):
            raise ServiceError(f"{self.title} replied in an unknown form. Check the address.") from None

    def _broken(self, reason: str) -> ServiceError:
        return ServiceError(
            f"{self.title} broke off its reply ({self._shown(reason)}). Try again, or narrow the question."
        )

    def _shown(self, text: str) -> str:
        for secret in sorted(filter(None, self._secrets), key=len, reverse=True):
            text = text.replace(secret, "…")
        return shorten(printable(text), 200).rstrip(".") or "no reason given"
