"""The route behind the bookmarks. They live in the browser's corner, since only it knows the address on show."""

import uuid
from typing import Literal

from pydantic import BaseModel

from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.api import route
from memcore.model.bookmarks import Bookmark
from memcore.services.workspace import database_of
from memcore.store import bookmarks, catalogue


class Request(BaseModel):
    action: Literal["list", "add", "remove", "raise"]
    run: str | None = None
    mark: str | None = None
    """A bookmark's id. A tour may pass through other runs than the one that it belongs to."""
    address: str = ""
    note: str = ""


def handle(body: Request, reviewer: str | None) -> object:
    database = database_of(served_workspace())
    with database.lease():
        run = (body.mark and bookmarks.owner(database, body.mark)) or body.run
        marks = bookmarks.of_run(database, run) if run else []
        at = next((i for i, mark in enumerate(marks) if mark.id == body.mark), None)
        if body.action == "add":
            marks.append(Bookmark(id=uuid.uuid4().hex[:12], address=body.address, note=body.note.strip()))
        elif body.action == "remove" and at is not None:
            del marks[at]
        elif body.action == "raise" and at:
            marks.insert(at - 1, marks.pop(at))
        if body.action != "list":
            bookmarks.replace(database, catalogue.find_run(database, run or "").id, marks)
    return {"marks": [mark.model_dump() for mark in marks], "readOnly": database.read_only}


ROUTES = [route("/api/review/bookmarks", Request, handle)]
