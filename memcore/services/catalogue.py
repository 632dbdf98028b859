"""Listing and opening the runs of a workspace, and running users' read-only SQL on them."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

from memcore.analysis.audit import scores
from memcore.model.run import Run, Tally
from memcore.model.sql import MAX_ROWS, MAX_SECONDS, Table
from memcore.services.traces import TraceView
from memcore.services.workspace import Workspace, database_of
from memcore.store import audits, catalogue, labels, sandbox
from memcore.store.examples import EXAMPLES


class Catalogue:
    example_queries = EXAMPLES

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
            runs = catalogue.list_runs(self._database)
            return runs, catalogue.tally_runs(self._database, (run.id for run in runs))

    def find(self, ids: Sequence[str]) -> list[Run]:
        """The runs with these ids that exist, in the order of the ids."""
        return catalogue.find_runs(self._database, ids)

    def results(self, ids: Sequence[str], judge: str) -> list[tuple[Run, dict[str, float], int]]:
        """Each run, with the judge's overall scores and the number of its findings."""
        with self.lease():
            runs, judged = self.find(ids), audits.tallies(self._database, ids)
            counts = audits.count_findings(self._database, ids, judge)

        def overall(run: Run) -> dict[str, float]:
            return {s.name: s.value for s in scores.compute(judged[run.id]) if not s.category and s.judge == judge}

        return [(run, overall(run), counts.get(run.id, 0)) for run in runs]

    def live_steps(self) -> dict[str, int]:
        """How many steps each live run has, by id."""
        return catalogue.live_steps(self._database)

    def count_labels(self, runs: Iterable[Run]) -> int:
        return labels.count(self._database, [run.id for run in runs])

    def schema(self) -> dict[str, list[tuple[str, str]]]:
        return sandbox.schema(self._database)

    def query(self, sql: str, *, seconds: float = MAX_SECONDS, rows: int = MAX_ROWS) -> Table:
        return sandbox.query(self._database, sql, seconds=seconds, rows=rows)
