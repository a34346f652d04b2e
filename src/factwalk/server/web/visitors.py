"""Visitors of a public server: who they are, what they may reach, how often, and what they are shown."""

import hashlib
import ipaddress
import math
import re
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Annotated, cast

from fastapi import Depends, Request

from factwalk.errors import InputError
from factwalk.server.failures import Busy, Json

# Whatever is not here needs the token, so that a new route is closed until somebody opens it.
_OPEN = re.compile(
    r"(GET|HEAD) /(window|embed\.js|licenses\.md|assets/\w[\w.-]*|api/config|api/conversations)?"
    r"|POST /api/ask"
    r"|(GET|PATCH|DELETE) /api/conversations/\w+"
    r"|POST /api/conversations/\w+/stop"
    r"|GET /api/conversations/\w+/(export|turns/\d+/(rows|values)\.csv)"
    r"|PUT /api/conversations/\w+/turns/\d+/rating"
)
_SITE = re.compile(r"(https?)://([a-z0-9][a-z0-9.-]*)(?::(\d{1,5}))?/?")
_MINUTE = 60
# A school or a venue shares one address, so it may ask as much as this many visitors.
_VISITORS_AN_ADDRESS = 10
UNAVAILABLE = "The assistant cannot answer just now. Try again later."


@dataclass(frozen=True)
class Public:
    """Opens a server to visitors without the token.

    `sites` may embed the chat window. A visitor may ask `rate` questions a minute, and a conversation is
    kept for `days` after its last one. `memory` allows answers from the model's memory. `proxies` are the
    addresses or networks, besides loopback, whose X-Forwarded-For is believed.
    """

    sites: Sequence[str] = ()
    rate: int = 10
    days: float = 30
    memory: bool = False
    proxies: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "sites", tuple(dict.fromkeys(map(_origin, self.sites))))
        if self.rate < 1:
            raise InputError(f"The rate is {self.rate}. Allow at least one question a minute.")
        if not 0 < self.days <= 3650:
            raise InputError(
                f"Conversations cannot be kept for {self.days} days. Give more than 0, up to 3650."
            )
        for proxy in self.proxies:
            try:
                ipaddress.ip_network(proxy)
            except ValueError:
                message = f"The proxy {proxy!r} is no IP address or network. Write 10.0.0.2 or 10.0.0.0/24."
                raise InputError(message) from None

    @property
    def seconds(self) -> float:
        return self.days * 24 * 3600


def _origin(site: str) -> str:
    """As a browser spells it."""
    if not (match := _SITE.fullmatch(site.strip().lower())):
        raise InputError(
            f"The site {site!r} cannot embed the chat. Write it as https://example.org, no path."
        )
    scheme, host, port = match.groups()
    return f"{scheme}://{host}" + ("" if port in (None, "443" if scheme == "https" else "80") else f":{port}")


@dataclass(frozen=True)
class Visitor:
    """`id` is a digest of the browser's key, so what is stored opens no conversation."""

    id: str
    address: str

    @classmethod
    def of(cls, key: str, host: str) -> "Visitor":
        try:
            address = ipaddress.ip_address(host)
        except ValueError:
            pass
        else:
            if address.version == 6:
                # One connection has a whole /64 to pick from.
                host = str(address.ipv4_mapped or ipaddress.ip_network((int(address), 64), strict=False))
        return cls(hashlib.sha256(key.encode()).hexdigest()[:32], host)


async def _visitor_of(request: Request) -> Visitor | None:
    return cast(Visitor | None, request.scope["visitor"])


# A route's argument: None for the operator.
Caller = Annotated[Visitor | None, Depends(_visitor_of)]


def is_open(method: str, path: str) -> bool:
    return bool(_OPEN.fullmatch(f"{method} {path}"))


class Rate:
    """Allows each visitor `most` of something in any minute. Dropping the cookie does not lift the limit."""

    def __init__(self, most: int, what: str) -> None:
        self._most, self._what = most, what
        self._times = OrderedDict[str, deque[float]]()
        self._lock = threading.Lock()

    def take(self, visitor: Visitor) -> None:
        limits = {
            visitor.id: (self._most, f"You have reached the limit of {self._most} {self._what} a minute."),
            visitor.address: (
                self._most * _VISITORS_AN_ADDRESS,
                f"Too many {self._what} come from your network.",
            ),
        }
        with self._lock:
            now = time.monotonic()
            while self._times and next(iter(self._times.values()))[-1] <= now - _MINUTE:
                self._times.popitem(last=False)
            for key, (most, message) in limits.items():
                times = self._times.get(key, deque())
                if len(times) == most and (wait := math.ceil(times[0] + _MINUTE - now)) > 0:
                    raise Busy(f"{message} Try again in {wait} s.", wait)
            for key, (most, _) in limits.items():
                self._times.setdefault(key, deque(maxlen=most)).append(now)
                self._times.move_to_end(key)


def for_visitors(event: Json) -> Json:
    """An event, an answer or an error without the names of the server's models, files and folders."""
    if event.get("event") == "progress":
        return {**event, "task": "Getting ready", "done": 0, "total": None, "unit": ""}
    if "message" in event and event["type"] != "stopped":
        return {**event, "message": UNAVAILABLE}
    with_sources = event.keys() & {"citations", "read"}
    return event | {key: list(map(_without_folder, event[key])) for key in with_sources}


def _without_folder(passage: Json) -> Json:
    source = passage["source"]
    return passage if "://" in source else {**passage, "source": PurePosixPath(source).name}
