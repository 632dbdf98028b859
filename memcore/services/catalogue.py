"""Listing and opening the runs of a workspace, and running users' read-only SQL on them."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager

from memcore.analysis.audit import scores
from memcore.model.listing import Listing
from memcore.model.run import Activity, Run, Tally
from memcore.model.sql import MAX_ROWS, MAX_SECONDS, Table
from memcore.services.traces import TraceView
from memcore.services.workspace import Workspace, database_of
from memcore.store import activity, arms, audits, catalogue, labels, listing, sandbox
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

    def count(self, wanted: Listing | None = None) -> int:
        return listing.count(self._database, wanted or Listing())

    def page(self, wanted: Listing, first: int, size: int) -> list[Run]:
        with self.lease():
            return self.find(listing.page(self._database, wanted, first, size))

    def tallies(self, runs: Iterable[Run]) -> dict[str, Tally]:
        return catalogue.tally_runs(self._database, (run.id for run in runs))

    def newest(self, limit: int, *, first_of: str | None = None, with_empty: bool = True) -> list[Run]:
        """The runs of the project `first_of` come before all others."""
        with self.lease():
            return self.find(listing.newest(self._database, limit, first_of=first_of, with_empty=with_empty))

    def named(self, name: str, project: str | None = None) -> list[Run]:
        """The runs of every conversation with this id, forks included, oldest first."""
        return catalogue.runs_named(self._database, name, project)

    def of_user(self, project: str, user: str) -> list[Run]:
        """The user's runs in the project and in its experiments, forks included."""
        return arms.runs_of_user(self._database, project, user)

    def is_in_experiments(self, run: Run) -> bool:
        return any(other.project != run.project for other in self.of_user(run.project, run.conversation))

    def family(self, run: Run) -> list[Run]:
        """All runs of the same conversation as `run`, and their forks, oldest first."""
        return catalogue.family(self._database, run)

    def spaces(self) -> list[Run]:
        with self.lease():
            return self.find(listing.spaces(self._database))

    def projects(self) -> list[str]:
        return listing.projects(self._database)

    def lengths(self, project: str | None) -> dict[str, int]:
        """The total steps of each run in the project, or in any."""
        return listing.lengths(self._database, project)

    def unaudited_users(self, project: str, *, with_live: bool = True) -> list[str]:
        """The run of each user who is unfinished, or not audited up to the last step."""
        return activity.unaudited_users(self._database, project, with_live=with_live)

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

    def activity(self, run: str | None = None) -> Activity:
        """Of one live run, or of them all."""
        return activity.of_live_runs(self._database, run)

    def count_labels(self, runs: Iterable[Run]) -> int:
        return labels.count(self._database, [run.id for run in runs])

    def schema(self) -> dict[str, list[tuple[str, str]]]:
        return sandbox.schema(self._database)

    def query(self, sql: str, *, seconds: float = MAX_SECONDS, rows: int = MAX_ROWS) -> Table:
        return sandbox.query(self._database, sql, seconds=seconds, rows=rows)
