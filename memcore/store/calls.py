"""A run's calls to a large model. Each call is stored when it ends, and then serves as a cache for every run."""

import logging
from dataclasses import dataclass

from memcore.model.calls import Call
from memcore.model.errors import LockedError
from memcore.store.database import Database
from memcore.store.reading import END
from memcore.store.rows import insert, select

log = logging.getLogger(__name__)

RETRIES = 40
TEXTS = ("instructions", "data", "reply", "reasoning")


@dataclass(frozen=True)
class Ledger:
    database: Database
    run: str

    def find(self, key: str) -> Call | None:
        query = "SELECT * EXCLUDE (run) FROM calls WHERE key = ? ORDER BY failure IS NULL DESC, created_at DESC LIMIT 1"
        return next((Call(**row) for row in select(self.database, query, key)), None)

    def record(self, call: Call) -> None:
        """The reply has been paid for, so this keeps retrying while another program has the file open."""
        for _ in range(RETRIES):
            try:
                return self._record(call)
            except LockedError:
                log.warning("A reply is waiting to be stored. Close the program that has %s open.", self.database.path)
        return self._record(call)

    def _record(self, call: Call) -> None:
        """A step that is repeated, as after a resume, does not record its reply twice."""
        listed = "FROM calls WHERE run = ? AND key = ? AND first_step = ? AND failure IS NULL"
        with self.database.transaction() as connection:
            is_listed = call.cached and connection.execute(listed, [self.run, call.key, call.first_step]).fetchall()
            if not is_listed and connection.execute("FROM runs WHERE id = ?", [self.run]).fetchall():
                insert(connection, "calls", [call.model_dump() | {"run": self.run}])


def of_run(database: Database, run: str, first: int = 0, last: int = END, *, with_texts: bool = False) -> list[Call]:
    """Returns the calls made for steps `first` to `last`."""
    texts = ", ".join(f"{name if with_texts else repr('')} AS {name}" for name in TEXTS)
    query = f"""
        SELECT * EXCLUDE (run) REPLACE ({texts}) FROM calls
        WHERE run = ? AND last_step >= ? AND first_step <= ? ORDER BY first_step, created_at
    """
    return [Call(**row) for row in select(database, query, run, first, last)]


def whole(database: Database, run: str, id: str) -> Call | None:
    """Returns one call, including its prompt and reply."""
    rows = select(database, "SELECT * EXCLUDE (run) FROM calls WHERE run = ? AND id = ?", run, id)
    return next((Call(**row) for row in rows), None)


def server_of(database: Database, run: str) -> str | None:
    """Returns the server that gave the run its first reply."""
    query = "SELECT server FROM calls WHERE run = ? AND reply <> '' ORDER BY created_at LIMIT 1"
    return next((row["server"] for row in select(database, query, run)), None)
