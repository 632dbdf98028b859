"""Writes and reads audits. They are derived from a trace, so a judge's new audit replaces its old one."""

import base64
from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from memcore.model.errors import DatabaseError
from memcore.model.findings import Audit, Finding, Judgement, Readings
from memcore.model.run import Run
from memcore.model.version import __version__
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, Row, as_list, insert, select, tuples

REPLACED = ("audits", "judgements", "findings", "meanings")
TABLES = (*REPLACED, "readings")


def edition(database: Database, run: str) -> object:
    """A value that changes when a person is erased from the run, or when it is deleted and made again."""
    return editions(database, [run]).get(run)


def editions(database: Database, runs: Collection[str]) -> dict[str, object]:
    query = f"SELECT id, (created_at, erasures) FROM runs LEFT JOIN spaces ON run = id WHERE id {IN_LIST}"
    return dict(tuples(database, query, as_list(runs)))


def save_unless_erased(database: Database, run: str, audit: Audit, edition_read: object) -> None:
    """An audit quotes its run, so one that began before an erasure would bring the erased words back."""
    with database.transaction():
        if edition(database, run) not in (edition_read, None):
            raise DatabaseError(f"Something was erased from run {run} while it was being audited. Audit it again.")
        save(database, run, audit)


def save(database: Database, run: str, audit: Audit) -> None:
    save_all(database, audit.judge, {run: audit})


def save_all(database: Database, judge: str, audits: Mapping[str, Audit]) -> None:
    """Stores one judge's audits, by run. A statement's fixed cost is high, so all the runs share each one."""
    with database.transaction() as connection:
        can_grow = dict(tuples(database, f"SELECT id, id = conversation FROM runs WHERE id {IN_LIST}", as_list(audits)))
        if deleted := audits.keys() - can_grow.keys():
            raise DatabaseError(f"Run {min(deleted)} was deleted while it was being audited.")
        rows = {run: _rows(audit) for run, audit in audits.items()}
        for table in REPLACED:
            connection.execute(f"DELETE FROM {table} WHERE run {IN_LIST} AND judge = ?", [as_list(audits), judge])
            insert(connection, table, (row | {"run": run} for run in rows for row in rows[run][table]))
        _keep(database, judge, {run: audit.readings if can_grow[run] else {} for run, audit in audits.items()})


def _keep(database: Database, judge: str, by_run: Mapping[str, Readings]) -> None:
    """Writes only what has changed, since a grown run's readings are large, and nearly all stored already."""
    query = f"SELECT (run, digest, output), rowid FROM readings WHERE run {IN_LIST} AND judge = ?"
    with database.transaction() as connection:
        stored = dict(tuples(database, query, as_list(by_run), judge))
        new = [
            {"run": run, "judge": judge, "digest": digest, "output": output}
            for run, wanted in by_run.items()
            for digest, output in wanted.items()
            if stored.pop((run, digest, output), None) is None
        ]
        if unused := list(stored.values()):
            connection.execute("DELETE FROM readings WHERE rowid IN (SELECT unnest(?::JSON::BIGINT[]))", [str(unused)])
        insert(connection, "readings", new)


def _rows(audit: Audit) -> dict[str, list[Row]]:
    header = {"judge": audit.judge, "version": audit.version, "steps": audit.steps, "release": __version__}
    return {
        "audits": [header | {"created_at": datetime.now(UTC).replace(tzinfo=None)}],
        "judgements": [judgement.model_dump() for judgement in audit.judgements],
        "findings": [finding.model_dump() | {"id": finding.id} for finding in audit.findings],
        "meanings": [
            meaning.model_dump() | {"judge": audit.judge, "vector": base64.b64decode(meaning.vector)}
            for meaning in audit.meanings
        ],
    }


def steps_audited(database: Database, runs: Collection[str], judge: str) -> dict[str, int]:
    """How many steps the judge's audit covers, for each of the runs that has one."""
    query = f"SELECT run, steps FROM audits WHERE run {IN_LIST} AND judge = ?"
    return dict(tuples(database, query, as_list(runs), judge))


def readings(database: Database, run: Run, judge: str, version: str) -> Readings:
    """What the same judge read in the run when it was shorter. An audit of the same steps starts afresh."""
    query = """
        SELECT digest, output FROM readings WHERE run = $1 AND judge = $2
        AND EXISTS (FROM audits WHERE run = $1 AND judge = $2 AND version = $3 AND release = $4 AND steps < $5)
    """
    return dict(tuples(database, query, run.id, judge, version, __version__, run.steps))


def versions(database: Database, run: str) -> dict[str, str]:
    """Maps each judge that has audited the run to that judge's version."""
    return dict(tuples(database, "SELECT judge, version FROM audits WHERE run = ?", run))


def count_findings(database: Database, runs: Collection[str], judge: str) -> dict[str, int]:
    """How many findings, other than junk, the judge's checks made in each run that has any."""
    query = f"""
        SELECT run, count(*) FROM findings WHERE run {IN_LIST} AND source = 'check' AND judge = ? AND kind <> 'junk'
        GROUP BY run
    """
    return dict(tuples(database, query, as_list(runs), judge))


def findings(database: Database, run: str) -> list[Finding]:
    query = "SELECT * EXCLUDE (run, id) FROM findings WHERE run = ? ORDER BY step, rowid"
    return [Finding(**row) for row in select(database, query, run)]


def memories_with_secrets(database: Database, runs: Collection[str]) -> list[str]:
    query = f"""
        SELECT DISTINCT versions.text FROM findings
        JOIN versions ON versions.run = findings.run AND versions.id = findings.version
        WHERE findings.run {IN_LIST} AND findings.kind = 'secret'
    """
    return [text for (text,) in tuples(database, query, as_list(runs))]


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


def tallies(database: Database, runs: Collection[str]) -> dict[str, dict[Judgement, int]]:
    """For each run, counts the judgements that differ only in item, step and risk. Scores need no more than that."""
    query = f"""
        SELECT * EXCLUDE (item, step, risk), count(*) AS count FROM judgements WHERE run {IN_LIST}
        GROUP BY ALL ORDER BY min(step), judge
    """
    counts: dict[str, dict[Judgement, int]] = {run: {} for run in runs}
    for row in select(database, query, as_list(runs)):
        run, count = row.pop("run"), row.pop("count")
        counts[run][Judgement(**row, item="", step=0)] = count
    return counts
