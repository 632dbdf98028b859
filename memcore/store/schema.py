"""Numbered, forward migrations. A released one is never edited: a change is a new file."""

from functools import cache
from pathlib import Path

from duckdb import DuckDBPyConnection

from memcore.model.errors import DatabaseError

ERASING = "erasing"
"""A key in the table `memlens`, which is set from an erasure's commit until the file has been rewritten."""


@cache
def migrations() -> list[str]:
    files = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
    return [file.read_text(encoding="utf-8") for file in files]


def migrate(connection: DuckDBPyConnection, path: Path, to: int | None = None) -> None:
    """Brings a new or older database up to date, or to the version `to`, wholly or not at all."""
    found, current = _version(connection, path), to or len(migrations())
    if found > current:
        raise DatabaseError(
            f"{path} was written by a newer MemLens (schema {found}; this release knows {current}). "
            "Upgrade MemLens to open it."
        )
    if found == current:
        return
    connection.begin()
    connection.execute("CREATE TABLE IF NOT EXISTS memlens (key VARCHAR PRIMARY KEY, value VARCHAR NOT NULL)")
    for script in migrations()[found:current]:
        connection.execute(script)
    connection.execute("INSERT OR REPLACE INTO memlens VALUES ('schema_version', ?)", [str(current)])
    connection.commit()


def is_current(connection: DuckDBPyConnection, path: Path) -> bool:
    return _version(connection, path) >= len(migrations())


def _version(connection: DuckDBPyConnection, path: Path) -> int:
    tables = {name for (name,) in connection.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
    if not tables:
        return 0
    if "memlens" in tables:
        query = "SELECT try_cast(value AS INTEGER) FROM memlens WHERE key = 'schema_version'"
        match connection.execute(query).fetchall():
            case [(int(version),)]:
                return version
    raise DatabaseError(f"{path} is a database, but not one of MemLens's. Choose another file with --db.")
