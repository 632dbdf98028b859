"""What has been received from running systems: which events, which users, and who holds which memory."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.record import digest
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, tuples


def live_id(system: str, name: str, project: str | None = None) -> str:
    """The id of a live run. It is also the key of the run's conversation, which has no content yet to hash."""
    return digest("live", system, name, *filter(None, [project]))


def claim_events(database: Database, events: Iterable[tuple[str, str]]) -> None:
    """Records (run, event key) pairs as received."""
    with database.transaction() as connection:
        insert(connection, "received", ({"run": run, "event": event} for run, event in events))


def received(database: Database, events: Collection[str]) -> dict[str, set[str]]:
    """Maps each of these event keys that was already received to the runs that hold it."""
    query = f"SELECT event, list(run) FROM received WHERE event {IN_LIST} GROUP BY event"
    return {event: set(runs) for event, runs in tuples(database, query, as_list(events))}


@dataclass(frozen=True)
class StoredUsers:
    """The users that new events may be about: a project's or, if none is named, a system's live ones."""

    database: Database
    project: str | None = None

    def names(self, system: str) -> list[str]:
        runs, value = self._runs(system)
        return [name for _, name in tuples(self.database, runs, value)]

    def holders(self, system: str, field: str, value: str) -> dict[str, bool]:
        """The users who have had a memory with this "id" or "text", and whether each still does."""
        runs, which = self._runs(system)
        query = f"""
            SELECT name, bool_or(e.version IS NULL) FROM ({runs}) r JOIN versions v USING (run)
            LEFT JOIN endings e ON e.run = v.run AND e.version = v.id
            WHERE {"foreign_id" if field == "id" else "text"} = ? GROUP BY name
        """
        return dict(tuples(self.database, query, which, value))

    def live_memories(self, users: Collection[str]) -> dict[str, list[tuple[str | None, str]]]:
        """The store's own id and the text of each of these users' live memories."""
        query = f"""
            SELECT name, list((foreign_id, text)) FROM users JOIN versions v USING (run)
            ANTI JOIN endings e ON e.run = v.run AND e.version = v.id WHERE project = ? AND name {IN_LIST} GROUP BY name
        """
        return dict(tuples(self.database, query, self.project, as_list(users)))

    def _runs(self, system: str) -> tuple[str, str]:
        """A query for each run and its user's name, and the query's parameter."""
        if self.project:
            return (
                "SELECT run, name FROM users JOIN runs r ON r.id = run WHERE r.project = ? AND origin NOT NULL",
                self.project,
            )
        query = f"""
            SELECT r.id AS run, c.id AS name FROM runs r JOIN conversations c ON c.key = r.conversation
            WHERE project = '{DEFAULT_PROJECT}' AND (origin -> 'live')::BOOLEAN AND (origin ->> 'system') = ?
        """
        return query, system


def texts(database: Database, run: str) -> set[str]:
    """Returns the texts of a live run's messages, searches and memories."""
    query = """
        SELECT text FROM messages WHERE conversation = $1
        UNION SELECT text FROM questions WHERE conversation = $1
        UNION SELECT text FROM versions WHERE run = $1
    """
    return {text.strip() for (text,) in tuples(database, query, run)}
