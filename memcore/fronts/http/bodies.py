"""Reading a request, up to a limit."""

import zlib

from starlette.concurrency import run_in_threadpool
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


async def read_unpacked(request: Request, limit: int) -> bytes:
    """Reads and decompresses the body. The limit applies both before and after decompressing."""
    body = await read_body(request, limit)
    is_packed = request.headers.get("Content-Encoding", "identity") != "identity"
    return await run_in_threadpool(_unpacked, body, limit) if is_packed else body


def _unpacked(body: bytes, limit: int) -> bytes:
    unpacker = zlib.decompressobj(zlib.MAX_WBITS | 32)
    try:
        whole = unpacker.decompress(body, limit + 1)
    except zlib.error:
        raise InputError("The request is not compressed with gzip or deflate.") from None
    if len(whole) > limit:
        raise TooLarge(f"The request unpacks to more than the limit of {limit:,} bytes.")
    if not unpacker.eof or unpacker.unused_data:
        raise InputError("The request is not one whole stream of gzip or deflate.")
    return whole
