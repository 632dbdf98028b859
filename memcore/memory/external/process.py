"""A memory system in a child process, where nothing that it does can hurt MemLens."""

import json
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import IO, Any

from memcore.language import secrets, words
from memcore.model.errors import InputError, StepError
from memcore.model.systems import HIDDEN, SHIPPED, System
from memcore.model.text import single_spaced, well_formed

HERE = Path(__file__).parent
LAST_OUTPUT_BYTES = 400
MAX_REPLY_BYTES = 256 * 2**20
NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
    "GRAPHITI_TELEMETRY_ENABLED": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "MEM0_TELEMETRY": "False",
}


class Raised(StepError):
    """The system raised an exception, and can go on."""


class Lost(StepError):
    """The system's process ended, or was ended. What it held in memory is gone."""


class Stuck(Lost):
    """The system gave no sign of life for too long."""


def _load_ahead() -> None:
    """A shipped system takes seconds to import. In that time we load what relaying, aligning and storing will need."""
    for module in ("openai.resources.chat", "openai.resources.embeddings", "pyarrow", "pandas"):
        import_module(module)
    words.lemma("loaded")  # the first one reads the dictionary


class Process:
    def __init__(self, system: System, environment: Mapping[str, str], is_waiting: Callable[[], bool]) -> None:
        """Time during which `is_waiting`, on a model, does not count towards the system's timeout."""
        self.system, self._is_waiting, self._output = system, is_waiting, b""
        self._replies: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        python = system.python or sys.executable
        try:
            self._child = subprocess.Popen(
                [python, "-u", HERE / "host.py"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **NO_TELEMETRY, **environment},
                start_new_session=True,
            )
        except OSError as error:
            raise InputError(f"Cannot run the interpreter {python}: {error.strerror}.") from None
        threading.Thread(target=self._read_replies, args=[self._child.stdout], daemon=True).start()
        self._listener = threading.Thread(target=self._read_output, args=[self._child.stderr], daemon=True)
        self._listener.start()
        self.methods = self._load()

    @property
    def is_alive(self) -> bool:
        return self._child.poll() is None

    def call(self, method: str, *arguments: object, meanwhile: Callable[[], None] | None = None) -> Any:
        assert self._child.stdin
        if self._child.stdin.closed:  # or this would wait out the timeout
            raise Lost(f"The process of {self.system.kind} has ended.")
        try:
            with suppress(OSError, ValueError):  # the process has ended, which the lack of a reply will show
                self._child.stdin.write(json.dumps([method, *arguments]).encode() + b"\n")
                self._child.stdin.flush()
            if meanwhile:
                meanwhile()
            reply = self._reply()
        except BaseException:
            self.end()
            raise
        if "error" in reply:
            raise Raised(f"{self.system.kind} raised {self._without_secrets(reply['error'])}")
        return reply["result"]

    def end(self) -> None:
        """Ends the process, and any that it started."""
        if self._child.returncode is None:
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL) if hasattr(os, "killpg") else self._child.kill()
            self._child.wait()
        with suppress(OSError):
            assert self._child.stdin
            self._child.stdin.close()

    def _load(self) -> frozenset[str]:
        name = self.system.name
        file, _, class_name = name.rpartition(":")
        if name in SHIPPED:
            file, class_name = str(HERE / "adapters" / f"{name}_adapter.py"), f"{SHIPPED[name]}Adapter"
        try:
            return frozenset(self.call("load", file, class_name, meanwhile=_load_ahead if name in SHIPPED else None))
        except StepError as error:
            self.end()
            is_missing = name in SHIPPED and "ModuleNotFoundError" in str(error)
            advice = f" In a clone of MemLens, install it with: pip install '.[{name}]'" if is_missing else ""
            raise InputError(f"Cannot load {name}. {error}{advice}") from None

    def _reply(self) -> dict[str, Any]:
        deadline = time.monotonic() + self.system.timeout
        while time.monotonic() < deadline:
            with suppress(queue.Empty):
                return self._parse(self._replies.get(timeout=0.2))
            if self._is_waiting():
                deadline = time.monotonic() + self.system.timeout
        raise Stuck(f"{self.system.kind} did not answer within {self.system.timeout:g} seconds.{self._last_words()}")

    def _parse(self, line: bytes) -> dict[str, Any]:
        with suppress(ValueError, TypeError):
            return dict(json.loads(line))
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(timeout=2)
            self._listener.join(timeout=1)
        code = self._child.returncode
        if code is None:
            raise Lost(f"{self.system.kind} sent a reply that is damaged, or over {MAX_REPLY_BYTES >> 20} MB.")
        how = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
        raise Lost(f"The process of {self.system.kind} {how}.{self._last_words()}")

    def _last_words(self) -> str:
        said = self._without_secrets(self._output.decode(errors="replace"))[-LAST_OUTPUT_BYTES:]
        return f" It last printed: {said}" if said else ""

    def _without_secrets(self, text: str) -> str:
        in_environment = (value for name, value in os.environ.items() if secrets.is_credential(name))
        for secret in (*self.system.secrets.values(), *in_environment):
            text = text.replace(secret, HIDDEN) if len(secret) >= secrets.SHORTEST_KEY else text
        return secrets.mask(single_spaced(well_formed(text))).strip()

    def _read_replies(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(MAX_REPLY_BYTES):
                self._replies.put(line)
        self._replies.put(b"")

    def _read_output(self, stream: IO[bytes]) -> None:
        """Keeps only the end. It is far longer than what is shown, so that a key is not cut before it is masked."""
        with stream:
            while chunk := os.read(stream.fileno(), 2**16):
                self._output = (self._output + chunk)[-20 * LAST_OUTPUT_BYTES :]
