"""The routes and middleware that `app.py` serves with the pages."""

from pathlib import Path

from starlette.middleware import Middleware
from starlette.responses import RedirectResponse
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from memcore.fronts.dashboard.components import STATIC
from memcore.fronts.http import chatting, intake, mcp_route, reviewing, touring
from memcore.fronts.http.access import Access
from memcore.fronts.http.gate import Gate
from memcore.services.workspace import default_database

SIGNED_OUT = Path(f"{default_database().expanduser()}.signed-out")
MIDDLEWARE = [Middleware(Gate, access=Access.from_environment(), signed_out=SIGNED_OUT)]
ROUTES: list[BaseRoute] = [
    *chatting.ROUTES,
    *intake.ROUTES,
    *mcp_route.ROUTES,
    *reviewing.ROUTES,
    *touring.ROUTES,
    # Replay is the default page, which Streamlit serves only at the root.
    Route("/replay", lambda request: RedirectResponse(f"./?{request.url.query}".removesuffix("?"))),
    Mount("/modules", StaticFiles(directory=STATIC / "modules")),
]
