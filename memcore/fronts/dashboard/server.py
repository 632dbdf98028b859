"""What `app.py` puts around the pages."""

from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from memcore.fronts.dashboard.components import STATIC
from memcore.fronts.http import intake, mcp_route, presenting, reviewing
from memcore.fronts.http.access import Access
from memcore.fronts.http.gate import Gate

MIDDLEWARE = [Middleware(Gate, access=Access.from_environment())]
ROUTES: list[BaseRoute] = [
    *intake.ROUTES,
    *mcp_route.ROUTES,
    *reviewing.ROUTES,
    *presenting.ROUTES,
    Mount("/modules", StaticFiles(directory=STATIC / "modules")),
]
