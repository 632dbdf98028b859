"""The process that `sandbox.query` starts. It reads a request on stdin, and writes a table or an error to stdout."""

import json
import sys
from contextlib import suppress
from decimal import Decimal
from typing import Any

import duckdb

DUCKDB_MEGABYTES = 1000
ADDRESS_MEGABYTES = 3000  # for the whole process, since DuckDB does not count all that it allocates
RESULT_MEGABYTES = 50
LOCKED_CONFIG: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "memory_limit": f"{DUCKDB_MEGABYTES}MB",
    "max_temp_directory_size": "0B",
    "threads": 2,
    "lock_configuration": True,
}
TOO_LARGE = "The query was stopped, because it needs too much memory."
MESSAGES = {
    duckdb.PermissionException: "SQL here cannot read or write files, or load extensions.",
    duckdb.OutOfMemoryException: TOO_LARGE,
    MemoryError: TOO_LARGE,
}


def answer(path: str, sql: str, rows: int) -> str:
    connection = duckdb.connect(path, read_only=True, config=LOCKED_CONFIG)
    statements = connection.extract_statements(sql)
    if len(statements) != 1 or statements[0].type not in (duckdb.StatementType.SELECT, duckdb.StatementType.EXPLAIN):
        return json.dumps({"error": "Give one query that only reads, such as SELECT, DESCRIBE or SUMMARIZE."})
    cursor = connection.execute(statements[0])
    found = cursor.fetchmany(rows + 1)
    table = {"columns": [column[0] for column in cursor.description], "rows": found[:rows], "is_cut": len(found) > rows}
    text = json.dumps(table, default=_plain, skipkeys=True)
    is_small = len(text) <= RESULT_MEGABYTES * 2**20
    return text if is_small else json.dumps({"error": f"The result is over {RESULT_MEGABYTES} MB. Select less."})


def _plain(value: object) -> object:
    if isinstance(value, bytes):
        return f"({len(value):,} bytes)"
    return float(value) if isinstance(value, Decimal) else str(value)


if __name__ == "__main__":
    with suppress(ImportError, ValueError):  # Windows has no such limit, and macOS refuses it
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_MEGABYTES * 2**20,) * 2)
    try:
        print(answer(**json.load(sys.stdin)))
    except (duckdb.Error, MemoryError) as error:
        print(json.dumps({"error": MESSAGES.get(type(error)) or str(error)[:1000]}))
