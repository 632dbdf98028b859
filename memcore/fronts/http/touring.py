"""The routes behind bookmarks and tours. The browser manages those, since only it knows the current URL."""

from typing import Literal

from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.lab.demo import tours
from memcore.model.record import Record
from memcore.services import bookmarks
from memcore.services.catalogue import Catalogue


class TourRequest(Record):
    name: Literal["conversation", "project"]


def edit_bookmarks(body: bookmarks.Request, reviewer: str | None) -> object:
    marks = bookmarks.apply(served_workspace(), body)
    return {"marks": [mark.model_dump() for mark in marks], "readOnly": Catalogue(served_workspace()).read_only}


def start_tour(body: TourRequest, reviewer: str | None) -> object:
    return tours.first_stop(served_workspace(), body.name).model_dump()


ROUTES = [
    route("/api/review/bookmarks", bookmarks.Request, edit_bookmarks),
    route("/api/review/tour", TourRequest, start_tour),
]
