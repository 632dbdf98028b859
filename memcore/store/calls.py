"""A run's calls to a large model. Each call is stored when it ends, and then serves as a cache for every run."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from memcore.model.calls import Call
from memcore.model.errors import LockedError
from memcore.store.database import Database
from memcore.store.reading import END
from memcore.store.rows import IN_LIST, as_list, insert, select, tuples

log = logging.getLogger(__name__)

RETRIES = 40
TEXTS = ("instructions", "data", "reply", "reasoning", "response")


@dataclass(frozen=True)
class Ledger:
    database: Database
    run: str

    def find(self, key: str) -> Call | None:
        query = "SELECT * EXCLUDE (run) FROM calls WHERE key = ? ORDER BY failure IS NULL DESC, created_at DESC LIMIT 1"
        return next((Call(**row) for row in select(self.database, query, key)), None)

    def keys(self, server: str) -> set[str]:
        query = "SELECT DISTINCT key FROM calls WHERE server = ? AND failure IS NULL"
        return {key for (key,) in tuples(self.database, query, server)}

    def record(self, *calls: Call) -> None:
        """The replies have been paid for, so this keeps retrying while another program has the file open."""
        for _ in range(RETRIES):
            try:
                return self._record(calls)
            except LockedError:
                log.warning("A reply is waiting to be stored. Close the program that has %s open.", self.database.path)
        return self._record(calls)

    def _record(self, calls: Sequence[Call]) -> None:
        """A step that is repeated, as after a resume, does not record its reply twice."""
        query = f"SELECT key, first_step, failure FROM calls WHERE run = ? AND key {IN_LIST}"
        with self.database.transaction() as connection:
            cached = [call.key for call in calls if call.cached]
            listed = set(tuples(self.database, query, self.run, as_list(cached))) if cached else set()
            new = (call for call in calls if not (call.cached and (call.key, call.first_step, call.failure) in listed))
            if connection.execute("FROM runs WHERE id = ?", [self.run]).fetchall():
                insert(connection, "calls", (call.model_dump() | {"run": self.run} for call in new))


def of_run(
    database: Database, run: str, first: int = 0, last: int = END, *, with_texts: bool = False, task: str | None = None
) -> list[Call]:
    """Returns the calls made for steps `first` to `last`."""
    texts = ", ".join(f"{name if with_texts else repr('')} AS {name}" for name in TEXTS)
    query = f"""
        SELECT * EXCLUDE (run) REPLACE ({texts}) FROM calls
        WHERE run = ? AND last_step >= ? AND first_step <= ? AND task = coalesce(?, task)
        ORDER BY first_step, created_at
    """
    return [Call(**row) for row in select(database, query, run, first, last, task)]


def whole(database: Database, run: str, id: str) -> Call | None:
    """Returns one call, including its prompt and reply."""
    rows = select(database, "SELECT * EXCLUDE (run) FROM calls WHERE run = ? AND id = ?", run, id)
    return next((Call(**row) for row in rows), None)


def server_of(database: Database, run: str) -> str | None:
    """Returns the server that gave the run its first reply."""
    query = "SELECT server FROM calls WHERE run = ? AND reply <> '' ORDER BY created_at LIMIT 1"
    return next((row["server"] for row in select(database, query, run)), None)
