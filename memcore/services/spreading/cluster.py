"""The workers of a Dask cluster. Dask itself runs a task again if its worker dies."""

import logging
import pickle
import socket
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack
from functools import partial
from typing import Any

from memcore.model.errors import MemLensError, WorkerError
from memcore.model.findings import LOCAL_JUDGE_VERSION
from memcore.model.version import __version__
from memcore.services.spreading.workers import WorkerDied, Workers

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
        """The call goes as bytes, so that a worker can check its release before it reads any of our classes."""
        self._check_connection()
        outcome = Future[Any]()
        sent = self._executor.submit(memlens_task, RELEASE, pickle.dumps(partial(fn, *args, **kwargs)))
        sent.add_done_callback(partial(self._pass_on, outcome))
        return outcome

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """The scheduler drops a client's tasks when it leaves. The cluster stays up."""
        self._closing.close()

    def _pass_on(self, outcome: Future[Any], sent: Future[bytes]) -> None:
        from distributed import KilledWorker

        try:
            outcome.set_result(pickle.loads(sent.result()))
        except KilledWorker:
            outcome.set_exception(WorkerDied())
        except CancelledError:
            outcome.set_exception(self._lost())
        except MemLensError as error:
            outcome.set_exception(error)
        except Exception as error:  # such as a machine without MemLens, for which Dask has no class of error
            cause = f"{type(error).__name__}: {str(error).splitlines()[0] if str(error) else ''}".rstrip(".: ")
            advice = f"Their logs say more. The scheduler and every worker need {RELEASE}."
            outcome.set_exception(WorkerError(f"A task failed on the cluster: {cause}. {advice}"))

    def _check_connection(self) -> None:
        if self._client.status != "running":
            raise self._lost()

    def _lost(self) -> WorkerError:
        return WorkerError(f"Lost the scheduler at {self._address}. What is done is kept: run the command again.")


def memlens_task(release: str, call: bytes) -> bytes:
    """Runs on a worker. Dask names the tasks after it. Every release must keep its name and its arguments."""
    host = socket.gethostname()
    if release != RELEASE:
        raise WorkerError(f"A worker on {host} has {RELEASE}, and this command has {release}. They must be the same.")
    try:
        return pickle.dumps(pickle.loads(call)())
    except MemLensError as error:
        raise type(error)(f"A worker on {host}: {error}") from None
