"""A reviewer's own labels, to change or withdraw."""

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate.subject import Subject, runs_shown
from memcore.fronts.dashboard.components import show
from memcore.model.labels import Queue


def listing(subject: Subject, queue: Queue | None) -> None:
    own = subject.pool.own_labels(queue)
    with session.paged(own, "label", "the newest first", pager_from=1) as shown:
        runs = runs_shown([each.run for each, _ in shown])
        show("own_labels", rows=shown, runs=runs, subject=subject, queue=queue, can_change=session.can_change())
