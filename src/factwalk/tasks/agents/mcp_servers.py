"""The tools of an MCP server, for an agent."""

import asyncio
import atexit
import os
import shlex
import threading
from collections.abc import AsyncIterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any, Self
from urllib.parse import urlsplit

from factwalk.errors import FactwalkError, InputError, ServiceError, described
from factwalk.models.base import Model
from factwalk.tasks.agents.tools import Tool
from factwalk.tasks.loops import Caller
from factwalk.tasks.workers.redaction import keep_secret, redacted, secrets_among


class McpServer:
    """Stands for a server's tools among an agent's. It connects on first use, once in each process.

    Agent([McpServer(["factwalk", "mcp", "--graph", "films.db"]), McpServer("https://example.org/mcp")])

    `address` is a URL, or the command that starts the server, which also gets `env`. `headers` go with each
    request to a URL. `only` names the tools to take. A call may take `timeout` seconds.
    """

    def __init__(
        self,
        address: str | Sequence[str | os.PathLike[str]],
        *,
        only: Sequence[str] | None = None,
        env: Mapping[str, str] | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 120,
    ) -> None:
        self._url = (
            address if isinstance(address, str) and address.startswith(("http://", "https://")) else ""
        )
        words = shlex.split(address) if isinstance(address, str) else [os.fspath(word) for word in address]
        if not words:
            raise InputError("An MCP server needs a URL, or the command that starts it.")
        self._address, self._command = address, words
        self._only = [only] if isinstance(only, str) else only
        self._env, self._headers, self._timeout = dict(env or {}), dict(headers or {}), timeout
        self._name = f"The MCP server {urlsplit(self._url).netloc.rpartition('@')[2] or words[0]}"
        self._lock, self._stack = threading.RLock(), ExitStack()
        self._connection: tuple[Any, Any, list[Tool]] | None = None
        keep_secret(secrets_among(self._env.items()))
        keep_secret(value.rpartition(" ")[2] for value in self._headers.values())

    def __reduce__(self) -> tuple[Any, ...]:
        settings = {"only": self._only, "env": self._env, "headers": self._headers, "timeout": self._timeout}
        return partial(McpServer, self._address, **settings), ()  # type: ignore[arg-type]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Disconnect, and end a server that was started here. The next use connects again."""
        with self._lock, suppress(Exception):
            self._connection = None
            atexit.unregister(self.close)
            self._stack.close()

    def _tools(self) -> list[Tool]:
        return self._connected()[2]

    def _connected(self) -> tuple[Any, Any, list[Tool]]:
        from anyio.from_thread import start_blocking_portal

        with self._lock:
            if self._connection is None:
                atexit.register(self.close)
                try:
                    # A loop of its own, since the connection outlives the runs and their loops.
                    portal = self._stack.enter_context(start_blocking_portal())
                    client = self._stack.enter_context(portal.wrap_async_context_manager(self._client()))
                    self._connection = portal, client, portal.call(self._listed, client)
                except Exception as error:
                    self.close()
                    raise error if isinstance(error, InputError) else self._outage(error) from None
            return self._connection

    @asynccontextmanager
    async def _client(self) -> AsyncIterator[Any]:
        import httpx2
        from mcp import Client, StdioServerParameters
        from mcp.client.streamable_http import streamable_http_client

        async with AsyncExitStack() as stack:
            server: Any = StdioServerParameters(
                command=self._command[0], args=self._command[1:], env=self._env
            )
            if self._url:
                http = httpx2.AsyncClient(headers=self._headers, timeout=self._timeout)
                server = streamable_http_client(self._url, http_client=await stack.enter_async_context(http))
            yield await stack.enter_async_context(Client(server, read_timeout_seconds=self._timeout))

    async def _listed(self, client: Any) -> list[Tool]:
        page = await client.list_tools()
        tools = {tool.name: tool for tool in page.tools}
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            tools |= {tool.name: tool for tool in page.tools}
        if missing := [name for name in self._only or () if name not in tools]:
            raise InputError(f"{self._name} has no tool {missing[0]}. Use some of: {', '.join(tools)}.")
        return [_ServedTool(self, tools[name]) for name in (tools if self._only is None else self._only)]

    def _start(self, name: str, arguments: dict[str, Any]) -> Future[Any]:
        portal, client, _ = self._connected()
        future: Future[Any] = portal.start_task_soon(client.call_tool, name, arguments)
        return future

    def _outage(self, error: BaseException) -> ServiceError:
        while isinstance(error, BaseExceptionGroup):
            error = error.exceptions[0]
        return ServiceError(f"{self._name} failed: {redacted(described(error))}. Check that it runs.")


class _ServedTool(Tool):
    def __init__(self, server: McpServer, about: Any) -> None:
        super().__init__(about.name, about.description or "", about.input_schema)
        self._server = server

    async def call(self, arguments: dict[str, Any], model: Model, caller: Caller) -> object:
        from mcp.shared.exceptions import MCPError
        from mcp.types import INVALID_PARAMS

        async def outcome(future: Future[Any]) -> Any:
            return await asyncio.wrap_future(future)

        try:
            result = await caller(
                partial(outcome, await caller(partial(self._server._start, self.name, arguments)))
            )
        except FactwalkError:
            raise
        except Exception as error:
            if isinstance(error, MCPError) and error.code == INVALID_PARAMS:
                raise
            # The next attempt connects afresh.
            await caller(self._server.close)
            raise self._server._outage(error) from None
        parts = [
            getattr(getattr(part, "resource", part), "text", f"[{part.type}]") for part in result.content
        ]
        if result.is_error:
            raise FactwalkError("\n".join(parts))
        return "\n".join(parts) or result.structured_content or ""
