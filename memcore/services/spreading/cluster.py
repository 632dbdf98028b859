"""The workers of a Dask cluster. Dask itself runs a task again if its worker dies."""

import logging
import pickle
import socket
import time
import uuid
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from typing import Any

from memcore.model.errors import MemLensError, WorkerError
from memcore.model.findings import LOCAL_JUDGE_VERSION
from memcore.model.version import __version__
from memcore.services.spreading.workers import WorkerDied, Workers, attempt

log = logging.getLogger(__name__)

RELEASE = f"MemLens {__version__} with judge {LOCAL_JUDGE_VERSION}"
RECOUNT_SECONDS = 5
CONFIG = {"distributed.admin.large-graph-warning-threshold": "1 GB"}
"""A long conversation or a tuned judge makes a large task, and that is as it should be."""


class Cluster(Workers):
    def __init__(self, address: str) -> None:
        try:
            import dask
            import distributed
        except ImportError:
            raise WorkerError(
                '--cluster needs Dask. Install MemLens with its extra: pip install ".[cluster]"'
            ) from None
        self._address, self._count, self._recount_at = address, -1, 0.0
        log.info("Connecting to %s.", address)
        with ExitStack() as stack:
            stack.enter_context(dask.config.set(CONFIG))
            try:
                self._client = distributed.Client(address, set_as_default=False)
            except (OSError, ValueError, TypeError, RuntimeError) as error:
                cause = str(error).partition("\n")[0].rstrip(".")
                raise WorkerError(f'Cannot reach a Dask scheduler at "{address}": {cause}.') from None
            stack.callback(self._client.close)
            self._closing = stack.pop_all()
        self._executor = self._client.get_executor(pure=False)

    def slots(self, runs_left: int) -> int:
        """A few more than there are workers, so that none waits for the writer. Workers may come and go."""
        if time.monotonic() > self._recount_at:
            self._check_connection()
            try:
                count = len(self._client.nthreads())
            except OSError:
                raise self._lost() from None
            if count != self._count:
                log.info("Workers on the cluster: %d.%s", count, "" if count else " Waiting for one to join.")
            self._count, self._recount_at = count, time.monotonic() + RECOUNT_SECONDS
        return self._count + self._count // 4 + 1

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        self._check_connection()
        outcome, sealed = Future[Any](), pickle.dumps(_Sealed(pickle.dumps(partial(fn, *args, **kwargs))))
        sent = self._executor.submit(pickle.loads, sealed, key=f"memlens-{uuid.uuid4().hex}")
        sent.add_done_callback(partial(self._pass_on, outcome))
        return outcome

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """The scheduler drops a client's tasks when it leaves. The cluster stays up."""
        self._closing.close()

    def _pass_on(self, outcome: Future[Any], sent: Future[bytes]) -> None:
        from distributed import KilledWorker

        try:
            result, error = pickle.loads(sent.result())
        except KilledWorker:
            error = WorkerDied()
        except CancelledError:
            error = self._lost()
        except Exception as cause:  # our own code did not get to run
            error = WorkerError(f"A worker could not start its task ({cause!r}). Every worker needs {RELEASE}.")
        if error:
            outcome.set_exception(error)
        else:
            outcome.set_result(result)

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> WorkerError:
        return WorkerError(f"Lost the scheduler at {self._address}. What is done is kept: run the command again.")


@dataclass(frozen=True)
class _Sealed:
    """A call that is made by unpickling it, so that Dask sees only `pickle.loads` and bytes.

    Dask ends a worker that cannot import a task's function. This way only the task fails.
    """

    call: bytes

    def __reduce__(self) -> tuple[object, ...]:
        return run_on_worker, (RELEASE, self.call)


def run_on_worker(release: str, call: bytes) -> bytes:
    """Checks the release before it reads any of our classes. Every release must keep its name and its arguments."""
    worker = f"A worker on {socket.gethostname()}"
    if release != RELEASE:
        return pickle.dumps((None, WorkerError(f"{worker} has {RELEASE}, and this command has {release}.")))
    result, error = attempt(pickle.loads(call))
    return pickle.dumps((result, type(error)(f"{worker}: {error}") if isinstance(error, MemLensError) else error))
