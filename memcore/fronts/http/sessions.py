"""A visitor's time between signing in and signing out."""

import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger(__name__)
POLICY_VIOLATION = 1008


@dataclass(frozen=True)
class Session:
    id: str
    name: str
    expires: float


class Sessions:
    """Remembers who signed out, since a copy of their cookie would otherwise work until it expired."""

    def __init__(self, file: Path | None) -> None:
        """`file` carries them over a restart. It is not the database, which may be read-only or busy."""
        self._file = file
        self._ended = self._read()

    def is_live(self, session: Session) -> bool:
        return time.time() < session.expires and session.id not in self._ended

    def end(self, session: Session) -> None:
        known = self._read() | self._ended | {session.id: session.expires}
        self._ended = {id: expires for id, expires in known.items() if expires > time.time()}
        try:
            if self._file:
                self._file.write_text("".join(f"{id} {expires}\n" for id, expires in self._ended.items()))
        except OSError as error:
            log.warning("A sign-out will be forgotten when the server restarts: %s", error)

    def guard(self, app: ASGIApp, session: Session) -> ASGIApp:
        """Closes a socket at its first message after the session's end. The gate itself sees only the handshake."""

        async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
            is_closed = False

            async def close_if_ended() -> bool:
                nonlocal is_closed
                if not is_closed and not self.is_live(session):
                    is_closed = True
                    with suppress(RuntimeError, OSError):  # the browser has closed it already
                        await send({"type": "websocket.close", "code": POLICY_VIOLATION})
                return is_closed

            async def receive_while_live() -> Message:
                message = await receive()
                return {"type": "websocket.disconnect", "code": POLICY_VIOLATION} if await close_if_ended() else message

            async def send_while_live(message: Message) -> None:
                if not await close_if_ended():
                    await send(message)

            await app(scope, receive_while_live, send_while_live)

        return guarded

    def _read(self) -> dict[str, float]:
        ended = {}
        with suppress(OSError, ValueError):
            for line in self._file.read_text().splitlines() if self._file else []:
                id, expires = line.split()
                ended[id] = float(expires)
        return ended
