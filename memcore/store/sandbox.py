"""Running SQL that a user typed.

A read-only transaction still reads files, and one expression can outrun DuckDB's own limits. So the query runs in a
process that can be killed, on a copy of the database, with no way out to files or extensions.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from memcore.model.errors import InputError
from memcore.model.sql import MAX_ROWS, MAX_SECONDS, Table
from memcore.store.database import Database
from memcore.store.rows import select

_TWO_AT_A_TIME = threading.Semaphore(2)
_CHILD = Path(__file__).with_name("sandbox_child.py")


def query(database: Database, sql: str, *, seconds: float = MAX_SECONDS, rows: int = MAX_ROWS) -> Table:
    with _TWO_AT_A_TIME, tempfile.TemporaryDirectory() as folder:
        database.copy_quickly(copy := Path(folder, "trace.duckdb"))
        environment = {name: os.environ[name] for name in ("SYSTEMROOT", "PYTHONPATH", "HOME") if name in os.environ}
        try:
            done = subprocess.run(
                [sys.executable, "-P", _CHILD],
                input=json.dumps({"path": str(copy), "sql": sql, "rows": rows}).encode(),
                capture_output=True,
                timeout=seconds,
                env=environment,
                cwd=folder,
            )
        except subprocess.TimeoutExpired:
            raise InputError(
                f"The query was stopped after {seconds:g} seconds. Narrow it, perhaps to one run."
            ) from None
    if done.returncode:
        raise InputError("The query was stopped, because it needs too much memory.")
    if "error" in (reply := json.loads(done.stdout)):
        raise InputError(reply["error"])
    return Table(**reply)


def schema(database: Database) -> dict[str, list[tuple[str, str]]]:
    """The columns of each view, and then of each table, with their types."""
    listing = """
        SELECT table_name, list((column_name, data_type) ORDER BY ordinal_position) AS columns
        FROM information_schema.columns JOIN information_schema.tables USING (table_catalog, table_schema, table_name)
        GROUP BY table_name, table_type ORDER BY table_type DESC, table_name
    """
    return {row["table_name"]: row["columns"] for row in select(database, listing)}
