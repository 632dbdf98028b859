"""Signing in and out: a name on loopback, a name and the secret on a shared server, or a redirect to OIDC."""

import re
import time
from collections import deque
from urllib.parse import parse_qsl

from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from memcore.fronts.html.markup import render
from memcore.fronts.http import oidc
from memcore.fronts.http.access import COOKIE, Access
from memcore.fronts.http.bodies import read_body
from memcore.fronts.http.sessions import Session, Sessions
from memcore.model.errors import InputError

PATH, SIGN_OUT = "/signin", "/signout"
HAS_LEFT = "memlens_left"
"""A cookie that stops the redirect to the provider, which might sign the visitor straight back in."""
MAX_FORM_BYTES = 10_000
MAX_NAME_CHARACTERS = 60
GUESSES_PER_MINUTE = 10
LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


class SignInPage:
    def __init__(self, access: Access, sessions: Sessions) -> None:
        self._access, self._sessions = access, sessions
        self._failures: deque[tuple[float, str]] = deque(maxlen=10_000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        form = dict(request.query_params)
        try:
            if scope["path"] == SIGN_OUT:
                response = self._sign_out(request) if request.method == "POST" else RedirectResponse(PATH, 303)
            elif self._access.allowed:
                response = self._to_the_provider(request)
            elif request.method == "POST":
                form = dict(parse_qsl((await read_body(request, MAX_FORM_BYTES)).decode(errors="replace")))
                response = self._admit(request, form)
            else:
                response = self._page(request, form)
        except InputError as error:
            response = self._page(request, form, str(error))
        await response(scope, receive, send)

    def session_of(self, request: HTTPConnection) -> Session | None:
        if self._access.allowed:
            session = oidc.session_in(request.cookies, self._access.session_seconds)
        else:
            session = self._access.session_in(request.cookies.get(COOKIE, ""))
        return session if session and self._sessions.is_live(session) else None

    def admits(self, session: Session) -> bool:
        return not self._access.allowed or self._access.allows(session.name)

    def check_secret(self, given: str, client: str) -> None:
        now = time.monotonic()
        if sum(who == client and now - when < 60 for when, who in self._failures) >= GUESSES_PER_MINUTE:
            raise InputError("There have been too many wrong secrets. Wait a minute.")
        if not self._access.is_secret(given):
            self._failures.append((now, client))
            raise InputError("That is not the secret. Check it with whoever runs this server.")

    def _admit(self, request: Request, form: dict[str, str]) -> Response:
        name = " ".join(form.get("name", "").split())
        if self._access.secret:
            self.check_secret(form.get("secret", ""), request.client.host if request.client else "")
        if not 0 < len(name) <= MAX_NAME_CHARACTERS:
            raise InputError(f"Give a name of up to {MAX_NAME_CHARACTERS} characters.")
        self._end_session(request)
        response = RedirectResponse(_next_page(form), 303)
        cookie, secure = self._access.cookie_for(name), request.url.scheme == "https"
        response.set_cookie(COOKIE, cookie, self._access.session_seconds, httponly=True, secure=secure)
        response.delete_cookie(HAS_LEFT)
        return response

    def _sign_out(self, request: Request) -> Response:
        self._end_session(request)
        response: Response = RedirectResponse(PATH, 303)
        if self._access.allowed:  # the content security policy lets no form be redirected to the provider
            response = HTMLResponse(render("signing_out", next=oidc.LOGOUT))
        response.delete_cookie(COOKIE)
        response.set_cookie(HAS_LEFT, "1", httponly=True)
        return response

    def _end_session(self, request: Request) -> None:
        if session := self.session_of(request):
            self._sessions.end(session)

    def _to_the_provider(self, request: Request) -> Response:
        if (session := self.session_of(request)) and not self.admits(session):
            raise InputError(
                f"{session.name} is not among those who may use this server. "
                "Ask whoever runs it to add you, or sign out and use another account."
            )
        if session or (HAS_LEFT in request.cookies and "again" not in request.query_params):
            return self._page(request, {})
        response = RedirectResponse(oidc.login_address(), 303)
        response.delete_cookie(HAS_LEFT)
        return response

    def _page(self, request: Request, form: dict[str, str], error: str = "") -> Response:
        session = self.session_of(request)
        page = render(
            "signin",
            form=form,
            next=_next_page(form),
            error=error,
            secret=bool(self._access.secret),
            oidc=bool(self._access.allowed),
            name=session and session.name,
            has_left=HAS_LEFT in request.cookies,
            hours=self._access.session_seconds // 3600,
        )
        return HTMLResponse(page, 403 if error else 200, {"Cache-Control": "no-store"})


def _next_page(form: dict[str, str]) -> str:
    wanted = form.get("next", "")
    return wanted if LOCAL_PATH.fullmatch(wanted) else "/"
