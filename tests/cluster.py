"""A real Dask scheduler and its workers, each a process that listens on loopback only.

Also what the tests of workers compare.
"""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from memcore.services.workspace import database_of
from memcore.store import audits, writing
from memcore.store.rows import tuples
from tests.helpers import talk

ON_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")

IN_SHORTEST_PIECES = """
from memcore.fronts.cli import main
from memcore.services.spreading import backlog, writer
writer.PIECE_SECONDS = writer.PIECE_SECONDS_PER_STEP = backlog.BATCH_COST = 0
main()
"""


def long_talk(id):
    """Three windows of messages, with facts that change from one to the next, and then a question."""
    facts = {
        1: "I keep bees.",
        2: "I live in Hull.",
        40: "I moved to Leeds.",
        41: "I keep bees.",
        66: "I play the oboe.",
    }
    turns = (f"2024-0{1 + n // 20}-01 {id.title()}: {facts.get(n, 'Thanks!')}" for n in range(70))
    return talk(*turns, ask=[f"Where does {id.title()} live?"], id=id)


def contents(workspace):
    """Every row that a replay or an audit stores, but for the times."""
    columns = dict.fromkeys((*writing.RUN_TABLES, *audits.TABLES), "*")
    columns |= {"audits": "* EXCLUDE (created_at)", "runs": "* EXCLUDE (created_at, seconds)"}
    query = "SELECT {} FROM {} ORDER BY ALL"
    return {table: tuples(database_of(workspace), query.format(columns[table], table)) for table in columns}


class Loopback:
    def __init__(self, folder):
        self.folder, self.workers, self.scheduler = Path(folder), {}, None
        self._file = self.folder / "scheduler.json"

    def start_scheduler(self):
        self.scheduler = self._start("scheduler", "dask_scheduler", "--port", "0")

    def add_worker(self, *options):
        """It has no nanny, so it stays dead once it is killed."""
        name = f"worker-{len(self.workers) + 1}"
        own = ("--name", name, "--nthreads", "1", "--no-nanny", "--memory-limit", "0", "--local-directory", self.folder)
        self.workers[name] = self._start(name, "dask_worker", *own, *options)

    @property
    def address(self):
        while not (self._file.exists() and self._file.read_text().endswith("}")):
            assert self.scheduler.poll() is None, (self.folder / "scheduler.log").read_text()
            time.sleep(0.05)
        return json.loads(self._file.read_text())["address"]

    def _start(self, name, module, *options):
        command = [sys.executable, "-m", f"distributed.cli.{module}", "--scheduler-file", self._file, *ON_LOOPBACK]
        with (self.folder / f"{name}.log").open("w") as log:
            return subprocess.Popen([*command, *options], stdout=log, stderr=log)


@contextmanager
def loopback(folder, workers):
    cluster = Loopback(folder)
    try:
        cluster.start_scheduler()
        for _ in range(workers):
            cluster.add_worker()
        yield cluster
    finally:
        for process in filter(None, (*cluster.workers.values(), cluster.scheduler)):
            process.kill()
            process.wait()
