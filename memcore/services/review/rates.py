"""The true share of a project's memories that are faulty, as a labelled random queue shows it."""

from collections import defaultdict
from dataclasses import dataclass

from memcore.analysis.review import agreement, cases, correction
from memcore.analysis.review.cases import UserCase
from memcore.model.labels import Queue
from memcore.services.projects.project import Project
from memcore.services.workspace import database_of
from memcore.store import health, queues, samples
from memcore.store.database import Database
from memcore.store.samples import Stratum

MUCH_CHANGE = 0.2


@dataclass(frozen=True)
class CorrectedRate:
    share: float
    """The share of live memories that are unsafe, false or outdated."""
    interval: tuple[float, float]
    labelled: int
    """How many settled memories it rests on."""
    queue: Queue
    changed: float
    """About what share of the memories have come or gone since the queue was drawn."""

    @property
    def is_outdated(self) -> bool:
        return self.changed > MUCH_CHANGE


def corrected_rate(project: Project) -> CorrectedRate | None:
    """Uses the newest labelled random queue that was drawn from exactly this scope, and not by findings."""
    with (database := database_of(project.workspace)).lease():
        for queue in queues.of_project(database, project.name).values():
            if queue.scope == project.scope and (rate := from_queue(database, queue)):
                return rate
    return None


def from_queue(database: Database, queue: Queue) -> CorrectedRate | None:
    if not queue.scope or queue.by_findings or queue.sampling.order != "random":
        return None
    if not (sample := _settled_sample(database, queue)) or not (totals := health.sums(database, queue.scope)):
        return None
    # Memories that have gone stay in the sample. Repairs remove the faulty ones, and the rest would look too clean.
    judged = samples.judged(database, queue.scope, [(each.run, each.case.item.ref) for each in sample])
    outcomes: dict[Stratum, list[tuple[str, bool]]] = defaultdict(list)
    for run, user, case in sample:
        outcomes[judged[run, case.item.ref].stratum].append((user, case.is_faulty))
    [now] = totals
    passed = now.memories - now.flagged - now.unchecked
    share, interval = correction.estimate(
        {"flagged": now.flagged, "passed": passed, "unchecked": now.unchecked}, outcomes
    )
    kept = queue.population * sum(each.is_in_scope for each in judged.values()) / len(judged)
    return CorrectedRate(share, interval, len(sample), queue, changed=1 - kept / max(now.memories, queue.population))


def _settled_sample(database: Database, queue: Queue) -> list[UserCase]:
    """The settled cases of the queue's fair start, as they are in their users' newest runs."""
    reviewers = queues.reviewers(database, queue)
    if not any(reviewers.values()):
        return []
    found = {each.case.item.key: each for each in cases.in_newest_runs(database, queue)}
    # A labelled memory that its user's newest run lacks is passed over. An unlabelled one ends the sample.
    keys = [key for key, authors in reviewers.items() if key in found or not authors]
    sample = agreement.sample(queue, keys, {key: each.case for key, each in found.items()})
    return [found[case.item.key] for case in sample if case.settled]
