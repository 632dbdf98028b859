"""Reviewing a whole project, and finding a queue by its name."""

from memcore.analysis.review import cases, queueing
from memcore.analysis.review.cases import UserCase
from memcore.model.errors import InputError
from memcore.model.labels import Label, Queue, Sampling
from memcore.model.projects import Scope
from memcore.model.text import format_day
from memcore.services.projects.project import Project
from memcore.services.review import rates
from memcore.services.review.pools import Pool
from memcore.services.review.reviews import Review
from memcore.services.workspace import Workspace, database_of, open_trace
from memcore.store import catalogue, labels, queues, samples


class ProjectReview(Pool):
    def __init__(self, workspace: Workspace, name: str, reviewer: str | None = None) -> None:
        super().__init__(database_of(workspace), reviewer)
        self.project = Project(workspace, Scope(project=name))

    def queues(self) -> dict[str, Queue]:
        return queues.of_project(self._database, self.project.name)

    def count_memories(self, scope: Scope) -> int:
        return samples.count(self._database, scope)

    def new_seed(self) -> int:
        """A used seed would draw the same memories again, less the faulty ones that were then repaired."""
        return 1 + max((queue.sampling.seed for queue in self.queues().values()), default=-1)

    def create_queue(self, scope: Scope, sampling: Sampling, *, name: str, author: str) -> Queue:
        return queueing.create_in_project(self._database, scope, sampling, name=name, author=author)

    def draw(self, scope: Scope, sampling: Sampling) -> dict[str, str]:
        return queueing.draw_from_project(self._database, scope, sampling)

    def newest_random_queue(self) -> Queue | None:
        """Of those with no filter."""
        whole = (queue for queue in self.queues().values() if queue.scope == self.project.scope)
        return next((queue for queue in whole if queue.sampling.order == "random"), None)

    def corrected_rate(self, queue: Queue | None) -> rates.CorrectedRate | None:
        return rates.from_queue(self._database, queue) if queue else rates.corrected_rate(self.project)

    def _all_cases(self, hidden: set[str]) -> list[UserCase]:
        return cases.of_project(self._database, self.project.scope, hidden)

    def _all_history(self) -> list[Label]:
        with self._database.lease():
            return labels.history_in_project(self._database, self.project.name)


def newest_queue(workspace: Workspace) -> Queue | None:
    return next(iter(queues.every(database_of(workspace)).values()), None)


def find_queue(workspace: Workspace, name: str, *, project: str | None, run: str | None) -> tuple[Pool, Queue]:
    """The queue with this name or id, and the run or project that it belongs to."""
    with (database := database_of(workspace)).lease():
        known = list(queues.every(database).values())
        projects = {each.id: each.project for each in catalogue.find_runs(database, [queue.run for queue in known])}
    known = [
        queue
        for queue in known
        if run in (None, queue.run) and project in (None, queue.scope.project if queue.scope else projects[queue.run])
    ]
    if not (found := [queue for queue in known if name in (queue.name, queue.id)]):
        names = ", ".join(f'"{queue.name}"' for queue in known[:20])
        raise InputError(f'There is no queue "{name}". ' + (f"There are: {names}." if known else "Annotate makes one."))
    if found[1:]:
        ids = ", ".join(f"{queue.id} (by {queue.author}, {format_day(queue.created_at.date())})" for queue in found)
        raise InputError(f'{len(found)} queues are named "{name}". Give the id of one: {ids}.')
    [queue] = found
    pool = ProjectReview(workspace, queue.scope.project) if queue.scope else Review(open_trace(workspace, queue.run))
    return pool, queue
