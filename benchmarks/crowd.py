"""A project of many invented users, for timing. `python -m benchmarks.crowd USERS FILE` writes its log of events."""

import json
import random
import sys
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

from memcore.model.findings import LOCAL_JUDGE, LOCAL_JUDGE_VERSION
from memcore.store.database import Database

PROJECT, MEMORIES_PER_USER = "crowd", 50
START = datetime(2026, 1, 5)
VERBS = ("bought", "sold", "repaired", "painted", "borrowed", "lost", "found", "ordered", "returned", "inherited")
THINGS = ("kayak", "cello", "ladder", "telescope", "tent", "kettle", "loom", "scooter", "camera", "bookcase", "drill")
COLOURS = ("green", "red", "second-hand", "wooden", "folding", "heavy", "small", "antique")
PLACES = ("Hull", "Porto", "Graz", "Lund", "Cork", "Ghent", "Turku", "Split", "Basel", "Leiden", "Bergen", "Nantes")


def events(user: int) -> Iterator[dict[str, object]]:
    """A message and a memory on each of 50 days, under four releases."""
    chance = random.Random(user)
    for number in range(MEMORIES_PER_USER):
        verb, colour, thing, place = map(chance.choice, (VERBS, COLOURS, THINGS, PLACES))
        fact = f"{verb} a {colour} {thing} in {place} for {chance.randrange(20, 900)} euros"
        at = START + timedelta(days=2 * number, seconds=chance.randrange(86_400))
        shared = {"user": f"user-{user}", "at": at.isoformat(), "metadata": {"release": f"1.{number // 13}"}}
        yield shared | {"type": "message", "role": "user", "text": f"Last week I {fact}. Was that sensible?"}
        yield shared | {"type": "add", "id": f"{chance.getrandbits(128):032x}", "text": f"User {fact}"}


def write_log(users: int, file: Path) -> None:
    with file.open("w") as lines:
        lines.writelines(json.dumps(event) + "\n" for user in range(users) for event in events(user))


def pretend_to_audit(database: Database) -> None:
    """Stores as many rows as an audit would, with a tenth of the memories flagged at random. A real one takes days."""
    with database.transaction() as connection:
        connection.execute(f"""
            CREATE TEMPORARY TABLE drawn AS
            SELECT v.*, hash(run, v.id) % 40 AS lot FROM versions v JOIN users USING (run) WHERE project = '{PROJECT}';
            INSERT INTO audits BY NAME
            SELECT id AS run, '{LOCAL_JUDGE}' AS judge, '{LOCAL_JUDGE_VERSION}' AS version, steps, release, created_at
            FROM runs WHERE project = '{PROJECT}';
            INSERT INTO judgements BY NAME
            SELECT run, 'check' AS source, '{LOCAL_JUDGE}' AS judge, unnest(['support', 'upkeep']) AS measure,
                   id AS item, step,
                   CASE WHEN lot < 3 THEN 'flagged' WHEN lot = 9 THEN 'unchecked' ELSE 'supported' END AS verdict,
                   1 AS weight, false AS must_not_store, false AS in_gold, false AS doubtful_gold, 0.1 AS risk
            FROM drawn;
            INSERT INTO findings BY NAME
            SELECT run, md5(run || id)[:12] AS id, 'check' AS source, '{LOCAL_JUDGE}' AS judge, step, id AS version,
                   ['fabricated', 'wrong_number', 'stale', 'junk'][lot::INTEGER + 1] AS kind,
                   if(lot = 2, 'updating', 'extraction') AS stage, 0.5 + hash(id, run) % 50 / 100 AS risk,
                   'Drawn by lot.' AS reason, [] AS words, [] AS evidence, [] AS related
            FROM drawn WHERE lot < 4;
        """)


if __name__ == "__main__":
    write_log(int(sys.argv[1]), Path(sys.argv[2]))
