"""Fitting UMAP, in a process of its own: its import alone can take a minute, and would stall the server."""

import subprocess
import sys
import threading

from memcore.store.reading import Trace

_lock = threading.Lock()
_started: dict[tuple[str, str, int], subprocess.Popen[bytes]] = {}


def ensure(trace: Trace) -> bool:
    """Says whether a better layout is on its way. One is made at a time, and one that failed is not tried again."""
    key = (str(trace.database.path), trace.run.id, trace.run.steps)
    with _lock:
        if any(process.poll() is None for process in _started.values()):
            return True
        if key in _started or trace.database.read_only:
            return False
        # It ends when this process does, which closes the pipe.
        command = [sys.executable, "-P", "-m", "memcore.services.mapping", *key[:2]]
        _started[key] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        return True


def is_busy() -> bool:
    with _lock:
        return any(process.poll() is None for process in _started.values())
