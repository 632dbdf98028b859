"""Starting a demo's tour, whatever has become of the demo since."""

import json

from memcore.lab import demo
from memcore.lab.demo import project
from memcore.model.bookmarks import Bookmark
from memcore.model.errors import InputError
from memcore.services import bookmarks
from memcore.services.workspace import Workspace, database_of

DEMOS = {
    "conversation": (demo.TOUR, demo.STOP, demo.install),
    "project": (project.TOUR, project.STOP, project.install),
}


def first_stop(workspace: Workspace, name: str) -> Bookmark:
    """Installs what the tour lacks. In a read-only database, the tour is what is left of it."""
    script, stop, install = DEMOS[name]
    stops = [stop.format(number) for number in range(1, len(json.loads(script.read_bytes())) + 1)]
    if len(_left(workspace, stops)) < len(stops) and not database_of(workspace).read_only:
        install(workspace)
    if not (left := _left(workspace, stops)):
        raise InputError("This MemLens is read-only, and does not have that demo.")
    return left[0]


def _left(workspace: Workspace, stops: list[str]) -> list[Bookmark]:
    marks = bookmarks.apply(workspace, bookmarks.Request(action="list", mark=stops[0]))
    return [mark for mark in marks if mark.id in stops]
