"""Tuned judges. Each has all its weights, so that it stays the same when a release changes the local judge."""

import json
from collections.abc import Mapping
from datetime import UTC, datetime

from memcore.inference.adapters import Adapter
from memcore.model.errors import InputError
from memcore.model.findings import TUNED_JUDGE
from memcore.model.judges import Trial, TunedJudge
from memcore.store.database import Database
from memcore.store.rows import insert, select

Calibration = Mapping[str, Mapping[str, float]]


def add(
    database: Database, version: str, trial: Trial, adapters: Mapping[str, Adapter], calibration: Calibration
) -> TunedJudge:
    """Stores a tuned judge, replacing any that has not been adopted."""
    with database.transaction() as connection:
        name = f"{TUNED_JUDGE}{1 + sum(judge.adopted for judge in every(database))}"
        connection.execute("DELETE FROM judges WHERE name = ?", [name])
        connection.execute("DELETE FROM adapters WHERE judge = ?", [name])
        now = datetime.now(UTC).replace(tzinfo=None)
        connection.execute(
            "INSERT INTO judges VALUES (?, ?, false, ?, ?, ?)",
            [name, version, now, trial.model_dump_json(), json.dumps(calibration)],
        )
        rows = (
            {"judge": name, "name": task, "base": each.base, "labels": json.dumps(each.labels), "weights": each.weights}
            for task, each in adapters.items()
        )
        insert(connection, "adapters", rows)
        return find(database, name)


def adopt(database: Database, name: str) -> TunedJudge:
    with database.transaction() as connection:
        connection.execute("UPDATE judges SET adopted = true WHERE name = ?", [name])
        return find(database, name)


def every(database: Database) -> list[TunedJudge]:
    """Lists the tuned judges, oldest first."""
    return [
        TunedJudge(**row | {"trial": json.loads(row["trial"]), "created_at": row["created_at"].replace(tzinfo=UTC)})
        for row in select(database, "SELECT * EXCLUDE (calibration) FROM judges ORDER BY created_at")
    ]


def find(database: Database, name: str) -> TunedJudge:
    known = {judge.name: judge for judge in every(database)}
    if name not in known:
        others = f"It has {', '.join(known)}." if known else '"memlens tune" makes one.'
        raise InputError(f'There is no tuned judge "{name}" in {database.path}. {others}')
    return known[name]


def weights(database: Database, name: str) -> tuple[dict[str, Adapter], Calibration]:
    [judge] = select(database, "SELECT calibration FROM judges WHERE name = ?", name)
    rows = select(database, "FROM adapters WHERE judge = ?", name)
    adapters = {row["name"]: Adapter(row["base"], json.loads(row["labels"]), row["weights"]) for row in rows}
    return adapters, json.loads(judge["calibration"])
