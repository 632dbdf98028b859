"""Times importing 1,000 and 10,000 users with no audit. It leaves the larger database, for the other benchmarks.

python -m benchmarks.importing FOLDER
"""

import json
import resource
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import crowd
from memcore.store.database import Database

MEMLENS = Path(sys.executable).with_name("memlens")


def measure(users: int, folder: Path) -> float:
    log, database = folder / f"crowd-{users}.jsonl", folder / f"crowd-{users}.duckdb"
    crowd.write_log(users, log)
    database.unlink(missing_ok=True)
    start = time.monotonic()
    command = [MEMLENS, "import", log, "--project", crowd.PROJECT, "--db", database, "--no-audit"]
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    seconds, used = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(
        json.dumps({"users": users, "seconds": round(seconds, 1), "peak_megabytes": used.ru_maxrss >> 10}), flush=True
    )
    return seconds


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    small, large = measure(1_000, folder), measure(10_000, folder)
    print(json.dumps({"ratio": round(large / small, 1)}))
    crowd.pretend_to_audit(Database(folder / "crowd-10000.duckdb"))
