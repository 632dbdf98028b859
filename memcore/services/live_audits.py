"""Keeps the audits of live runs up to date as they grow."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from memcore.model.errors import DatabaseError, MemLensError, ModelError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.services.job import Cancelled, find_leaks
from memcore.services.workspace import Workspace, audit_alone, database_of
from memcore.store import activity

log = logging.getLogger(__name__)

QUIET_SECONDS = 3.0
LONGEST_WAIT_SECONDS = 60.0
"""A run that never goes quiet is audited after this long."""
RETRY_SECONDS = 600.0
LOOK_SECONDS = 2.0
"""The least time between two reads of the database. It also covers a file system's coarse clock."""
RUNS_PER_LEAK_SEARCH = 50


@dataclass
class _Backlog:
    steps: int
    since: float
    grew_at: float
    retry_at: float = 0

    def is_due(self, now: float) -> bool:
        has_waited = now - self.grew_at >= QUIET_SECONDS or now - self.since >= LONGEST_WAIT_SECONDS
        return has_waited and now >= self.retry_at


class LiveAudits:
    def __init__(self, workspace: Workspace, clock: Callable[[], float] = time.time) -> None:
        self.has_failed = False
        """Whether the last attempt failed."""
        self._workspace, self._clock = workspace, clock
        self._behind: dict[str, _Backlog] = {}
        """In the order in which the runs fell behind, so that a busy user cannot keep the others waiting."""
        self._audited: list[Run] = []
        """The runs that have not been searched for leaks since their audit."""
        self._looked_at = self._paused_until = 0.0

    def has_work(self) -> bool:
        if self._clock() < self._paused_until:
            return False
        try:
            self._look()
        except Exception as error:  # nothing may end the server's one worker
            self._pause(error)
            return False
        return bool(self._next() or self._audited)

    def work(self, should_stop: Callable[[], bool] = lambda: False) -> None:
        """Audits the run that has waited longest. With none due, it looks for leaks in those that it has audited."""
        try:
            if (run := self._next()) and len(self._audited) < RUNS_PER_LEAK_SEARCH:
                self._audit(run, should_stop)
            else:
                audited, self._audited = self._audited, []
                find_leaks(self._workspace, audited)
        except Exception as error:
            self._pause(error)

    def _next(self) -> str | None:
        now = self._clock()
        return next((run for run, backlog in self._behind.items() if backlog.is_due(now)), None)

    def _look(self) -> None:
        """An idle server leaves the file closed, so that other programs can open it."""
        now, path = self._clock(), self._workspace.path
        if now - self._looked_at < LOOK_SECONDS or not path.exists():
            return
        if path.stat().st_mtime < self._looked_at - LOOK_SECONDS:
            return
        self._looked_at, steps = now, activity.unaudited_live_runs(database_of(self._workspace))
        self._behind = {run: backlog for run, backlog in self._behind.items() if run in steps}
        for run, count in steps.items():
            backlog = self._behind.setdefault(run, _Backlog(count, since=now, grew_at=now))
            if backlog.steps != count:
                backlog.steps, backlog.grew_at = count, now

    def _audit(self, run: str, should_stop: Callable[[], bool]) -> None:
        def report(_: float) -> None:
            if should_stop():
                raise Cancelled

        try:
            with suppress(Cancelled):
                self._audited.append(audit_alone(self._workspace, run, LOCAL_JUDGE, report))
                del self._behind[run]
                self.has_failed = False
        except ModelError:
            raise
        except Exception as error:  # one run's fault must not hold up the others
            log.warning("Run %s was not audited. %s", run, error, exc_info=not isinstance(error, MemLensError))
            delay = LONGEST_WAIT_SECONDS if isinstance(error, DatabaseError) else RETRY_SECONDS
            self._behind[run].retry_at, self.has_failed = self._clock() + delay, True

    def _pause(self, error: Exception) -> None:
        message = "Live runs will not be audited for %d minutes. %s"
        log.warning(message, RETRY_SECONDS // 60, error, exc_info=not isinstance(error, MemLensError))
        self._paused_until, self.has_failed = self._clock() + RETRY_SECONDS, True
