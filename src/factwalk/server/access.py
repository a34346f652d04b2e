"""Who may ask what: the checks on `Host`, `Origin`, the token and a body's size, before any route."""

import hashlib
import hmac
import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factwalk.server.responses import failure, notice_page
from factwalk.server.schemas import MAX_BODY_BYTES

_HEADERS = {
    # The canvas lays out its labels in a worker, which it starts from a blob.
    "Content-Security-Policy": "default-src 'self'; script-src 'self' blob:; worker-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "connect-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TOO_LARGE = f"The request is larger than {MAX_BODY_BYTES:,} bytes. Send less."
_SIGN_IN = """<p>{}</p><form action="./"><input name="token" type="password" aria-label="Token" required
autofocus autocomplete="current-password"> <button>Open</button></form>"""
_COOKIE_SECONDS = 30 * 24 * 3600


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """`hosts` are the names besides loopback's that the server answers to. "*" is any name."""

    def __init__(self, app: ASGIApp, token: str | None, hosts: Sequence[str]) -> None:
        self._app, self._token = app, token
        self._hosts = {host if host == "*" else _host_name(host) for host in hosts}
        # The browser keeps this in place of the token, and cannot use it as one.
        self._pass = hmac.new((token or "").encode(), b"factwalk cookie", hashlib.sha256).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        handler = self._intercept(Request(scope)) or self._app
        return await handler(scope, receive_within_limit, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers, path = request.headers, request.scope["path"]
        name = _host_name(headers.get("host", ""))
        if not (is_loopback(name) or name in self._hosts or "*" in self._hosts):
            message = (
                "This server does not answer to that host name. Its operator can add it with --public-host."
            )
            return failure("forbidden", message)
        if self._is_foreign(request):
            return failure("forbidden", "Requests from other sites are refused.")
        if self._token and path == "/" and "token" in request.query_params:
            return self._sign_in(request)
        if self._token and path != "/api/health" and not self._is_admitted(request):
            if path == "/":
                return _sign_in_page("This server needs its token. Ask whoever runs it.")
            message = "This server needs its token, as the header 'Authorization: Bearer TOKEN'."
            return failure("unauthorized", message, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 20 or int(length) > MAX_BODY_BYTES):
            return failure("input", _TOO_LARGE, status=413)
        return None

    def _is_foreign(self, request: Request) -> bool:
        headers = request.headers
        if (origin := headers.get("origin")) is not None:
            address = origin.partition("://")[2].lower()
            # A proxy may put its own address in `Host`.
            return address != headers.get("host", "").lower() and _host_name(address) not in self._hosts - {
                "*"
            }
        # Another site's images and links carry no origin. It may link to the page, but not to the API.
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return from_elsewhere and request.scope["path"].startswith(("/api/", "/v1/"))

    def _is_admitted(self, request: Request) -> bool:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return _same(token.strip(), self._token)
        return _same(request.cookies.get(_cookie_name(request), ""), self._pass)

    def _sign_in(self, request: Request) -> Response:
        if not _same(request.query_params["token"].strip(), self._token):
            return _sign_in_page("That is not this server's token.")
        response = RedirectResponse("./", 303)
        secure = request.scope["scheme"] == "https"
        response.set_cookie(_cookie_name(request), self._pass, _COOKIE_SECONDS, httponly=True, secure=secure)
        return response


def _cookie_name(request: Request) -> str:
    """Browsers share a host's cookies among its ports."""
    return f"factwalk-{(request.scope.get('server') or ('', ''))[1]}"


def _sign_in_page(message: str) -> Response:
    return HTMLResponse(notice_page(_SIGN_IN.format(message)), 401, {"WWW-Authenticate": "Bearer"})


def _same(given: str, secret: str | None) -> bool:
    return secret is not None and hmac.compare_digest(given.encode("utf-8", "replace"), secret.encode())


def _host_name(address: str) -> str:
    try:
        return "" if "@" in address else urlsplit(f"//{address}").hostname or ""
    except ValueError:
        return ""
