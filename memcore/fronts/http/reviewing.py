"""The routes behind labelling and bookmarks. They are the dashboard's own, and not a public interface.

Labels go over HTTP and not through Streamlit, whose reruns drop key presses and do not say what was stored.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from memcore.analysis.review.labelling import Submission
from memcore.fronts.html import desk
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.model.errors import InputError
from memcore.model.record import Record
from memcore.services import bookmarks
from memcore.services.catalogue import Catalogue
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView
from memcore.services.workspace import open_trace

MOST_AT_ONCE = 200


class RunRequest(Record):
    run: str


class OpenRequest(RunRequest):
    address: str


class DealRequest(RunRequest):
    queue: str | None = None
    settling: bool = False
    """Whether to send the disagreements: those of the queue, or of the whole run if no queue is given."""
    count: int = Field(ge=1, le=MOST_AT_ONCE)
    holding: frozenset[str] = frozenset()
    passed: frozenset[str] = frozenset()


class SaveRequest(RunRequest):
    author: str
    labels: list[Submission] = Field(max_length=MOST_AT_ONCE)


def verdicts(body: RunRequest, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        review = Review(trace, reviewer)
        return {
            "reviewer": reviewer,
            "readOnly": trace.read_only,
            "chips": desk.chips(trace.run.id, review.cases()),
            "tags": review.tags(),
        }


def open_item(body: OpenRequest, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        return desk.sheets(trace, [Review(trace).item_at(body.address)], reviewer)[0]


def deal(body: DealRequest, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        batch = Review(trace, reviewer).deal(body.queue, body.count, body.holding, body.passed, settling=body.settling)
        sheets = desk.sheets(trace, batch.items, reviewer)
    return {"sheets": sheets, "waiting": batch.waiting, "given": batch.given, "gone": batch.gone}


def save(body: SaveRequest, reviewer: str | None) -> object:
    if body.author != reviewer:
        raise InputError(f"These labels are by {body.author}, who is not the one signed in.")
    with _trace(body.run) as trace:
        refused, found = Review(trace, reviewer).save(reviewer, body.labels)
        return {"refused": refused, "chips": desk.chips(trace.run.id, found), "checks": desk.checks(trace, found)}


def edit_bookmarks(body: bookmarks.Request, reviewer: str | None) -> object:
    """The browser manages the bookmarks, since only it knows the current URL."""
    marks = bookmarks.apply(served_workspace(), body)
    return {"marks": [mark.model_dump() for mark in marks], "readOnly": Catalogue(served_workspace()).read_only}


@contextmanager
def _trace(run: str) -> Iterator[TraceView]:
    with Catalogue(served_workspace()).lease():
        yield open_trace(served_workspace(), run)


ROUTES = [
    route("/api/review/verdicts", RunRequest, verdicts),
    route("/api/review/open", OpenRequest, open_item),
    route("/api/review/deal", DealRequest, deal),
    route("/api/review/save", SaveRequest, save),
    route("/api/review/bookmarks", bookmarks.Request, edit_bookmarks),
]
