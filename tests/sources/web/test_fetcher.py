"""Every address here is that of a server that the test starts, so a broken guard could reach nothing else."""

import gzip
import threading
import time
from email.utils import formatdate

import pytest

from factwalk.errors import Cancelled, InputError
from factwalk.metering import Meter
from factwalk.sources.content import Unreadable
from factwalk.sources.web.fetcher import Fetcher, FetchLimits
from factwalk.sources.web.guard import AddressGuard, PrivateAddress, is_public
from factwalk.testing.loopback_web import replying


def fetcher(*allowed, resolver=lambda host: ["127.0.0.1"], **limits):
    return Fetcher(AddressGuard(allowed, resolver), FetchLimits(**limits))


def test_which_addresses_are_public():
    private = "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.9 192.168.1.1 169.254.7.7 100.64.0.1 224.0.0.1 ::1 :: "
    private += "fe80::1%eth0 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::7f00:1 2002:7f00:1:: ::7f00:1"
    assert [address for address in private.split() if is_public(address)] == []
    assert all(map(is_public, ["11.2.3.4", "2a00::1", "::ffff:11.2.3.4"]))


@pytest.mark.parametrize("host", ["127.0.0.1", "inner.test"])
def test_a_private_host_gets_no_request_unless_it_is_allowed(serve, host):
    web = serve({"/a": "inside"})
    url = f"http://{host}:{web.port}/a"
    for allowed in ([], ["other.test"], [f"{host}:{web.port + 1}"]):
        with pytest.raises(PrivateAddress, match=f"--allow-host {host}:{web.port}"):
            fetcher(*allowed).fetch(url)
    assert web.requests == []
    for allowed in (host.upper(), f"{host}:{web.port}", f"http://{host}:{web.port}/"):
        assert fetcher(allowed).fetch(url).body == b"inside"


@pytest.mark.parametrize("path", ["/a", "/robots.txt"])
def test_a_redirect_to_a_private_host_is_refused(serve, path):
    inner = serve({"/a": "inside"})
    outer = serve({path: replying(302, location=f"{inner.url}/a")})
    with pytest.raises(PrivateAddress):
        fetcher(outer.host).fetch(f"{outer.url}/a")
    assert inner.requests == []


def test_the_connection_goes_to_the_address_that_was_checked(serve):
    lookups, hosts = [], []
    web = serve({"/a": lambda request: (hosts.append(request.headers["host"]), replying(200)(request))})
    fetcher("site.test", resolver=lambda host: lookups.append(host) or ["127.0.0.1"]).fetch(
        f"http://site.test:{web.port}/a"
    )
    assert len(lookups) == len(web.requests) == 2
    assert hosts == [f"site.test:{web.port}"]


def test_robots_txt_holds_for_redirects_too(serve):
    rules = "User-agent: *\nDisallow: /\n\nUser-agent: factwalk\n"
    rules += "Disallow: /closed\nAllow: /closed/ajar\nDisallow: /*.pdf$"
    web = serve(
        {"/robots.txt": "\ufeff" + rules, "/closed/ajar": "yes", "/way": replying(301, location="/closed")}
    )
    client = fetcher(web.host)
    assert client.fetch(f"{web.url}/closed/ajar").body == b"yes"
    for path in ("/closed/a", "/a.pdf", "/way"):
        with pytest.raises(Unreadable, match=r"robots\.txt does not allow"):
            client.fetch(web.url + path)
    assert web.requests == ["/robots.txt", "/closed/ajar", "/way"]


def test_nothing_is_fetched_while_robots_txt_fails(serve):
    web = serve({"/robots.txt": replying(500), "/a": "text"})
    with pytest.raises(Unreadable, match=r"robots\.txt.*500"):
        fetcher(web.host).fetch(f"{web.url}/a")
    assert web.requests == ["/robots.txt"]


@pytest.mark.parametrize("header", [lambda: "9000", lambda: formatdate(time.time() + 9000, usegmt=True)])
def test_a_busy_site_is_tried_again_unless_it_asks_for_a_long_pause(serve, header):
    web = serve({"/busy": replying(503), "/later": replying(429, **{"Retry-After": header()})})
    client = fetcher(web.host)
    with pytest.raises(Unreadable, match="503"):
        client.fetch(f"{web.url}/busy")
    for _ in range(2):
        with pytest.raises(Unreadable, match=r"pause of (9000|899\d) s"):
            client.fetch(f"{web.url}/later")
    assert [web.requests.count(path) for path in ("/busy", "/later")] == [4, 1]


def test_a_long_pause_that_the_site_asks_for_is_kept(serve):
    web = serve({"/robots.txt": "User-agent: *\nCrawl-delay: 9000", "/a": "text"})
    client = fetcher(web.host)
    client.fetch(f"{web.url}/a")
    with pytest.raises(Unreadable, match="asks for a pause"):
        client.fetch(f"{web.url}/a")
    assert web.requests.count("/a") == 1


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (b"x" * 200_000, "larger than the limit of 0.1 MB"),
        (replying(200, gzip.compress(bytes(5_000_000)), content_encoding="gzip"), "larger than the limit"),
        (replying(200, gzip.compress(b"some text")[:-12], content_encoding="gzip"), "cut off"),
        (replying(200, "short", content_length="99"), "transfer failed"),
        (replying(302, location="/a"), "more than 5 times"),
        (replying(302, location="file:page.txt"), "other than an http"),
        (replying(404), "404 Not Found"),
    ],
    ids=range(7),
)
def test_limits(serve, page, reason):
    web = serve({"/a": page})
    with pytest.raises(Unreadable, match=reason):
        fetcher(web.host, bytes=100_000).fetch(f"{web.url}/a")


def test_a_reply_that_drips_for_ever_ends_at_the_limit_or_when_cancelled(serve):
    over, meter = threading.Event(), Meter()

    def drip(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        meter.cancel.set()
        while not over.wait(0.05):
            request.wfile.write(b"x")

    web = serve({"/robots.txt": drip})
    try:
        with meter.running(), pytest.raises(Cancelled):
            fetcher(web.host).fetch(f"{web.url}/a")
        with pytest.raises(Unreadable, match=r"longer than the limit of 0\.3 s"):
            fetcher(web.host, seconds=0.3).fetch(f"{web.url}/a")
    finally:
        over.set()


@pytest.mark.parametrize("host", ["", "*", "a.test/path", "a.test:port"])
def test_an_allowed_host_must_be_a_host(host):
    with pytest.raises(InputError, match="not a host"):
        AddressGuard([host])
