"""Who may ask what: the checks on `Host`, `Origin`, the token and a body's size, before any route."""

import hashlib
import hmac
import ipaddress
import math
import re
import secrets
from collections.abc import Sequence
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from factwalk.server.schemas import MAX_BODY_BYTES
from factwalk.server.web.responses import failure, notice_page
from factwalk.server.web.visitors import Public, Visitor, is_open

# The canvas lays out its labels in a worker, which it starts from a blob.
POLICY = (
    "default-src 'self'; script-src 'self' blob:; worker-src 'self' blob:; "
    "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; font-src 'self' data:; "
    "connect-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors {}"
)
_HEADERS = {
    "Content-Security-Policy": POLICY.format("'none'"),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_TOO_LARGE = f"The request is larger than {MAX_BODY_BYTES:,} bytes. Send less."
_SIGN_IN = """<p>{}</p><form action="./"><input name="token" type="password" aria-label="Token" required
autofocus autocomplete="current-password"> <button>Open</button></form>"""
_COOKIE_SECONDS = 30 * 24 * 3600
# The name of a cookie, and of the header that a frame sends in its place.
_VISITOR = "factwalk-visitor"
_KEY = re.compile(r"[\w-]{32,100}", re.ASCII)


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


class Guard:
    """`hosts` are the names besides loopback's that the server answers to. "*" is any name.

    It tells the routes under `visitor` in the scope who is calling.
    """

    def __init__(self, app: ASGIApp, token: str | None, hosts: Sequence[str], public: Public | None) -> None:
        self._app, self._token, self._public = app, token, public
        self._hosts = {host if host == "*" else _host_name(host) for host in hosts}
        # The browser keeps this in place of the token, and cannot use it as one.
        self._pass = hmac.new((token or "").encode(), b"factwalk cookie", hashlib.sha256).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received = Request(scope), 0
        key = self._visitor_key(request)
        scope["visitor"] = key and Visitor.of(key, request.client.host if request.client else "")
        # `import` takes a file of any size.
        limit = math.inf if (scope["method"], scope["path"]) == ("POST", "/api/uploads") else MAX_BODY_BYTES

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                if key and (cookie := self._visitor_cookie(request, key)):
                    headers.append("Set-Cookie", cookie)
            await send(message)

        handler = self._intercept(request, limit) or self._app
        return await handler(scope, receive_within_limit, send_with_headers)

    def _intercept(self, request: Request, limit: float) -> Response | None:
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
        if self._token and path == "/sign-in":
            return _sign_in_page("Give this server's token.", 200)
        if not _KEY.fullmatch(headers.get(_VISITOR, "0" * 32)):
            return failure("input", "A visitor's key is 32 to 100 random letters and digits.")
        allowed = is_open(request.method, path) if request.scope["visitor"] else self._is_admitted(request)
        if self._token and path != "/api/health" and not allowed:
            if path == "/":
                return _sign_in_page("This server needs its token. Ask whoever runs it.")
            message = "This server needs its token, as the header 'Authorization: Bearer TOKEN'."
            return failure("unauthorized", message, {"WWW-Authenticate": "Bearer"})
        length = headers.get("content-length", "")
        if length.isdecimal() and (len(length) > 20 or int(length) > limit):
            return failure("input", _TOO_LARGE, status=413)
        return None

    def _visitor_key(self, request: Request) -> str | None:
        """None for the operator, and for a wrong token. In a frame, even the operator is a visitor."""
        if self._public is None:
            return None
        if key := request.headers.get(_VISITOR):
            return key
        if request.headers.get("authorization", "").lower().startswith("bearer ") or self._is_admitted(
            request
        ):
            return None
        key = request.cookies.get(_VISITOR, "")
        return key if _KEY.fullmatch(key) else secrets.token_hex(24)

    def _visitor_cookie(self, request: Request, key: str) -> str | None:
        """Each reply of the API renews it, so that it outlasts the conversations."""
        path = request.scope["path"]
        is_theirs = path == "/" or (path.startswith("/api/") and is_open(request.method, path))
        if not (self._public and is_theirs) or _VISITOR in request.headers:
            return None
        seconds = math.ceil(self._public.days) * 24 * 3600
        secure = "; Secure" if request.scope["scheme"] == "https" else ""
        return f"{_VISITOR}={key}; Max-Age={seconds}; Path=/; HttpOnly; SameSite=Lax{secure}"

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


def _sign_in_page(message: str, status: int = 401) -> Response:
    return HTMLResponse(notice_page(_SIGN_IN.format(message)), status, {"WWW-Authenticate": "Bearer"})


def _same(given: str, secret: str | None) -> bool:
    return secret is not None and hmac.compare_digest(given.encode("utf-8", "replace"), secret.encode())


def _host_name(address: str) -> str:
    try:
        return "" if "@" in address else urlsplit(f"//{address}").hostname or ""
    except ValueError:
        return ""
