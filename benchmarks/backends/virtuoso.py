"""Serves a store's graph as RDF from Virtuoso, on loopback. `make servers` installs it.

python benchmarks/backends/virtuoso.py STORE.db
"""

import gzip
import runpy
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import which
from types import SimpleNamespace

sparql = SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("sparql.py"))))

GRAPH = "http://example.org/graph"
# Results are capped as in the settings that Virtuoso ships with.
_SETTINGS = """
[Database]
DatabaseFile = virtuoso.db
TransactionFile = virtuoso.trx
ErrorLogFile = virtuoso.log
[Parameters]
ServerPort = 127.0.0.1:{sql_port}
DisableUnixSocket = 1
DirsAllowed = .
NumberOfBuffers = 40000
CheckpointInterval = 0
ThreadsPerQuery = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http_port}
ServerThreads = 10
MaxKeepAlives = 10
KeepAliveTimeout = 10
[SPARQL]
ResultSetMaxRows = 10000
MaxQueryExecutionTime = 60
"""


def program() -> str | None:
    return which("virtuoso-t", path=Path(sys.prefix, "virtuoso", "bin")) or which("virtuoso-t")


class Server:
    def __init__(self, folder: str, sql_port: int, http_port: int) -> None:
        self._folder, self._sql_port = folder, sql_port
        self.url = f"http://127.0.0.1:{http_port}/sparql"

    def load(self, turtle: str) -> str:
        """Replaces the data, and gives the URL for queries."""
        Path(self._folder, "data.ttl").write_text(turtle, encoding="utf-8")
        self.sql(
            f"SPARQL CLEAR GRAPH <{GRAPH}>; DB.DBA.TTLP(file_to_string_output('data.ttl'), '', '{GRAPH}');"
        )
        return self.url

    def sql(self, statements: str) -> None:
        client = Path(program()).resolve().with_name("isql")
        command = [client, f"127.0.0.1:{self._sql_port}", "dba", "dba", f"exec={statements}"]
        done = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if done.returncode or "*** Error" in done.stderr + done.stdout:
            raise RuntimeError(f"Virtuoso refused {statements}: {done.stderr}")


@contextmanager
def running() -> Iterator[Server]:
    sql_port, http_port = sparql.free_ports(2)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "virtuoso.ini").write_text(_SETTINGS.format(sql_port=sql_port, http_port=http_port))
        with sparql.listening([program(), "+foreground"], sql_port, folder):
            server = Server(folder, sql_port, http_port)
            server.sql("SELECT 1;")  # it listens a moment before it serves
            yield server


@contextmanager
def serve(store: Path) -> Iterator[str]:
    """The address of an endpoint that holds the store's graph."""
    with sparql.as_rdf(store) as file, running() as server:
        yield "sparql+" + server.load(file.read_text(encoding="utf-8"))


@contextmanager
def serve_dump(dump: Path) -> Iterator[str]:
    with running() as server:
        yield "sparql+" + server.load(gzip.decompress(dump.read_bytes()).decode())


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the server is stopped too
    with suppress(KeyboardInterrupt), serve(Path(sys.argv[1])) as address:
        print(address, flush=True)
        while True:
            time.sleep(3600)
