"""The one check that every request passes first: pages, their socket, files and routes alike."""

from pathlib import Path
from urllib.parse import quote, unquote, urlencode, urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from memcore.fronts.http import oidc, otlp, signin
from memcore.fronts.http.access import NEEDS_SIGN_IN, Access, is_loopback
from memcore.fronts.http.sessions import POLICY_VIOLATION, Sessions
from memcore.model.errors import InputError

REVIEWER = "X-MemLens-Reviewer"
"""The gate sets this header, whatever the browser sent, for the pages and routes behind it."""
PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Real-IP")
# Makes the browser refuse requests to other hosts, in case users' text is ever rendered as markup.
# Streamlit loads inline components from blobs, and sets styles inline.
POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; "
    "form-action 'self'; base-uri 'self'; frame-ancestors 'self'"
)


def reviewer_in(header: str | None) -> str | None:
    return unquote(header) if header else None


class Gate:
    def __init__(self, app: ASGIApp, access: Access, signed_out: Path | None = None) -> None:
        self._app, self._access, self._sessions = app, access, Sessions(signed_out)
        self._sign_in = signin.SignInPage(access, self._sessions)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Content-Security-Policy"] = POLICY
            await send(message)

        app = self._app if scope["type"] == "lifespan" else self._route(HTTPConnection(scope))
        if scope["type"] == "websocket":
            if app is not self._app:
                app = WebSocketClose(POLICY_VIOLATION)
            elif session := self._sign_in.session_of(HTTPConnection(scope)):
                app = self._sessions.guard(app, session)
        await app(scope, receive, send_with_policy)

    def _route(self, request: HTTPConnection) -> ASGIApp:
        access, path = self._access, request.scope["path"]
        if access.is_open and not _is_local(request):
            return _refusal(request, NEEDS_SIGN_IN, 403)
        if _is_from_another_site(request):
            return _refusal(request, "Requests from another site are refused.", 403)
        if path in (signin.PATH, signin.SIGN_OUT):
            return self._sign_in
        if path.rstrip("/") == oidc.LOGOUT and self._sign_in.session_of(request):
            return RedirectResponse(signin.PATH, 303)  # any site can link to it, so it only follows a sign-out
        try:
            name = self._name(request)
        except InputError as error:
            return _refusal(request, str(error), 401)
        MutableHeaders(scope=request.scope)[REVIEWER] = quote(name or "")
        if name or access.is_open or (access.allowed and path in oidc.PATHS):
            return self._app
        return _ask_to_sign_in(request)

    def _name(self, request: HTTPConnection) -> str | None:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if self._access.secret and scheme.lower() == "bearer":
            self._sign_in.check_secret(token, request.client.host if request.client else "")
            return "A program"
        session = self._sign_in.session_of(request)
        return session.name if session and self._sign_in.admits(session) else None


def _is_local(request: HTTPConnection) -> bool:
    """Checks the Host header too, or any web page could reach this server by pointing its own name at loopback."""
    ends = (request.scope.get("client"), request.scope.get("server"))
    is_proxied = any(header in request.headers for header in PROXY_HEADERS)
    try:
        host = urlsplit(f"//{request.headers.get('Host', '')}").hostname
    except ValueError:
        return False
    return all(end and is_loopback(end[0]) for end in ends) and is_loopback(host) and not is_proxied


def _is_from_another_site(request: HTTPConnection) -> bool:
    origin = request.headers.get("Origin")
    may_write = request.scope.get("method") not in ("GET", "HEAD")
    return may_write and origin is not None and origin.partition("://")[2] != request.headers.get("Host")


def _refusal(request: HTTPConnection, message: str, status: int) -> Response:
    if request.scope["path"] == otlp.PATH:
        return otlp.failure(request.headers, message, status)
    return PlainTextResponse(message, status)


def _ask_to_sign_in(request: HTTPConnection) -> Response:
    if "text/html" not in request.headers.get("Accept", ""):
        return _refusal(request, "Sign in first: reload the page.", 401)
    wanted = f"{request.scope['path']}?{request.url.query}".removesuffix("?")
    return RedirectResponse(f"{signin.PATH}?{urlencode({'next': wanted})}", 303)
