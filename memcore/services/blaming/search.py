"""Chooses which memories are compared with a reply, and ranks them."""

from dataclasses import dataclass
from typing import NamedTuple

from memcore.language import words
from memcore.model.errors import InputError
from memcore.model.text import plural
from memcore.services.workspace import Workspace, database_of
from memcore.store import blame
from memcore.store.blame import Among, Size

MAX_REPLY_CHARACTERS = 4_000
MOST_EMBEDDED = 3_000
"""How many memories with no stored vector are embedded for one reply. A core does a few hundred a second."""
MOST_VECTORS = 50_000
SHORTLIST = 600
MOST_WITH_ONE_TEXT = 3
STEM_LETTERS = 5

__all__ = ["MAX_REPLY_CHARACTERS", "Among", "Lead", "Search", "search", "size_of"]


class Lead(NamedTuple):
    """It has no text, so a page may keep it even if the memory is erased."""

    run: str
    version: str
    score: float
    start: int
    end: int
    """Where the reply comes closest to the memory."""
    users: int
    """How many users have a memory with the same text."""


@dataclass(frozen=True)
class Search:
    leads: list[Lead]
    """The likeliest comes first."""
    size: Size
    compared: int
    """How many texts were compared with the reply by meaning."""

    @property
    def is_partial(self) -> bool:
        return self.compared < self.size.texts

    @property
    def coverage(self) -> str:
        """What was searched, in a sentence or two."""
        whose = f" of {plural(self.size.users, 'user')}" if self.size.users > 1 else ""
        every = f"{plural(self.size.texts, 'distinct memory')}{whose}, past ones included"
        if not self.is_partial:
            return f"Searched {every}, by meaning."
        advice = " Name the user to search all of theirs by meaning." if self.size.users > 1 else ""
        return (
            f"Searched {every}, by their words, and {self.compared:,} of them by meaning. "
            f"One that shares no word with the reply may be missed.{advice}"
        )


def size_of(workspace: Workspace, among: Among) -> int:
    """How many texts there are to search. It changes when an earlier search is out of date."""
    return blame.size(database_of(workspace), among, "").texts


def search(workspace: Workspace, among: Among, reply: str) -> Search:
    """It runs models, so the caller must hold no lease."""
    _check(reply)
    from memcore.services.blaming import ranking  # slow to import

    database, embedder = database_of(workspace), ranking.embedder_for(reply)
    with database.lease():
        size = blame.size(database, among, embedder)
        if among.user is not None and not size.users:
            raise InputError(f'The project "{among.project}" has no user "{among.user}".')
        memories: dict[str, bytes | None] = {}
        embeds_all = size.texts - size.with_vectors <= MOST_EMBEDDED
        if size.with_vectors <= MOST_VECTORS:
            memories = blame.texts(database, among, embedder, only_with_vectors=not embeds_all)
        if len(memories) < size.texts:
            memories |= blame.texts_with_words(database, among, embedder, _stems(reply), SHORTLIST)
    matches = ranking.rank(reply, memories)
    holders = blame.holders(database, among, [match.text for match in matches], MOST_WITH_ONE_TEXT)
    leads = [
        Lead(holder.run, holder.version, match.score, match.start, match.end, holder.users)
        for match in matches
        for holder in holders
        if holder.text == match.text
    ]
    return Search(leads, size, len(memories))


def _check(reply: str) -> None:
    if not words.split(reply):
        raise InputError("The reply has no words. Give what the assistant said.")
    if len(reply) > MAX_REPLY_CHARACTERS:
        raise InputError(
            f"The reply has {len(reply):,} characters, and the most is {MAX_REPLY_CHARACTERS:,}. "
            "Give only the part that was wrong."
        )


def _stems(reply: str) -> set[str]:
    """The first letters of each word and of its root, so that "sold" finds both itself and "selling"."""
    found = {*words.terms(reply), *words.weighty_words(reply)}
    return {word[:STEM_LETTERS] for word in found if len(word) > 2 or not word.isascii()}
