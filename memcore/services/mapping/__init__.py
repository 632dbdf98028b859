"""Where each version of a run lies on the map. One layout serves all steps, so that nothing moves between them."""

import subprocess
import sys
import threading

from memcore.analysis import layout
from memcore.analysis.layout import Layout
from memcore.model.dots import Dot
from memcore.store import positions
from memcore.store.reading import Trace

_lock = threading.RLock()
_started: dict[tuple[str, str, int], subprocess.Popen[bytes]] = {}


def at(trace: Trace, step: int) -> tuple[list[Dot], Layout] | None:
    """The versions made by then, and where they lie. None if there are none."""
    dots = positions.dots(trace, step)
    return (dots, layout.of_run(trace)) if dots else None


def start_refining(trace: Trace) -> bool:
    """Starts a better layout if it can, and says whether one is being made. A failed one is not tried again.

    UMAP runs in a process of its own: its import alone can take a minute, and would stall the server.
    """
    key = (str(trace.database.path), trace.run.id, trace.run.steps)
    with _lock:
        if is_refining():
            return True
        if key in _started or trace.database.read_only:
            return False
        # The child exits when this process does, because that closes its standard input.
        command = [sys.executable, "-P", "-m", "memcore.services.mapping", *key[:2]]
        _started[key] = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
        return True


def is_refining() -> bool:
    with _lock:
        return any(process.poll() is None for process in _started.values())
