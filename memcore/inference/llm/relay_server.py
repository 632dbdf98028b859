"""The OpenAI-compatible endpoint on loopback that another memory system is given in place of the real one."""

import hmac
import json
import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memcore.inference.llm import relayed
from memcore.inference.llm.recorder import TASKS, Recorder
from memcore.model.errors import MemLensError

MAX_REQUEST_BYTES = 64 * 2**20
EXPECTS = "X-MemLens-Expects"
"""An adapter's header, for a shape that its system does not put in the request: see `relayed.fault_in_shape`."""


class RelayServer(ThreadingHTTPServer):
    """Its URL has a random part, so that no other program on the machine can spend the user's key through it."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.recorder: Recorder | None = None
        self.token = secrets.token_hex(16)
        self._open_calls: set[int] = set()
        self._was_used = False
        threading.Thread(target=self.serve_forever, args=[0.05], name="memlens-relay", daemon=True).start()

    def environment(self) -> dict[str, str]:
        """What the child process is given. It never sees the real key."""
        url = f"http://127.0.0.1:{self.server_port}/{self.token}/v1"
        direct = {
            name: ",".join(filter(None, [os.environ.get(name), "127.0.0.1"])) for name in ("NO_PROXY", "no_proxy")
        }
        return {"OPENAI_BASE_URL": url, "OPENAI_API_BASE": url, "OPENAI_API_KEY": "relayed-by-memlens", **direct}

    def is_in_use(self) -> bool:
        """Whether a call is under way, or has been since this was last asked."""
        was_used, self._was_used = self._was_used, False
        return was_used or bool(self._open_calls)

    @contextmanager
    def counting(self) -> Iterator[None]:
        self._open_calls.add(threading.get_ident())
        try:
            yield
        finally:
            self._was_used = True
            self._open_calls.remove(threading.get_ident())

    def close(self) -> None:
        self.shutdown()
        self.socket.close()


class _Handler(BaseHTTPRequestHandler):
    server: RelayServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self) -> None:
        token, _, operation = self.path.partition("?")[0].lstrip("/").partition("/v1/")
        size = self.headers.get("Content-Length", "")
        if not hmac.compare_digest(token.encode(), self.server.token.encode()) or operation not in TASKS:
            self._refuse(404, f"MemLens relays only these: {', '.join(TASKS)}.")
        elif not size.isdigit() or int(size) > MAX_REQUEST_BYTES:
            self._refuse(413, f"A request must state its length, of at most {MAX_REQUEST_BYTES >> 20} MB.")
        else:
            with self.server.counting():
                self._relay(operation, self.rfile.read(int(size)))

    def _relay(self, operation: str, body: bytes) -> None:
        try:
            request = dict(json.loads(body))
            is_streamed = request.pop("stream", False)
            request.pop("stream_options", None)
            if not self.server.recorder or (is_streamed and operation != "chat/completions"):
                return self._refuse(400, "MemLens relays calls only during a step, and streams only chat completions.")
            response = self.server.recorder.relay(operation, request, self.headers.get(EXPECTS))
        except MemLensError as error:
            return self._refuse(400, str(error))  # 400, since the call has had its retries
        except (ValueError, TypeError, KeyError, AttributeError):
            return self._refuse(400, "The request or its response is not in the form of OpenAI's API.")
        if is_streamed:
            return self._send(200, relayed.as_stream(response), "text/event-stream")
        return self._send(200, json.dumps(response).encode())

    def _refuse(self, status: int, message: str) -> None:
        self.close_connection = status != 400  # the body may be unread
        self._send(status, json.dumps({"error": {"message": message}}).encode())

    def _send(self, status: int, body: bytes, media_type: str = "application/json") -> None:
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", media_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def handle(self) -> None:
        with suppress(ConnectionError):  # the system's process may be ended at any time
            super().handle()

    def log_message(self, format: str, *arguments: object) -> None:
        """The default prints each URL, with its token."""
