"""The address, the credentials, and read queries that end in time or say why they did not."""

import logging
import os
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

import neo4j
from neo4j.exceptions import DriverError, Neo4jError, ServiceUnavailable, SessionExpired

from factwalk.errors import FactwalkError, InputError, ServiceError
from factwalk.external.deadlines import Deadline, Overdue
from factwalk.metering import current_meter
from factwalk.text import printable, shorten

_CONNECT_SECONDS = 10.0
# The server has this long to report its own time-out before it is given up on.
_GRACE_SECONDS = 1.0
_SCOPES_SINCE = (5, 23)
_FORM = "Give it as neo4j://HOST:PORT/DATABASE, where the port and the database are optional."
# The parts of the driver's messages that repeat the address or our advice.
_DRIVER_NOISE = re.compile(
    r"Couldn't connect to .*?\)\):\s*| from server Resolved.*| Please ensure that .*", re.S
)

# Failures are raised, so the driver need not also print them.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Connection:
    """A pool of Bolt connections to one database. Any number of threads may share it."""

    def __init__(self, address: str, timeout: float) -> None:
        uri, database = _parse(address)
        self._database = database or os.environ.get("NEO4J_DATABASE") or None
        self.name = f"{uri}/{self._database}" if self._database else uri
        self._timeout = timeout
        self._auth = _credentials()
        self._has_answered = False
        self._has_scopes = True
        try:
            self._driver = neo4j.GraphDatabase.driver(
                uri,
                auth=self._auth,
                connection_timeout=min(timeout, _CONNECT_SECONDS),
                # This covers the greeting, which a port that is not Bolt's may never answer.
                connection_acquisition_timeout=min(timeout, _CONNECT_SECONDS),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )
        except (DriverError, ValueError) as error:
            raise InputError(f"The Neo4j address cannot be used: {self._said(error)}. {_FORM}") from None

    def close(self) -> None:
        self._driver.close()

    def rows(self, cypher: str, parameters: Mapping[str, object] | None = None) -> list[Any]:
        """All rows of a query, as lists. It counts as one graph call."""
        current_meter().count_graph_call()
        # Not every server keeps to a time-out.
        deadline = Deadline(self._timeout + _GRACE_SECONDS)
        try:
            reply = deadline.run(lambda: self._ask(cypher, dict(parameters or {})))
        except Overdue:
            raise self._too_slow() from None
        if error := reply.exception():
            raise self._explained(error) from None
        self._has_answered = True
        return reply.result()

    def optional_rows(self, cypher: str) -> list[Any]:
        """For a listing that this user may be forbidden to see."""
        try:
            return self.rows(cypher)
        except MissingPrivilege:
            return []

    def _ask(self, cypher: str, parameters: dict[str, Any]) -> list[Any]:
        try:
            return self._read(cypher, parameters)
        except (ServiceUnavailable, SessionExpired):
            if not self._has_answered:
                raise
            # A pooled connection may have gone stale, and a read is safe to repeat.
            return self._read(cypher, parameters)

    def _read(self, cypher: str, parameters: dict[str, Any]) -> list[Any]:
        with self._driver.session(
            database=self._database, default_access_mode=neo4j.READ_ACCESS, fetch_size=-1
        ) as session:
            # Each subquery also imports its variables by WITH, which is how older servers want them.
            text = cypher if self._has_scopes else cypher.replace("CALL (*) {", "CALL {")
            result = session.run(neo4j.Query(text, timeout=self._timeout), parameters)
            rows = result.values()
            if version := re.match(r"Neo4j/(\d+)\.(\d+)", result.consume().server.agent or ""):
                self._has_scopes = (int(version[1]), int(version[2])) >= _SCOPES_SINCE
            return rows

    def _explained(self, error: BaseException) -> FactwalkError:
        code = (error.code or "") if isinstance(error, Neo4jError) else ""
        server, said = f"Neo4j at {self.name}", self._said(error)
        if "TransactionTimedOut" in code:
            return self._too_slow()
        if code.endswith("Security.Forbidden"):
            return MissingPrivilege(
                f"{server} does not let this user read: {said}. Grant it, or use another user."
            )
        if ".Security." in code:
            what = f"refused the login: {said}. Check" if self._auth else "wants a login. Set"
            return InputError(f"{server} {what} NEO4J_USERNAME and NEO4J_PASSWORD.")
        if code.endswith("DatabaseNotFound"):
            what = f"database {self._database!r}" if self._database else "default database"
            return InputError(f"{server} has no {what}. End the address with one that SHOW DATABASES lists.")
        if code.endswith("SyntaxError"):
            return ServiceError(f"{server} rejected a query: {said}. factwalk needs Neo4j 5.17 or later.")
        if code:
            return ServiceError(f"{server} failed: {said}. Check the server's log, and try again.")
        return ServiceError(
            f"{server} cannot be reached, or broke off: {said}. Check that it runs, the Bolt port, "
            "and whether it wants encryption (a scheme that ends in +s)."
        )

    def _too_slow(self) -> ServiceError:
        return ServiceError(
            f"Neo4j at {self.name} did not answer within {self._timeout:g} s. Raise FACTWALK_GRAPH_TIMEOUT, "
            "or run `factwalk doctor` to see whether an index is missing."
        )

    def _said(self, error: BaseException) -> str:
        text = (
            (error.message if isinstance(error, Neo4jError) else None) or str(error) or type(error).__name__
        )
        if self._auth and self._auth[1]:
            text = text.replace(self._auth[1], "…")
        return shorten(printable(_DRIVER_NOISE.sub("", text)), 300).rstrip(".")


class MissingPrivilege(ServiceError):
    """The user lacks a privilege."""


def _parse(address: str) -> tuple[str, str]:
    """The server's URI and the database. No message repeats the address, which may hold a password."""
    if "@" in address or "?" in address:
        raise InputError(
            "A Neo4j address takes no login or options. Set NEO4J_USERNAME and NEO4J_PASSWORD instead."
        )
    try:
        parts = urlsplit(address)
        database = unquote(parts.path.strip("/"))
        usable = parts.hostname and parts.port != 0 and "/" not in database and not parts.fragment
    except ValueError:
        usable = False
    if not usable:
        raise InputError(f"The Neo4j address cannot be read. {_FORM}")
    return f"{parts.scheme}://{parts.netloc}", database


def _credentials() -> tuple[str, str] | None:
    if password := os.environ.get("NEO4J_PASSWORD"):
        return os.environ.get("NEO4J_USERNAME") or os.environ.get("NEO4J_USER") or "neo4j", password
    # The form that Neo4j's container image takes: "USER/PASSWORD" or "none".
    user, _, password = os.environ.get("NEO4J_AUTH", "").partition("/")
    return (user, password) if password else None
