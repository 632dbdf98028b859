"""The lists about a project: its users, its findings, their recurring patterns, and a search."""

from collections.abc import Collection

from memcore.analysis.patterns import leaders
from memcore.language import secrets
from memcore.model.errors import InputError
from memcore.model.overview import Faulty, Hit, Page, Pattern, UserHealth, UserOrder
from memcore.services.projects.caching import until_changed
from memcore.services.projects.project import Project
from memcore.services.workspace import database_of
from memcore.store import audits, listings
from memcore.store.patterns import wordings_in

MOST_WORDS = 50


@until_changed
def users(
    project: Project, name: str = "", order: UserOrder = "worst", *, reverse: bool = False, page: int = 1
) -> Page[UserHealth]:
    database = database_of(project.workspace)
    return listings.users(database, project.scope, name.strip(), order, reverse=reverse, page=page)


@until_changed
def patterns(project: Project, page: int = 1) -> Page[Pattern]:
    with wordings_in(database_of(project.workspace), project.scope) as wordings:
        return wordings.patterns(leaders(wordings.embedded()), page)


@until_changed
def faulty(project: Project, pattern: str | None = None, page: int = 1) -> tuple[Page[Faulty], int]:
    """The memories and searches with findings, or only those in a pattern, and how many of them are searches."""
    wordings = _wordings_of(project, pattern) if pattern else None
    return listings.faulty(database_of(project.workspace), project.scope, wordings, page)


def _wordings_of(project: Project, pattern: str) -> list[str]:
    with wordings_in(database_of(project.workspace), project.scope) as wordings:
        led = leaders(wordings.embedded())
    leader = led.get(pattern, pattern)  # another wording may have become the leader since the link was made
    return [leader, *(wording for wording in led if led[wording] == leader)]


@until_changed
def search(project: Project, text: str, page: int = 1) -> Page[Hit]:
    """Searches the whole project, whatever its filter."""
    if len(words := text.split()) > MOST_WORDS:
        raise InputError(f"Search for at most {MOST_WORDS} words.")
    return listings.search(database_of(project.workspace), project.name, words, page) if words else Page([], 0)


def secrets_in(project: Project, runs: Collection[str]) -> set[str]:
    """The secrets in those memories of the runs that were flagged for holding one."""
    texts = audits.memories_with_secrets(database_of(project.workspace), runs)
    return {text[start:end] for text in texts for start, end, _ in secrets.find(text)}
