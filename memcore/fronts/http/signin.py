"""The sign-in page: a name on loopback, a name and the secret on a shared server, or a redirect to OIDC."""

import re
import time
from collections import deque
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from memcore.fronts.html.markup import render
from memcore.fronts.http import oidc
from memcore.fronts.http.access import COOKIE, COOKIE_SECONDS, Access
from memcore.fronts.http.bodies import read_body
from memcore.model.errors import InputError

PATH = "/signin"
MAX_FORM_BYTES = 10_000
MAX_NAME_CHARACTERS = 60
GUESSES_PER_MINUTE = 10
LOCAL_PATH = re.compile(r"/(?![/\\])[!-~]*")


class SignInPage:
    def __init__(self, access: Access) -> None:
        self._access = access
        self._failures: deque[tuple[float, str]] = deque(maxlen=10_000)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        form = dict(request.query_params)
        try:
            if self._access.allowed:
                response = self._to_the_provider(request)
            elif request.method == "POST":
                form = dict(parse_qsl((await read_body(request, MAX_FORM_BYTES)).decode(errors="replace")))
                response = self._admit(request, form)
            else:
                response = self._page(form)
        except InputError as error:
            response = self._page(form, str(error))
        await response(scope, receive, send)

    def check_secret(self, given: str, client: str) -> None:
        now = time.monotonic()
        if sum(who == client and now - when < 60 for when, who in self._failures) >= GUESSES_PER_MINUTE:
            raise InputError("There have been too many wrong secrets. Wait a minute.")
        if not self._access.is_secret(given):
            self._failures.append((now, client))
            raise InputError("That is not the secret.")

    def _admit(self, request: Request, form: dict[str, str]) -> Response:
        name, wanted = " ".join(form.get("name", "").split()), form.get("next", "")
        if self._access.secret:
            self.check_secret(form.get("secret", ""), request.client.host if request.client else "")
        if not 0 < len(name) <= MAX_NAME_CHARACTERS:
            raise InputError(f"Give a name of up to {MAX_NAME_CHARACTERS} characters.")
        response = RedirectResponse(wanted if LOCAL_PATH.fullmatch(wanted) else "/", 303)
        secure = request.url.scheme == "https"
        response.set_cookie(COOKIE, self._access.cookie_for(name), COOKIE_SECONDS, httponly=True, secure=secure)
        return response

    def _to_the_provider(self, request: Request) -> Response:
        if (identity := oidc.identity(request.cookies)) and not self._access.allows(identity):
            raise InputError(f"{identity} is not among those who may use this server.")
        return RedirectResponse("/auth/logout" if identity else oidc.login_address(), 303)

    def _page(self, form: dict[str, str], error: str = "") -> Response:
        page = render("signin", form=form, error=error, secret=bool(self._access.secret), oidc=self._access.allowed)
        return HTMLResponse(page, 403 if error else 200)
