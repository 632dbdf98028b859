"""The work that each run still needs, and the order in which it is handed out."""

import heapq
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Run
from memcore.services.finishing import When, needs_audit
from memcore.services.spreading.workers import most_processes
from memcore.services.workspace import Workspace, database_of
from memcore.store import audits, catalogue

AUDIT_COST = 5
"""Work is counted in replayed steps. Auditing a step costs about this many."""
REAUDIT_COST = 0.25
"""The same for a step that the judge read before the run grew."""
BATCH_COST = 400
"""Small runs share a task, up to about this much work."""
LEAST_COST = 300
"""Less work than this is not worth loading the models again."""


@dataclass(frozen=True)
class Need:
    run: Run
    audit: bool
    audited_steps: int = 0
    """How many steps the judge's last audit covered."""
    alone: bool = False
    """Whether it must not share a task, since it may be what killed a worker."""

    @property
    def can_travel(self) -> bool:
        """A large model's key, its cap and its cache of paid calls stay with the writer, and so do other systems."""
        return self.run.finished or not self.run.uses_endpoint

    @property
    def cost(self) -> float:
        return self.run.total_steps - self.run.steps + self.audit_cost

    @property
    def size(self) -> float:
        """The room that its next task takes in a batch."""
        return math.inf if self.alone else self.run.total_steps - self.run.steps or self.audit_cost

    @property
    def audit_cost(self) -> float:
        read = self.audited_steps if self.audited_steps < self.run.total_steps else 0
        return self.audit * (AUDIT_COST * (self.run.total_steps - read) + REAUDIT_COST * read)


def needs(workspace: Workspace, runs: Iterable[Run], audit: When, judge: str = LOCAL_JUDGE) -> list[Need]:
    """One for each run that has work to do."""
    database, ids = database_of(workspace), list(dict.fromkeys(run.id for run in runs))
    with database.lease():
        current, audited = catalogue.find_runs(database, ids), audits.steps_audited(database, ids, judge)
    every = (Need(run, needs_audit(run, audit), audited.get(run.id, 0)) for run in current)
    return [need for need in every if need.audit or not need.run.finished]


def processes_for(needs: Sequence[Need], jobs: int | None) -> int:
    """How many local processes to use: `jobs`, or else as many as are worth starting."""
    costs = [cost for need in needs if (cost := need.cost if need.can_travel else need.audit_cost)]
    if not jobs:
        jobs = most_processes() if sum(costs) - max(costs, default=0) >= LEAST_COST else 1
    return max(1, min(jobs, len(costs)))


class Backlog:
    """The run with the most work left goes first, so that the workers finish together."""

    def __init__(self) -> None:
        self._heap: list[tuple[float, int, Need]] = []
        self._arrivals = count()
        self.cost = 0.0

    def __len__(self) -> int:
        return len(self._heap)

    def add(self, need: Need) -> None:
        heapq.heappush(self._heap, (-need.cost, next(self._arrivals), need))
        self.cost += need.cost

    def take(self, slots: int) -> list[Need]:
        """The runs for one task. Batches shrink towards the end, when there is too little to fill every slot."""
        batch, room = list[Need](), min(BATCH_COST, self.cost / slots)
        while self._heap and (not batch or self._heap[0][-1].size <= room):
            batch.append(need := heapq.heappop(self._heap)[-1])
            room -= need.size
            self.cost -= need.cost
        return batch
