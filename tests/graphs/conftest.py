import json
import runpy
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

_BACKENDS = Path(__file__).parents[2] / "benchmarks" / "backends"


@pytest.fixture(scope="session")
def oxigraph(needs_server):
    """A real server. `load(text)` replaces its data with that TriG, and gives the URL for queries."""
    tools = SimpleNamespace(**runpy.run_path(str(_BACKENDS / "sparql.py")))
    needs_server("Oxigraph", tools.program())
    with tools.running("serve") as url, httpx2.Client(base_url=url, timeout=120, trust_env=False) as client:

        def load(text):
            client.post("/update", data={"update": "DROP ALL"}).raise_for_status()
            reply = client.post("/store", content=text, headers={"Content-Type": "application/trig"})
            assert reply.is_success, reply.text
            return f"{url}/query"

        def relay(request):
            reply = client.post("/query", data=request.parameters, headers={"Accept": "application/json"})
            return reply.status_code, {}, reply.text

        yield SimpleNamespace(load=load, relay=relay, tools=tools)


@pytest.fixture(scope="session")
def virtuoso(needs_server):
    """A real server. `load(text)` replaces its data with that Turtle, and gives the URL for queries."""
    tools = SimpleNamespace(**runpy.run_path(str(_BACKENDS / "virtuoso.py")))
    needs_server("Virtuoso", tools.program())
    with tools.running() as server:
        yield SimpleNamespace(load=server.load, sql=server.sql, tools=tools.sparql)


@pytest.fixture
def web_server(monkeypatch):
    """`web_server(respond)` starts a loopback server, which has a `url` and lists its `requests`.

    `respond(request)` gives the status, the headers and the body, which is text or else sent as JSON.
    """
    for variable in ("SPARQL_USERNAME", "SPARQL_PASSWORD", "SPARQL_TOKEN"):
        monkeypatch.delenv(variable, raising=False)
    servers = []

    def start(respond):
        requests = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
                pairs = parse_qsl(f"{urlsplit(self.path).query}&{form}", keep_blank_values=True)
                parameters = {key: [v for k, v in pairs if k == key] for key, _ in pairs}
                request = SimpleNamespace(method=self.command, headers=self.headers, parameters=parameters)
                requests.append(request)
                status, headers, body = respond(request)
                request.reply = body if isinstance(body, str) else json.dumps(body)
                self.send_response(status)
                for key, value in ({"Content-Length": len(request.reply.encode())} | headers).items():
                    self.send_header(key, str(value))
                self.end_headers()
                self.wfile.write(request.reply.encode())

            do_POST = do_GET

            def log_message(self, *arguments):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *arguments: None  # a client that gave up has closed its socket
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        servers.append(server)
        return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/query", requests=requests)

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()
