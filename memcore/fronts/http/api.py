"""Turns a function that takes a request's JSON into a route."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from memcore.fronts.http.bodies import TooLarge, read_body
from memcore.fronts.http.gate import REVIEWER, reviewer_in
from memcore.model.errors import DatabaseError, MemLensError

MAX_BYTES = 4 * 2**20
Body = TypeVar("Body", bound=BaseModel)


def route(path: str, body: type[Body], handle: Callable[[Body, str | None], object]) -> Route:
    """`handle` gets the body and the reviewer's name."""

    async def endpoint(request: Request) -> Response:
        try:
            given = body.model_validate_json(await read_body(request, MAX_BYTES))
            return JSONResponse(await run_in_threadpool(handle, given, reviewer_in(request.headers.get(REVIEWER))))
        except ValidationError as error:
            problem = error.errors()[0]
            return JSONResponse({"error": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}"}, 400)
        except MemLensError as error:
            return refusal(error)

    return Route(path, endpoint, methods=["POST"])


def refusal(error: MemLensError) -> Response:
    return JSONResponse({"error": str(error)}, status_of(error))


def status_of(error: MemLensError) -> int:
    """503 means that the same request may work later."""
    return 503 if isinstance(error, DatabaseError) else 413 if isinstance(error, TooLarge) else 400
