"""The routes behind labelling. They are the dashboard's own, and not a public interface.

Labels go over HTTP and not through Streamlit, whose reruns drop key presses and do not say what was stored.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from memcore.analysis.review import cases, labelling, queueing
from memcore.analysis.review.labelling import Submission
from memcore.fronts.html import desk
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.model.errors import InputError
from memcore.model.record import Record
from memcore.services.workspace import database_of, open_trace
from memcore.store import labels, queues
from memcore.store.reading import Trace

MOST_AT_ONCE = 200
OF_VERSIONS = ("unit", "update")
_dealer = queueing.Dealer()


class OfRun(Record):
    run: str


class Opening(OfRun):
    address: str


class Dealing(OfRun):
    queue: str | None = None
    settling: bool = False
    """Deals the disagreements, of the queue or else of the run."""
    count: int = Field(ge=1, le=MOST_AT_ONCE)
    holding: frozenset[str] = frozenset()
    passed: frozenset[str] = frozenset()


class Saving(OfRun):
    author: str
    labels: list[Submission] = Field(max_length=MOST_AT_ONCE)


def verdicts(body: OfRun, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        found, read_only = cases.seen_by(trace, reviewer), trace.database.read_only
        return {
            "reviewer": reviewer,
            "readOnly": read_only,
            "chips": desk.chips(trace.run.id, found),
            "tags": labels.tags(trace.database),
        }


def open_item(body: Opening, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        # A link knows a version, but not whether it was extracted or made by an update.
        kind, _, ref = body.address.partition(":")
        wanted = [body.address, *(f"{other}:{ref}" for other in OF_VERSIONS if kind in OF_VERSIONS)]
        found = labels.items_at(trace.database, body.run, wanted)
        if not (item := next(filter(None, map(found.get, wanted)), None)):
            raise InputError("The run has no such item.")
        return desk.sheets(trace, [item], reviewer)[0]


def deal(body: Dealing, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        queue = queues.of_run(trace.database, body.run).get(body.queue or "")
        reviewers = queues.reviewers(trace.database, queue) if queue else {}
        if body.settling:
            open_cases = (case for case in cases.by_key(cases.seen_by(trace, reviewer)).values() if case.is_open)
            waiting = [case.item.key for case in open_cases if not queue or case.item.key in reviewers]
            keys = [key for key in waiting if key not in body.holding and key not in body.passed][: body.count]
        elif queue and reviewer:
            waiting = queueing.waiting_for(reviewer, queue, reviewers)
            keys = _dealer.deal(reviewer, queue, reviewers, body.count, body.holding, body.passed)
        else:
            raise InputError("The queue was deleted." if reviewer else "Give your name first.")
        items = labels.items_with(trace.database, body.run, keys)
        return {
            "sheets": desk.sheets(trace, [items[key] for key in keys], reviewer),
            "waiting": len(set(waiting) - body.passed),
            "given": 0 if body.settling else sum(reviewer in given for given in reviewers.values()),
            "gone": sorted(body.holding - set(waiting)),
        }


def save(body: Saving, reviewer: str | None) -> object:
    if body.author != reviewer:
        raise InputError(f"These labels are by {body.author}, who is not the one signed in.")
    with _trace(body.run) as trace:
        refused = labelling.record(trace, reviewer, body.labels)
        items = list(labels.items_at(trace.database, body.run, {label.address for label in body.labels}).values())
        found = cases.of_items(trace, items, queues.hidden_from(trace.database, reviewer))
        return {"refused": refused, "chips": desk.chips(trace.run.id, found), "checks": desk.checks(trace, found)}


@contextmanager
def _trace(run: str) -> Iterator[Trace]:
    with database_of(served_workspace()).lease():
        yield open_trace(served_workspace(), run)


ROUTES = [
    route("/api/review/verdicts", OfRun, verdicts),
    route("/api/review/open", Opening, open_item),
    route("/api/review/deal", Dealing, deal),
    route("/api/review/save", Saving, save),
]
