"""What `app.py` puts around the pages."""

from starlette.middleware import Middleware
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from memcore.serve import intake, mcp_route, presenting, reviewing
from memcore.serve.access import Access
from memcore.serve.gate import Gate
from memcore.ui.components import STATIC

MIDDLEWARE = [Middleware(Gate, access=Access.from_environment())]
ROUTES: list[BaseRoute] = [
    *intake.ROUTES,
    *mcp_route.ROUTES,
    *reviewing.ROUTES,
    *presenting.ROUTES,
    Mount("/modules", StaticFiles(directory=STATIC / "modules")),
]
