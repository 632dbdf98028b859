"""Listing and editing a run's bookmarks."""

import uuid
from typing import Literal

from pydantic import BaseModel

from memcore.model.bookmarks import Bookmark
from memcore.services.workspace import Workspace, database_of
from memcore.store import bookmarks, catalogue


class Request(BaseModel):
    action: Literal["list", "add", "remove", "raise"]
    run: str | None = None
    mark: str | None = None
    """A bookmark's id. A tour may pass through runs other than the one that owns the bookmark."""
    address: str = ""
    note: str = ""


def run_for_project(workspace: Workspace, project: str) -> str | None:
    """Bookmarks belong to a run, so the pages about a whole project borrow one of its runs."""
    return bookmarks.holder_in(database_of(workspace), project)


def apply(workspace: Workspace, request: Request) -> list[Bookmark]:
    """Returns the run's bookmarks as they then stand."""
    database = database_of(workspace)
    with database.lease():
        run = (request.mark and bookmarks.owner(database, request.mark)) or request.run
        marks = bookmarks.of_run(database, run) if run else []
        at = next((i for i, mark in enumerate(marks) if mark.id == request.mark), None)
        if request.action == "add":
            marks.append(Bookmark(id=uuid.uuid4().hex[:12], address=request.address, note=request.note.strip()))
        elif request.action == "remove" and at is not None:
            del marks[at]
        elif request.action == "raise" and at:
            marks.insert(at - 1, marks.pop(at))
        if request.action != "list":
            bookmarks.replace(database, catalogue.find_run(database, run or "").id, marks)
    return marks
