"""The route for bookmarks. The browser manages them, since only it knows the current URL."""

from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.services import bookmarks
from memcore.services.catalogue import Catalogue


def handle(body: bookmarks.Request, reviewer: str | None) -> object:
    marks = bookmarks.apply(served_workspace(), body)
    return {"marks": [mark.model_dump() for mark in marks], "readOnly": Catalogue(served_workspace()).read_only}


ROUTES = [route("/api/review/bookmarks", bookmarks.Request, handle)]
