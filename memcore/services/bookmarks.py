"""Listing and editing the bookmarks of a run or a project."""

import uuid
from typing import Literal

from pydantic import BaseModel

from memcore.model.bookmarks import Bookmark
from memcore.model.errors import InputError
from memcore.services.workspace import Workspace, database_of
from memcore.store import bookmarks, catalogue
from memcore.store.database import Database


class Request(BaseModel):
    action: Literal["list", "add", "remove", "raise"]
    run: str | None = None
    project: str | None = None
    mark: str | None = None
    """A bookmark's id. A tour may pass through runs other than the one that owns the bookmark."""
    address: str = ""
    note: str = ""


def apply(workspace: Workspace, request: Request) -> list[Bookmark]:
    """Returns the bookmarks as they then stand, except those that lead to a deleted run."""
    database = database_of(workspace)
    with database.lease():
        run = _holder(database, request)
        marks = _usable(database, bookmarks.of_run(database, run)) if run else []
        if request.action == "list":
            return marks
        if not run:
            raise InputError("A bookmark belongs to a run or a project. Open one first.")
        at = next((i for i, mark in enumerate(marks) if mark.id == request.mark), None)
        if request.action == "add":
            marks.append(Bookmark(id=uuid.uuid4().hex[:12], address=request.address, note=request.note.strip()))
        elif request.action == "remove" and at is not None:
            del marks[at]
        elif request.action == "raise" and at:
            marks.insert(at - 1, marks.pop(at))
        # A deleted run may be added again, under the same id.
        unusable = [mark for mark in bookmarks.of_run(database, run) if mark not in marks and mark.id != request.mark]
        bookmarks.replace(database, catalogue.find_run(database, run).id, marks + unusable)
    return marks


def _holder(database: Database, request: Request) -> str | None:
    """Bookmarks are kept with a run, so a project borrows one of its runs."""
    if request.mark and (owner := bookmarks.owner(database, request.mark)):
        return owner
    return request.run or (bookmarks.holder_in(database, request.project) if request.project else None)


def _usable(database: Database, marks: list[Bookmark]) -> list[Bookmark]:
    present = {run.id for run in catalogue.find_runs(database, [run for mark in marks for run in mark.runs])}
    return [mark for mark in marks if mark.runs <= present]
