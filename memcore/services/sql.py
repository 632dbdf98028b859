"""Read-only SQL queries from users."""

from memcore.model.sql import MAX_ROWS, MAX_SECONDS, Table
from memcore.services.workspace import Workspace, database_of
from memcore.store import sandbox
from memcore.store.examples import EXAMPLES


class Console:
    examples = EXAMPLES
    """Queries to start from, by title."""

    def __init__(self, workspace: Workspace) -> None:
        self._database = database_of(workspace)

    def schema(self) -> dict[str, list[tuple[str, str]]]:
        return sandbox.schema(self._database)

    def query(self, sql: str, *, seconds: float = MAX_SECONDS, rows: int = MAX_ROWS) -> Table:
        return sandbox.query(self._database, sql, seconds=seconds, rows=rows)
