"""A run as one file: a zip of its rows in each table, as Parquet, and a note of their schema's version."""

import io
import json
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from memcore.model.errors import InputError
from memcore.store import audits, bookmarks, calls, catalogue, kept, labels, queues, schema, writing
from memcore.store.database import Database
from memcore.store.files import CONFIG
from memcore.store.reading import Trace
from memcore.store.rows import insert_arrow

MANIFEST = "memlens.json"
MAX_UNPACKED_BYTES = 4 * 2**30
VIEWS = ("units", "sources", "answers", "candidates", "items")
RUN_READERS = (audits.findings, audits.judgements, calls.of_run, queues.of_run, bookmarks.of_run, labels.history)
_KEY = "(SELECT conversation FROM runs WHERE id = $1)"
ROWS_OF_A_RUN = {
    "runs": "id = $1",
    "conversations": f"key = {_KEY}",
    **dict.fromkeys(writing.CONVERSATION_TABLES, f"conversation = {_KEY}"),
    **dict.fromkeys((*writing.TABLES_BY_RUN, "queues"), "run = $1"),
    "queued": "queue IN (SELECT id FROM queues WHERE run = $1)",
    "kept_questions": f"root = (SELECT {kept.ROOT} FROM runs WHERE id = $1)",
    "labels": "item IN (SELECT key FROM items WHERE run = $1)",
}


@dataclass(frozen=True)
class Bundle:
    file: str
    run: str
    conversation: str
    schema: int
    tables: Mapping[str, Any]
    """Arrow tables, by name."""

    def count(self, table: str) -> int:
        return len(self.tables.get(table, ()))


def write(trace: Trace, *, with_views: bool = False) -> bytes:
    """Including the views makes the file easier to analyse. It can be imported either way."""
    from pyarrow import parquet

    run, content = trace.run, io.BytesIO()
    wanted = ROWS_OF_A_RUN | dict.fromkeys(VIEWS if with_views else (), "run = $1")
    with zipfile.ZipFile(content, "w") as archive:
        manifest = {"schema": len(schema.migrations()), "run": run.id, "conversation": run.conversation}
        archive.writestr(MANIFEST, json.dumps(manifest))
        for name, table in _tables(trace.database, run.id, wanted).items():
            parquet.write_table(table, packed := io.BytesIO(), compression="zstd")
            archive.writestr(f"{name}.parquet", packed.getvalue())
    return content.getvalue()


def recognises(head: bytes) -> bool:
    """The manifest comes first, so its name is in the zip's first header."""
    return head.startswith(b"PK") and head[30:].startswith(MANIFEST.encode())


def read(content: bytes, file: str) -> Bundle:
    from pyarrow import parquet

    with _reporting_damage(file), zipfile.ZipFile(io.BytesIO(content)) as archive:
        _limit(sum(entry.file_size for entry in archive.infolist()), file)
        manifest = json.loads(archive.read(MANIFEST))
        if manifest["schema"] > len(schema.migrations()):
            raise InputError(f"{file}: it was exported by a newer MemLens. Upgrade MemLens to open it.")
        names = [name.removesuffix(".parquet") for name in archive.namelist() if name != MANIFEST]
        parts = {
            name: parquet.ParquetFile(io.BytesIO(archive.read(f"{name}.parquet")))
            for name in names
            if name in ROWS_OF_A_RUN
        }
        groups = (part.metadata.row_group(i) for part in parts.values() for i in range(part.num_row_groups))
        _limit(sum(group.total_byte_size for group in groups), file)
        tables = {name: part.read() for name, part in parts.items()}
        return Bundle(file, str(manifest["run"]), str(manifest["conversation"]), int(manifest["schema"]), tables)


def add(database: Database, bundle: Bundle, project: str | None = None) -> int:
    """Returns how many labels were new. A stored run gains only labels, queues, bookmarks and kept questions.

    A new run goes into `project` or, by default, into the one that it was exported from.
    """
    with _unpacked(bundle) as imported:
        run, given = imported.run, labels.history(imported.database, bundle.run)
        tables = _tables(imported.database, run.id, ROWS_OF_A_RUN)
    with database.transaction() as connection:
        known = catalogue.list_runs(database, only=run.id)
        if known and known[0].steps != run.steps:
            raise InputError(
                f"{bundle.file}: this run is already stored with {known[0].steps:,} steps, and the file has "
                f"{run.steps:,}. Delete the stored run, or import into another database."
            )
        new = {"queued": "queue NOT IN (SELECT id FROM queues)"}
        new |= {table: f"id NOT IN (SELECT id FROM {table})" for table in ("queues", "bookmarks", "kept_questions")}
        if not known:
            new |= dict.fromkeys(writing.CONVERSATION_TABLES, "conversation NOT IN (SELECT key FROM conversations)")
            new |= {"conversations": "key NOT IN (SELECT key FROM conversations)"}
            new = dict.fromkeys(("runs", *writing.TABLES_BY_RUN), "true") | new
        for name, condition in new.items():
            insert_arrow(connection, name, tables[name], condition)
        if project and not known:
            connection.execute("UPDATE runs SET project = ? WHERE id = ?", [project, run.id])
        return labels.add(database, given)


@contextmanager
def _unpacked(bundle: Bundle) -> Iterator[Trace]:
    """Loads the bundle into a temporary database, migrates it and reads it all, so no fault reaches the real one."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bundle.duckdb")
        with _reporting_damage(bundle.file):
            with duckdb.connect(path, config=CONFIG) as connection:
                schema.migrate(connection, path, to=max(1, bundle.schema))
                for name, table in bundle.tables.items():
                    insert_arrow(connection, name, table)
            database = Database(path)
            with database.lease():
                [run] = catalogue.list_runs(database, only=bundle.run)
                trace = Trace(database, run)
                whole = trace.snapshot()
                if len(whole.script) != run.steps or len(list(whole.asked())) != len(whole.answers):
                    raise ValueError("some of its steps are missing")
                trace.events()
                for read_all in RUN_READERS:
                    read_all(database, run.id)
                kept.of_root(database, run.root)
        yield trace


def _tables(database: Database, run: str, conditions: Mapping[str, str]) -> dict[str, Any]:
    with database.lease() as connection:
        return {
            name: connection.sql(f"FROM {name} WHERE {condition}", params=[run]).to_arrow_table()
            for name, condition in conditions.items()
        }


def _limit(size: int, file: str) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"{file}: it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GB")


@contextmanager
def _reporting_damage(file: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, KeyError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error, duckdb.Error) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{file}: this exported run is damaged ({cause}). Export it again.") from None
