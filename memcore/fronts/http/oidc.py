"""Streamlit's own login, as the gate sees it.

`st.login` guards only a page's script. To guard every route, the gate starts that login and reads its cookie
itself, with helpers that Streamlit does not promise to keep. If they change, nobody gets in, and a test fails.
"""

import json
from collections.abc import Mapping
from urllib.parse import urlencode

from memcore.fronts.http.sessions import Session
from memcore.model.errors import InputError
from memcore.model.record import digest

LOGOUT = "/auth/logout"
PATHS = ("/auth/login", LOGOUT, "/oauth2callback")


def login_address() -> str:
    from streamlit.auth_util import encode_provider_token, validate_auth_credentials
    from streamlit.errors import StreamlitAuthError

    try:
        validate_auth_credentials("default")
    except StreamlitAuthError as error:
        raise InputError(f"MEMLENS_ALLOW is set, and OIDC is not: {' '.join(str(error).split())}") from None
    return f"/auth/login?{urlencode({'provider': encode_provider_token('default')})}"


def session_in(cookies: Mapping[str, str], seconds: int) -> Session | None:
    """Its name is the user's email address or, if that is not verified, the provider's id for the user."""
    from streamlit.web.server.starlette.starlette_server_config import USER_COOKIE_NAME
    from streamlit.web.server.starlette.starlette_websocket import _get_signed_cookie_with_chunks

    user = json.loads(_get_signed_cookie_with_chunks(dict(cookies), USER_COOKIE_NAME) or "{}")
    if not user.get("is_logged_in"):
        return None
    is_confirmed = str(user.get("email_verified", True)).lower() == "true"
    name = str((is_confirmed and user.get("email")) or str(user["sub"]).replace("@", " at "))
    # The claims hold a nonce and the time of issue, so they differ for each sign-in.
    return Session(digest(json.dumps(user, sort_keys=True)), name, float(user.get("iat", 0)) + seconds)
