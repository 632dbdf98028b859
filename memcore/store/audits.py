"""Writes and reads audits. They are derived from a trace, so a judge's new audit replaces its old one."""

from collections.abc import Collection
from datetime import UTC, datetime

from memcore.model.errors import DatabaseError
from memcore.model.findings import Audit, Finding, Judgement
from memcore.model.version import __version__
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, as_list, insert, select, tuples

TABLES = ("audits", "judgements", "findings")


def save(database: Database, run: str, audit: Audit) -> None:
    header = {"judge": audit.judge, "version": audit.version, "steps": audit.steps, "release": __version__}
    tables = {
        "audits": [header | {"created_at": datetime.now(UTC).replace(tzinfo=None)}],
        "judgements": [judgement.model_dump() for judgement in audit.judgements],
        "findings": [finding.model_dump() | {"id": finding.id} for finding in audit.findings],
    }
    with database.transaction() as connection:
        if not connection.execute("SELECT 1 FROM runs WHERE id = ?", [run]).fetchall():
            raise DatabaseError(f"Run {run} was deleted while it was being audited.")
        for table, rows in tables.items():
            connection.execute(f"DELETE FROM {table} WHERE run = ? AND judge = ?", [run, audit.judge])
            insert(connection, table, (row | {"run": run} for row in rows))


def versions(database: Database, run: str) -> dict[str, str]:
    """Maps each judge that has audited the run to that judge's version."""
    return dict(tuples(database, "SELECT judge, version FROM audits WHERE run = ?", run))


def findings(database: Database, run: str) -> list[Finding]:
    query = "SELECT * EXCLUDE (run, id) FROM findings WHERE run = ? ORDER BY step, rowid"
    return [Finding(**row) for row in select(database, query, run)]


def memories_with_secrets(database: Database, run: str) -> list[str]:
    query = """
        SELECT DISTINCT versions.fact ->> 'text' FROM findings
        JOIN versions ON versions.run = findings.run AND versions.id = findings.version
        WHERE findings.run = ? AND findings.kind = 'secret'
    """
    return [text for (text,) in tuples(database, query, run)]


def judgements(database: Database, run: str, items: Collection[str] | None = None) -> list[Judgement]:
    """Returns the run's judgements, or only those on `items`."""
    only, values = ("true", []) if items is None else (f"item {IN_LIST}", [as_list(items)])
    query = f"SELECT * EXCLUDE (run) FROM judgements WHERE run = ? AND {only} ORDER BY step, rowid"
    return [Judgement(**row) for row in select(database, query, run, *values)]


def verdicts(database: Database, run: str, judge: str) -> list[tuple[str, int, str]]:
    """The measure, step and verdict of each judged item, except claims that must not be stored."""
    query = """
        SELECT measure, step, verdict FROM judgements
        WHERE run = ? AND judge = ? AND verdict <> 'unchecked' AND NOT must_not_store ORDER BY step, rowid
    """
    return tuples(database, query, run, judge)


def tallies(database: Database, run: str) -> dict[Judgement, int]:
    """Counts the judgements that differ only in item, step and risk. Scores need no more than these counts."""
    query = """
        SELECT * EXCLUDE (run, item, step, risk), count(*) AS count FROM judgements WHERE run = ?
        GROUP BY ALL ORDER BY min(step), judge
    """
    counts = ((row.pop("count"), row) for row in select(database, query, run))
    return {Judgement(**row, item="", step=0): count for count, row in counts}
