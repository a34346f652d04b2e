"""Runs the application on a port."""

import errno
import logging
import socket
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import uvicorn
from starlette.types import ASGIApp

from factwalk.errors import InputError, ServiceError

_SECONDS_TO_WIND_UP = 1
# After each read or write, the event loop waits this long for a thread that computes. The default is 5 ms.
_SWITCH_SECONDS = 0.0005
# All that this warning means is that a client has hung up.
logging.getLogger("asyncio").addFilter(lambda record: record.msg != "socket.send() raised exception.")


def bind(host: str, port: int) -> socket.socket:
    """Done before anything slow, so that a port in use is the first thing heard. Port 0 is any free one."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
        listener = socket.create_server(address[:2], family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Stop what uses it, or give another --port.") from error
        cause = getattr(error, "strerror", None) or "it is no host name"
        raise InputError(
            f"Cannot listen on {host!r}, port {port}: {cause}. Check --host and --port."
        ) from error
    # Connections inherit this. Without it, small events wait 40 ms for each other.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


class Server(uvicorn.Server):
    """`on_start` is called once requests are answered. There is no access log, which would hold tokens."""

    def __init__(self, app: ASGIApp, on_start: Callable[[], object]) -> None:
        config = uvicorn.Config(
            app,
            ws="none",
            lifespan="on",
            log_config=None,
            log_level=logging.ERROR,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_SECONDS_TO_WIND_UP,
        )
        super().__init__(config)
        self._on_start = on_start

    def run(self, sockets: list[socket.socket] | None = None) -> None:
        usual = sys.getswitchinterval()
        sys.setswitchinterval(_SWITCH_SECONDS)
        try:
            super().run(sockets)
        finally:
            sys.setswitchinterval(usual)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._on_start()


@contextmanager
def serving(app: ASGIApp, port: int = 0) -> Iterator[str]:
    """Serve on loopback from a thread while the block runs, and give the URL."""
    started = threading.Event()
    with bind("127.0.0.1", port) as listener:
        url, server = url_of(listener), Server(app, started.set)
        thread = threading.Thread(target=server.run, args=([listener],), name="factwalk-server", daemon=True)
        thread.start()
        try:
            while not started.wait(0.1):
                if not thread.is_alive():
                    raise ServiceError("The server could not start.")
            yield url
        finally:
            server.should_exit = True
            thread.join()
