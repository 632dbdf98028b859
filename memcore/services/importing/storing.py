"""Storing what files hold."""

import time
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass

from memcore.analysis.review import exchange
from memcore.formats.systems import halumem_results
from memcore.model.history import History
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.snapshot import Snapshot
from memcore.model.tags import Tags
from memcore.services.importing import verdicts
from memcore.services.importing.appending import Batch, run_id
from memcore.services.importing.survey import Contents
from memcore.services.projects.histories import ProjectWriter, lists_everything
from memcore.store import audits, bundles, catalogue, labels
from memcore.store.database import Database
from memcore.store.reading import Trace

ENTRIES_AT_ONCE = 10_000
PAUSE_SECONDS = 0.02
"""The gap between two parts of a large import, in which a page or a live event can have the database."""


@dataclass(frozen=True)
class Stored:
    runs: list[str]
    judged: set[str]
    """The runs that need no audit: they came with verdicts, or from an export."""
    new_labels: int
    unlisted: int
    """How many memories count as deleted, because a later listing of their store lacks them."""


def store(database: Database, contents: Contents, project: str | None = None, tags: Tags = ()) -> Stored:
    """Anything that is already stored is left unchanged. Only a named project's runs are extended.

    Histories cannot be refused once they are read, so a large import is stored in parts, and goes on if run again.
    """
    may_be_refused = contents.bundles or contents.verdicts or contents.labels
    with database.transaction() if may_be_refused else nullcontext():
        built, unlisted = _store_histories(database, contents, project, tags)
        new_labels = sum(bundles.add(database, bundle, project) for bundle in contents.bundles)
        exported = [bundle.run for bundle in contents.bundles]
        candidates = _snapshots(database, first=built) if contents.verdicts else {}
        judged = []
        for each in contents.verdicts:
            run, audit = verdicts.attach(each, candidates)
            audits.save(database, run, audit)
            judged.append(run)
        given = exchange.with_ids(contents.labels, labels.current(database, {label.item for label in contents.labels}))
        new_labels += labels.add(database, given)
    return Stored(list(dict.fromkeys([*built, *exported, *judged])), {*judged, *exported}, new_labels, unlisted)


def _store_histories(database: Database, contents: Contents, project: str | None, tags: Tags) -> tuple[list[str], int]:
    ids: list[str] = []
    if project:
        is_whole = lists_everything(database, project, contents.histories)
        writer = ProjectWriter(database, project, contents.skipped, is_whole)
        return [id for some in _parts(contents.histories, tags) for id in writer.store(some)], writer.unlisted
    for some in _parts(contents.histories, tags):
        batch = Batch(DEFAULT_PROJECT, contents.skipped)
        for history in some:
            ids.append(run_id(history))
            batch.create(ids[-1], history, can_grow=False)
        batch.write(database)
    return ids, 0


def _parts(histories: Sequence[History], tags: Tags) -> Iterator[list[History]]:
    part, size = list[History](), 0
    for history in histories:
        if size >= ENTRIES_AT_ONCE:
            yield part
            part, size = [], 0
            time.sleep(PAUSE_SECONDS)
        part.append(history.tagged(tags))
        size += len(history.entries)
    if part:
        yield part


def _snapshots(database: Database, first: list[str]) -> dict[str, Snapshot]:
    runs = [run for run in catalogue.list_runs(database) if run.origin and run.origin.format == halumem_results.FORMAT]
    return {run.id: Trace(database, run).snapshot() for run in [run for run in runs if run.id in first] or runs}
