"""Mem0's `history.db`, from its Python or its TypeScript build."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from memcore.model.errors import InputError
from memcore.model.history import History, in_order
from memcore.readers.context import Context
from memcore.readers.document import Node
from memcore.readers.sources import Source
from memcore.readers.systems.log import Logs
from memcore.readers.systems.mem0 import SYSTEM, action_of

TABLES = ("history", "memory_history")


def recognises(source: Source) -> bool:
    return source.head.startswith(b"SQLite format 3\0")


def read(source: Source, context: Context) -> list[History]:
    logs = Logs("Mem0 history.db")
    timed = [(row.optional_moment("updated_at", "created_at"), row) for row in _rows(source, context)]
    for at, row in sorted(timed, key=lambda each: in_order(each[0])):
        logs.of(row, SYSTEM, source.stem).change(
            row,
            action=action_of(row["event" if row.has("event") else "action"]),
            id=row.optional_text("memory_id"),
            text=row.optional_text("new_memory", "new_value"),
            previous=row.optional_text("old_memory", "previous_value"),
            at=at,
        )
    return logs.histories()


def _rows(source: Source, context: Context) -> list[Node]:
    """From a copy, since SQLite may write to a file, or beside it, even to read it."""
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "copy")).write_bytes(source.content())
        for suffix in ("-wal", "-journal"):
            if source.path and (beside := Path(f"{source.path}{suffix}")).is_file():
                shutil.copyfile(beside, f"{copy}{suffix}")
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.row_factory = sqlite3.Row
                tables = {
                    row["name"] for row in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                }
                if not (table := next((name for name in TABLES if name in tables), None)):
                    raise InputError(f"{source.name}: this SQLite file has no history table, so it is not Mem0's")
                if "messages" in tables:
                    [(kept,)] = connection.execute("SELECT count(*) FROM messages")
                    context.skip("Messages, of which Mem0 keeps only the last few", source.name, kept)
                rows = connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
        except sqlite3.Error as error:
            raise InputError(f"{source.name}: the SQLite file is damaged ({error})") from None
    return [Node(dict(row), f"{source.name}, row {number}", context=context) for number, row in enumerate(rows, 1)]
