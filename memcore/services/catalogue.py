"""Listing and opening the runs of a workspace."""

from collections.abc import Iterable
from contextlib import AbstractContextManager

from memcore.model.run import Run, Tally
from memcore.services.traces import TraceView
from memcore.services.workspace import Workspace, database_of
from memcore.store import catalogue, labels


class Catalogue:
    def __init__(self, workspace: Workspace) -> None:
        self._database = database_of(workspace)
        self.read_only = self._database.read_only

    def lease(self) -> AbstractContextManager[object]:
        """Keeps the database open for all reads inside the block. Never call a model there."""
        return self._database.lease()

    def open(self, run: Run) -> TraceView:
        return TraceView(self._database, run)

    def runs_and_tallies(self) -> tuple[list[Run], dict[str, Tally]]:
        """The runs, oldest first, and their tallies by id, as of one moment."""
        with self.lease():
            return catalogue.list_runs(self._database), catalogue.tally_runs(self._database)

    def live_steps(self) -> dict[str, int]:
        """How many steps each live run has, by id."""
        return catalogue.live_steps(self._database)

    def count_labels(self, runs: Iterable[Run]) -> int:
        return labels.count(self._database, [run.id for run in runs])
