"""Decides which addresses a page may be fetched from."""

import ipaddress
import socket
from collections.abc import Callable, Iterable

import httpx2

from factwalk.errors import InputError
from factwalk.sources.content import Unreadable

_LookUp = Callable[[str], list[str]]

# IPv6 forms that carry an IPv4 address in their last four bytes.
_CARRIERS = tuple(map(ipaddress.ip_network, ("::ffff:0:0/96", "::/96", "64:ff9b::/96")))


class PrivateAddress(Unreadable):
    """The page is on this machine or its network, and the user did not allow that host."""


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        if any(ip in carrier for carrier in _CARRIERS):
            ip = ipaddress.IPv4Address(ip.packed[-4:])
        elif ip.sixtofour or ip.teredo or ip.is_site_local:
            return False
    return ip.is_global and not ip.is_multicast and not ip.is_reserved


def web_url(text: str) -> httpx2.URL:
    """An http or https URL without its fragment. Raises `Unreadable` for anything else."""
    try:
        url = httpx2.URL(text.strip()).copy_with(fragment=None)
        valid = url.scheme in ("http", "https") and url.host and 0 < port_of(url) < 65536
    except (httpx2.InvalidURL, ValueError):
        valid = False
    if not valid:
        raise Unreadable("it is not an http or https address.")
    return url.copy_with(raw_path=url.raw_path)


def port_of(url: httpx2.URL) -> int:
    return url.port or (443 if url.scheme == "https" else 80)


class AddressGuard:
    """`allow_hosts` are names or addresses, each with or without a port."""

    def __init__(self, allow_hosts: Iterable[str] = (), resolver: _LookUp = resolve) -> None:
        self._allowed = {_host_and_port(host) for host in allow_hosts}
        self._resolver = resolver

    def addresses(self, url: httpx2.URL) -> list[str]:
        """Where to connect. Looking the name up again instead could give an address that was not checked."""
        try:
            found = self._resolver(url.raw_host.decode("ascii"))
        except (OSError, UnicodeError) as error:
            raise Unreadable(f"the host {url.host} cannot be found.", passing=True) from error
        host = url.host.rstrip(".")
        allowed = self._allowed & {(host, None), (host, port_of(url))}
        if not allowed and not all(map(is_public, found)):
            name = url.netloc.decode("ascii")
            raise PrivateAddress(f"{name} is a private address. To read it, pass --allow-host {name}.")
        return found


def _host_and_port(written: str) -> tuple[str, int | None]:
    text = written.strip().rpartition("://")[2].rstrip("/")
    text = f"[{text}]" if text.count(":") > 1 and "[" not in text else text
    try:
        url = httpx2.URL(f"host://{text}")
        if url.host and url.raw_path == b"/" and not url.userinfo and not set(text) & set("*, "):
            return url.host.lower().rstrip("."), url.port
    except (httpx2.InvalidURL, ValueError):
        pass
    raise InputError(
        f"{written!r} is not a host. Pass --allow-host a name or an address, such as wiki.local:8080."
    )
