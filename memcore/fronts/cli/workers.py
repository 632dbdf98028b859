"""The options that say where replays, audits and checks run."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import wraps
from typing import Any, NamedTuple

import click

from memcore.services.spreading.cluster import Cluster

_OPTIONS = [
    click.option(
        "--jobs", type=click.IntRange(1), metavar="N", help="Work in N processes.  [default: one per core, if faster]"
    ),
    click.option(
        "--cluster", metavar="ADDRESS", help="Work on the Dask cluster with this scheduler: see docs/scaling.md."
    ),
]


class Where(NamedTuple):
    jobs: int | None = None
    cluster: Cluster | None = None


def worker_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options, and passes them on as `where`. It connects first, so that a wrong address stores nothing."""

    @wraps(command)
    def with_workers(*, jobs: int | None, cluster: str | None, **others: Any) -> None:
        if cluster is not None and jobs:
            raise click.UsageError("--jobs is for this machine, so it cannot go with --cluster.")
        if cluster is not None and not cluster.strip():
            raise click.UsageError("--cluster needs a scheduler's address, such as tcp://127.0.0.1:8786.")
        with Cluster(cluster) if cluster else nullcontext() as connected:
            command(where=Where(jobs, connected), **others)

    for option in reversed(_OPTIONS):
        option(with_workers)
    return with_workers
