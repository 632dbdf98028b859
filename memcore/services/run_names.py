"""Naming runs."""

from memcore.language import secrets
from memcore.model.errors import InputError
from memcore.model.run import Run
from memcore.model.text import shorten
from memcore.services.workspace import Workspace, database_of, open_trace
from memcore.store import names

MAX_CHARACTERS = 100
OPENING_CHARACTERS = 40


def checked(name: str) -> str | None:
    """Returns None for a blank name, which stands for the conversation's own id."""
    name = " ".join(name.split())
    if len(name) > MAX_CHARACTERS or not name.isprintable():
        raise InputError(f"A run's name can have up to {MAX_CHARACTERS} printable characters.")
    return name or None


def rename(workspace: Workspace, run: str, name: str) -> Run:
    names.rename(database_of(workspace), run, checked(name))
    return open_trace(workspace, run).run


def from_opening(workspace: Workspace, text: str) -> str:
    """A name that no run has yet, from the first words of a text."""
    # The name stops before any secret, since one that was cut short would no longer be masked.
    end = min((start for start, _, _ in secrets.find(text)), default=len(text))
    printable = "".join(character if character.isprintable() else " " for character in text[:end])
    opening = shorten(printable, OPENING_CHARACTERS) or "Untitled"
    taken, name, number = names.in_use(database_of(workspace)), opening, 1
    while name in taken:
        number += 1
        name = f"{opening} ({number})"
    return name
