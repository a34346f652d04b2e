import base64
import threading
import time
from email.utils import formatdate

import pytest

from factwalk import InputError, ServiceError, open_graph
from factwalk.errors import Cancelled
from factwalk.external import retries
from factwalk.metering import Meter

EMPTY = (200, {}, {"head": {"vars": []}, "results": {"bindings": []}})
BASIC = "Basic " + base64.b64encode(b"ada:p@ss").decode()


@pytest.fixture
def pauses(monkeypatch):
    asked = []
    monkeypatch.setattr(retries, "pause", lambda seconds: seconds > 0 and asked.append(seconds))
    return asked


@pytest.mark.parametrize(
    ("userinfo", "variables", "header"),
    [
        ("", {}, None),
        ("ada:p%40ss@", {"SPARQL_TOKEN": "t0ken"}, BASIC),
        ("", {"SPARQL_USERNAME": "ada", "SPARQL_PASSWORD": "p@ss"}, BASIC),
        ("", {"SPARQL_TOKEN": "t0ken"}, "Bearer t0ken"),
    ],
)
def test_credentials_come_from_the_address_or_the_variables(
    web_server, monkeypatch, userinfo, variables, header
):
    server = web_server(lambda request: EMPTY)
    for variable, value in variables.items():
        monkeypatch.setenv(variable, value)
    with open_graph("sparql+" + server.url.replace("//", "//" + userinfo)) as graph:
        assert graph.name == server.url.removeprefix("http://")
    assert server.requests[0].headers["Authorization"] == header


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((403, {}, "no"), "denied access.*SPARQL_TOKEN"),
        ((404, {}, "no"), "does not answer queries"),
        ((200, {}, "<html>Welcome</html>"), "does not answer queries"),
        ((200, {}, {"hello": 1}), "unknown form"),
        ((500, {}, "bad login hunter2 with k3y\x1b[2J"), "HTTP 500: bad login … with …"),
        ((200, {}, '{"results": {"bindings": [ java.util.concurrent.TimeoutException'), "broke off"),
        ((200, {"Content-Length": 9999}, EMPTY[2]), "broke off"),
        ((200, {"X-SQL-State": "S1TAT"}, EMPTY[2]), "ran out of time"),
        ((301, {"Location": "/elsewhere?key=k3y"}, ""), "has moved to http://127.0.0.1:.*/elsewhere"),
        ((503, {"Retry-After": 0}, ""), "still busy after 4 tries"),
        ((429, {"Retry-After": 3600}, ""), "pause of 3600 s"),
    ],
)
def test_a_fault_names_the_service_and_no_secret(web_server, reply, message):
    replies = [EMPTY] * 2
    server = web_server(lambda request: replies.pop() if replies else reply)
    address = f"sparql+{server.url.replace('//', '//ada:hunter2@')}?key=k3y"
    with open_graph(address) as graph, pytest.raises(ServiceError, match=message) as caught:
        graph.search("anything")
    assert f"SPARQL endpoint {server.url} " in str(caught.value)
    assert not any(secret in str(caught.value) for secret in ("hunter2", "k3y", "\x1b"))


def test_a_wrong_login_is_bad_input_and_shows_at_opening(web_server):
    server = web_server(lambda request: (401, {}, "hunter2 is wrong"))
    with pytest.raises(InputError, match=r"denied access.*SPARQL_PASSWORD") as caught:
        open_graph(f"sparql+{server.url.replace('//', '//ada:hunter2@')}")
    assert "hunter2" not in str(caught.value)


def test_a_server_that_is_down_is_reported_at_opening(free_port):
    with pytest.raises(ServiceError, match=r"SPARQL endpoint http://127.0.0.1:\d+/q cannot be reached"):
        open_graph(f"sparql+http://127.0.0.1:{free_port()}/q")


@pytest.mark.parametrize("address", ["sparql+http", "sparql+http://", "sparql+https://ada:hunter2@:x/q"])
def test_a_malformed_address_is_bad_input(address):
    with pytest.raises(InputError, match="not a usable URL") as caught:
        open_graph(address)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("header", [lambda: 30, lambda: formatdate(time.time() + 30, usegmt=True)])
def test_the_servers_delay_is_honoured(web_server, pauses, header):
    replies = [EMPTY, EMPTY, (429, {"Retry-After": header()}, "")]
    with Meter().running() as meter:
        open_graph("sparql+" + web_server(lambda request: replies.pop()).url).close()
    assert pauses[0] == pytest.approx(30, abs=5)
    assert meter.usage.graph_calls == 3


def test_a_slow_server_times_out_and_can_be_cancelled(web_server, monkeypatch):
    meter, finished = Meter(), threading.Event()

    def hang(request):
        meter.cancel.set()
        finished.wait(30)
        return EMPTY

    address = "sparql+" + web_server(hang).url
    try:
        with meter.running(), pytest.raises(Cancelled):
            open_graph(address)
        monkeypatch.setenv("FACTWALK_GRAPH_TIMEOUT", "1")
        with pytest.raises(ServiceError, match=r"did not answer within 1 s.*graph_timeout"):
            open_graph(address)
    finally:
        finished.set()


def test_a_long_query_is_posted(web_server):
    server = web_server(lambda request: EMPTY)
    with open_graph("sparql+" + server.url) as graph:
        graph.nodes([f"http://example.org/{n}" for n in range(500)])
    assert (server.requests[0].method, server.requests[-1].method) == ("GET", "POST")
    assert "<http://example.org/499>" in server.requests[-1].parameters["query"][0]
