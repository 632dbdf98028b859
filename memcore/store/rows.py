"""Rows in and out, as dictionaries, tuples or records."""

import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from duckdb import DuckDBPyConnection

from memcore.model.record import Record
from memcore.store.database import Database

Row = dict[str, Any]
IN_LIST = "IN (SELECT unnest(?::JSON::VARCHAR[]))"
"""Its parameter is `as_list(values)`, because DuckDB binds a long Python list very slowly."""
Value = TypeVar("Value", bound=Record)


def as_list(values: Iterable[str]) -> str:
    return json.dumps(list(values))


def select(database: Database, query: str, *values: object) -> list[Row]:
    with database.lease() as connection:
        cursor = connection.execute(query, values)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row, strict=True)) for row in cursor.fetchall()]


def insert(connection: DuckDBPyConnection, table: str, rows: Iterable[Row]) -> None:
    """Inserts through Arrow, which is a hundred times faster than row by row."""
    import pyarrow

    if batch := list(rows):
        insert_arrow(connection, table, pyarrow.Table.from_pylist(batch))


def insert_arrow(connection: DuckDBPyConnection, table: str, batch: Any, condition: str = "true") -> None:
    connection.register("batch", batch)
    connection.execute(f"INSERT INTO {table} BY NAME SELECT * FROM batch WHERE {condition}")
    connection.unregister("batch")


def update(connection: DuckDBPyConnection, table: str, assignments: str, rows: Iterable[Row]) -> None:
    """Updates the row with each of these rows' "id". `assignments` may use their other columns."""
    import pyarrow

    if batch := list(rows):
        connection.register("batch", pyarrow.Table.from_pylist(batch))
        connection.execute(f"UPDATE {table} SET {assignments} FROM batch WHERE {table}.id = batch.id")
        connection.unregister("batch")


def tuples(database: Database, query: str, *values: object) -> list[Any]:
    """Like `select`, but faster for thousands of rows, where building dictionaries would be most of the cost."""
    with database.lease() as connection:
        return connection.execute(query, values).fetchall()


class Parsed(Mapping[str, Value]):
    """Parses each record on first use, since a page shows only a few of a long run's thousands."""

    def __init__(self, rows: Iterable[tuple[str, str]], kind: type[Value]) -> None:
        """Each row is a key and its record's JSON."""
        self._rows, self._kind = dict(rows), kind
        self._parsed: dict[str, Value] = {}

    def __getitem__(self, key: str) -> Value:
        if key not in self._parsed:
            self._parsed[key] = self._kind.model_validate_json(self._rows[key])
        return self._parsed[key]

    def __contains__(self, key: object) -> bool:
        return key in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
