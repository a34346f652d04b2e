import select
import socket
import socketserver
import threading
from contextlib import suppress

import pytest

from factwalk.addresses.graphs import open_graph
from factwalk.errors import Cancelled, InputError, ServiceError
from factwalk.graphs.neo4j import Neo4jGraph, connection
from factwalk.graphs.plans import OfType
from factwalk.metering import Meter


class Relay(socketserver.ThreadingTCPServer):
    """Stands between the driver and the test's server. `fault` says what becomes of replies."""

    daemon_threads = True

    def __init__(self, port):
        super().__init__(("127.0.0.1", 0), Passing)
        self.port, self.fault, self.sent = port, None, b""


class Passing(socketserver.BaseRequestHandler):
    def handle(self):
        relay = self.server
        with socket.create_connection(("127.0.0.1", relay.port)) as upstream, suppress(OSError):
            while data := (source := select.select([self.request, upstream], [], [])[0][0]).recv(65536):
                if source is self.request:
                    relay.sent += data
                    upstream.sendall(data)
                elif relay.fault is None:
                    self.request.sendall(data)
                elif relay.fault != "stall":
                    self.request.sendall(data[: len(data) // 2])
                    relay.fault = None if relay.fault == "drop once" else relay.fault
                    return


@pytest.fixture
def timeout():
    return 60


@pytest.fixture
def relayed(server, timeout):
    server.cypher(database := server.create(), "CREATE (:Town {name: 'Oban'})")
    with Relay(server.port) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        address = f"bolt://127.0.0.1:{relay.server_address[1]}/{database}"
        with Neo4jGraph(address, timeout=timeout) as graph:
            yield graph, relay
        relay.shutdown()


@pytest.mark.parametrize("scheme", ["bolt", "neo4j", "bolt+s", "neo4j+s", "neo4j+ssc"])
def test_a_server_that_is_down_is_named(scheme, free_port):
    address = f"{scheme}://127.0.0.1:{free_port()}/films"
    with pytest.raises(ServiceError, match="cannot be reached") as caught:
        open_graph(address)
    assert f"Neo4j at {address}" in str(caught.value)


def test_a_port_that_does_not_speak_bolt_is_tried_once_and_not_taken_for_a_slow_query(monkeypatch):
    monkeypatch.setattr(connection, "_CONNECT_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        with pytest.raises(ServiceError, match=r"cannot be reached.*the Bolt port") as caught:
            open_graph(f"bolt://127.0.0.1:{silent.getsockname()[1]}")
        silent.accept()[0].close()
        assert select.select([silent], [], [], 0)[0] == []
    assert "resolved" not in str(caught.value).lower()


@pytest.mark.parametrize(
    "rest",
    ["//me:hunter2@127.0.0.1:1", "//127.0.0.1:1?password=hunter2", "//127.0.0.1:hunter2", "hunter2", "///x"],
)
def test_a_bad_address_is_refused_without_being_repeated(rest):
    with pytest.raises(InputError, match="Neo4j address") as caught:
        open_graph(f"neo4j:{rest}")
    assert "hunter2" not in str(caught.value)


def test_a_wrong_password_or_database_fails_at_opening(server, monkeypatch):
    with pytest.raises(InputError, match="has no database 'flims'"):
        open_graph(server.address("flims"))
    address = server.address(server.create())
    monkeypatch.setenv("NEO4J_PASSWORD", "hunter2-hunter2")
    with pytest.raises(InputError, match=r"refused the login.*NEO4J_PASSWORD") as caught:
        open_graph(address)
    assert "hunter2" not in str(caught.value)
    monkeypatch.delenv("NEO4J_PASSWORD")
    monkeypatch.setenv("NEO4J_AUTH", "/".join(server.login.values()))
    with open_graph(address) as graph:
        assert graph.stats().nodes == 0


def test_a_reply_that_breaks_off_is_asked_for_again_and_then_an_error(relayed):
    graph, relay = relayed
    relay.fault = "drop once"
    assert list(map(str, graph.evaluate(OfType("Town")).terms)) == ["Oban"]
    relay.fault = "drop"
    with pytest.raises(ServiceError, match=r"Neo4j at bolt://127.*broke off"):
        graph.search("Oban")


@pytest.mark.parametrize("timeout", [3])
def test_each_query_is_a_read_with_a_time_out_which_the_client_keeps_too(relayed):
    graph, relay = relayed
    relay.sent, relay.fault = b"", "stall"
    with pytest.raises(ServiceError, match=r"did not answer within 3 s.*FACTWALK_GRAPH_TIMEOUT"):
        graph.evaluate(OfType("Town"))
    assert b"tx_timeout\xc9" + (3000).to_bytes(2) in relay.sent
    assert b"mode\x81r" in relay.sent


def test_a_query_in_flight_can_be_cancelled(relayed):
    graph, relay = relayed
    relay.fault = "stall"
    with Meter().running() as meter, pytest.raises(Cancelled):
        threading.Timer(0.2, meter.cancel.set).start()
        graph.evaluate(OfType("Town"))
