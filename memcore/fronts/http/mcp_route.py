"""MCP's streamable HTTP, on the dashboard's port. The gate has checked Host, Origin and sign-in before this."""

from functools import lru_cache
from typing import TYPE_CHECKING

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from memcore.fronts.http.access import served_workspace

if TYPE_CHECKING:
    from mcp.server import MCPServer

MAX_BYTES = 2**20


class _Endpoint:
    """Handles each request statelessly, so the SDK, which takes seconds to import, is loaded only when needed."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        server = await run_in_threadpool(_server, Request(scope).query_params.get("space") or None)
        from mcp.server.transport_security import TransportSecuritySettings

        unchecked = TransportSecuritySettings(enable_dns_rebinding_protection=False)
        server.streamable_http_app(
            stateless_http=True, json_response=True, max_request_body_size=MAX_BYTES, transport_security=unchecked
        )
        async with (manager := server.session_manager).run():
            await manager.asgi_app(scope, receive, send)


@lru_cache(maxsize=32)
def _server(only: str | None) -> "MCPServer":
    from memcore.fronts.http import tools

    return tools.server(served_workspace(), only)


ROUTES = [
    Route("/mcp", _Endpoint(), methods=["POST"]),
    Route("/mcp", Response(status_code=405, headers={"Allow": "POST"})),
]
