"""Keeps a project's figures until the database changes, since a page is drawn again at every click."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from memcore.services.projects.project import Project
from memcore.services.workspace import database_of
from memcore.store import files

MOST_RESULTS = 200
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class _Results:
    """Holds those of one state of one file, so that nothing erased outlives the next query."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._stamp: Hashable = None
        self._kept: dict[Hashable, Any] = {}

    def at(self, stamp: Hashable) -> dict[Hashable, Any]:
        with self._lock:
            if stamp is None or stamp != self._stamp or len(self._kept) > MOST_RESULTS:
                self._stamp, self._kept = stamp, {}
            return self._kept


_results = _Results()


def until_changed(
    query: Callable[Concatenate[Project, Arguments], Result],
) -> Callable[Concatenate[Project, Arguments], Result]:
    """The arguments must be hashable. Callers share a result, and so must not change it."""

    @wraps(query)
    def cached(project: Project, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with (database := database_of(project.workspace)).lease():
            kept = _results.at(files.stamp(database.path))
            key = (query, project.scope, arguments, tuple(options.items()))
            if key not in kept:
                kept[key] = query(project, *arguments, **options)
            result: Result = kept[key]
        return result

    return cached
