"""The routes behind labelling. They are the dashboard's own, and not a public interface.

Labels go over HTTP and not through Streamlit, whose reruns drop key presses and do not say what was stored.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from memcore.analysis.review.labelling import Submission
from memcore.fronts.html import desk
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.model.errors import InputError
from memcore.model.labels import Item, folded
from memcore.model.record import Record
from memcore.services.catalogue import Catalogue
from memcore.services.review.project_reviews import ProjectReview
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView
from memcore.services.workspace import open_trace

MOST_AT_ONCE = 200
MOST_USERS_AT_ONCE = 4
"""Each user's evidence takes queries of its own, and the reviewer's labels must wait for those."""


class PoolRequest(Record):
    """A request about a project or, if it names none, a run."""

    run: str = ""
    project: str = ""


class OpenRequest(Record):
    run: str
    address: str


class DealRequest(PoolRequest):
    queue: str | None = None
    settling: bool = False
    """Whether to send the disagreements: those of the queue, or all of them if no queue is given."""
    count: int = Field(ge=1, le=MOST_AT_ONCE)
    holding: frozenset[str] = frozenset()
    passed: frozenset[str] = frozenset()


class SentLabel(Submission):
    run: str = ""
    """By default it is the request's run."""


class SaveRequest(PoolRequest):
    author: str
    labels: list[SentLabel] = Field(max_length=MOST_AT_ONCE)


def verdicts(body: PoolRequest, reviewer: str | None) -> object:
    about = {"reviewer": reviewer, "readOnly": Catalogue(served_workspace()).read_only}
    if body.project:
        return about | {"chips": {}, "tags": ProjectReview(served_workspace(), body.project).tags()}
    with _trace(body.run) as trace:
        review = Review(trace, reviewer)
        return about | {"chips": desk.chips(trace.run.id, review.cases()), "tags": review.tags()}


def open_item(body: OpenRequest, reviewer: str | None) -> object:
    with _trace(body.run) as trace:
        return desk.sheets(trace, [Review(trace).item_at(body.address)], reviewer)[0]


def deal(body: DealRequest, reviewer: str | None) -> object:
    workspace = served_workspace()
    with (catalogue := Catalogue(workspace)).lease():
        pool = (
            ProjectReview(workspace, body.project, reviewer)
            if body.project
            else Review(open_trace(workspace, body.run), reviewer)
        )
        count = min(body.count, MOST_USERS_AT_ONCE) if body.project else body.count
        batch = pool.deal(body.queue, count, body.holding, body.passed, settling=body.settling)
        by_run: dict[str, list[Item]] = defaultdict(list)
        for run, item in batch.items:
            by_run[run].append(item)
        by_key = {
            sheet["key"]: sheet
            for run in catalogue.find(list(by_run))
            for sheet in desk.sheets(catalogue.open(run), by_run[run.id], reviewer)
        }
    sheets = [by_key[item.key] for _, item in batch.items]
    return {"sheets": sheets, "waiting": batch.waiting, "given": batch.given, "gone": batch.gone}


def save(body: SaveRequest, reviewer: str | None) -> object:
    """The reply's "chips" are for the pages of the request's run, and "revealed" is for the desk, by the item's key."""
    if not reviewer or folded(body.author) != folded(reviewer):
        raise InputError(f"These labels are by {body.author}, who is not the one signed in.")
    by_run: dict[str, list[Submission]] = defaultdict(list)
    for label in body.labels:
        by_run[label.run or body.run].append(label)
    refused: dict[str, str] = {}
    chips, revealed = {}, {}
    with (catalogue := Catalogue(served_workspace())).lease():
        for run in catalogue.find(list(by_run)):
            trace = catalogue.open(run)
            reasons, found = Review(trace, reviewer).save(reviewer, by_run.pop(run.id))
            refused |= reasons
            said, checks = desk.chips(run.id, found), desk.checks(trace, found)
            for item in (case.item for case in found):
                revealed[item.key] = {"verdicts": said[item.address], "check": checks.get(item.address, "")}
            if run.id == body.run:
                chips = said
    if body.run in by_run:
        raise InputError("The run was deleted, or is in another database.")
    # In a project, an error for one erased user would hold up the labels of every other.
    refused |= {label.id: "its run was deleted" for left in by_run.values() for label in left}
    return {"refused": refused, "chips": chips, "revealed": revealed}


@contextmanager
def _trace(run: str) -> Iterator[TraceView]:
    with Catalogue(served_workspace()).lease():
        yield open_trace(served_workspace(), run)


ROUTES = [
    route("/api/review/verdicts", PoolRequest, verdicts),
    route("/api/review/open", OpenRequest, open_item),
    route("/api/review/deal", DealRequest, deal),
    route("/api/review/save", SaveRequest, save),
]
