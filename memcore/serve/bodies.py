"""Reading a request, up to a limit."""

from starlette.requests import Request

from memcore.model.errors import InputError


class TooLarge(InputError):
    pass


async def read_body(request: Request, limit: int) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            raise TooLarge(f"The request is larger than the limit of {limit:,} bytes.")
    return bytes(body)
