"""Fitting UMAP, in a process of its own: its import alone can take a minute, and would stall the server."""

import subprocess
import sys
import threading

from memcore.store.reading import Trace

_lock = threading.RLock()
_started: dict[tuple[str, str, int], subprocess.Popen[bytes]] = {}


def ensure(trace: Trace) -> bool:
    """Starts a better layout if it can, and says whether one is being made. A failed one is not tried again."""
    key = (str(trace.database.path), trace.run.id, trace.run.steps)
    with _lock:
        if is_busy():
            return True
        if key in _started or trace.database.read_only:
            return False
        # The child exits when this process does, because that closes its standard input.
        command = [sys.executable, "-P", "-m", "memcore.services.mapping", *key[:2]]
        _started[key] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        return True


def is_busy() -> bool:
    with _lock:
        return any(process.poll() is None for process in _started.values())
