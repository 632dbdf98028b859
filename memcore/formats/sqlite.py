"""The tables of an SQLite file."""

import shutil
import sqlite3
import tempfile
from collections.abc import Collection
from contextlib import closing
from pathlib import Path

from memcore.formats.context import Context
from memcore.formats.document import Node
from memcore.formats.sources import Source
from memcore.model.errors import InputError

Tables = dict[str, list[Node]]


def recognises(source: Source) -> bool:
    return source.head.startswith(b"SQLite format 3\0")


def read(source: Source, context: Context, wanted: Collection[str]) -> Tables:
    """Returns the wanted tables that exist. It reads a copy, since SQLite may write to a file even to read it."""
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, "copy")).write_bytes(source.content())
        for suffix in ("-wal", "-journal"):
            if source.path and (beside := Path(f"{source.path}{suffix}")).is_file():
                shutil.copyfile(beside, f"{copy}{suffix}")
        try:
            with closing(sqlite3.connect(copy)) as connection:
                connection.row_factory = sqlite3.Row
                names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
                return {
                    name: [
                        Node(dict(row), f"{source.name}, {name}, row {number}", context=context)
                        for number, row in enumerate(connection.execute(f"SELECT * FROM {name} ORDER BY rowid"), 1)
                    ]
                    for name in wanted
                    if name in names
                }
        except sqlite3.Error as error:
            raise InputError(f"{source.name}: the SQLite file is damaged ({error})") from None
