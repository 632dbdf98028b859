"""The commands with --cluster, on a real scheduler and real workers, and with --jobs."""

import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from memcore import Workspace
from memcore.services.spreading import writer
from tests.cluster import IN_SHORTEST_PIECES, contents, long_talk, loopback
from tests.endpoint import endpoint
from tests.helpers import memlens, rows, talk, write_lines
from tests.projects import log, said, stored


def chats(folder, *transcripts):
    return write_lines(folder / "chats.jsonl", *(each.conversation.model_dump(mode="json") for each in transcripts))


def on_one_machine(file):
    rows(memlens("replay", file, "--db", db := file.with_name("alone.duckdb"), "--jobs", 1))
    return contents(Workspace(db))


def until(condition):
    deadline = time.monotonic() + 300
    while not (value := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return value


def kill_a_busy_worker(cluster):
    from distributed import Client

    with Client(cluster.address, set_as_default=False) as client:
        address = until(lambda: next((each for each, tasks in client.processing().items() if tasks), None))
        cluster.workers[client.scheduler_info()["workers"][address]["name"]].kill()


@contextmanager
def under_way(workspace, *arguments):
    """A replay in a process of its own, once it has stored something."""
    command = [sys.executable, "-c", IN_SHORTEST_PIECES, "replay", "--db", workspace.path, *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: process.poll() is not None or any(run.steps for run in workspace.runs()))
            yield process
        finally:
            process.kill()


def test_a_cluster_that_loses_a_worker_stores_what_one_machine_does(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "PIECE_SECONDS", 0)
    monkeypatch.setattr(writer, "PIECE_SECONDS_PER_STEP", 0)
    file = chats(tmp_path, long_talk("ola"), talk("Ola: I keep bees."))
    with ThreadPoolExecutor() as background, loopback(tmp_path, workers=2) as cluster:
        expected = on_one_machine(file)
        killed = background.submit(kill_a_busy_worker, cluster)
        printed = rows(memlens("replay", file, "--db", workspace.path, "--cluster", cluster.address))
        killed.result()
    assert [(run["conversation"], run["audited"]) for run in printed] == [("ola", True), ("chat", True)]
    assert expected["versions"] and expected["judgements"] and contents(workspace) == expected


def test_a_cluster_that_cannot_be_used_stores_nothing(workspace, tmp_path, monkeypatch):
    import dask

    def error(*options):
        done = memlens("replay", chats(tmp_path, talk("Ola: Hi.")), "--db", workspace.path, *options)
        assert done.returncode and not workspace.path.exists()
        return done.stderr

    with socket.socket() as closed, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f'Cannot reach a Dask scheduler at "{address}"' in error("--cluster", address)
        assert "Cannot reach a Dask scheduler" in error("--cluster", f"nonsense://{address}")
        assert "needs a scheduler's address" in error("--cluster", "")
        assert "cannot go with --cluster" in error("--cluster", address, "--jobs", 2)
        monkeypatch.setitem(sys.modules, "distributed", None)
        assert "[cluster]" in error("--cluster", address)


@pytest.mark.slow
def test_a_replay_outlives_an_interruption_its_scheduler_and_all_its_workers(workspace, tmp_path):
    file = chats(tmp_path, *map(long_talk, ("ola", "ben", "ada", "ivo")))
    (first := tmp_path / "first").mkdir()
    with loopback(first, workers=1) as cluster:
        with under_way(workspace, file, "--cluster", cluster.address) as command:
            command.send_signal(signal.SIGINT)
            assert command.communicate()[1].endswith("Aborted!\n")
        before = sum(run.steps for run in workspace.runs())
        with under_way(workspace, file, "--cluster", cluster.address) as command:
            until(lambda: sum(run.steps for run in workspace.runs()) > before)
            cluster.scheduler.kill()
            assert command.communicate()[1].splitlines()[-1].startswith("Error: Lost the scheduler")
    assert not all(run.audited for run in workspace.runs())

    with loopback(tmp_path, workers=1) as cluster, under_way(workspace, file, "--cluster", cluster.address) as command:
        for _ in range(2):
            kill_a_busy_worker(cluster)
            cluster.add_worker()
        assert command.communicate()[1] and command.returncode == 0
    assert contents(workspace) == on_one_machine(file)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("from memcore.model import version; version.__version__ = '0.0.1'", "has MemLens 0.0.1"),
        ("import sys; sys.modules['memcore'] = None", "Every worker needs MemLens"),
        ("import os; os.environ['MEMLENS_DEVICE'] = 'none'; os.environ.pop('MEMLENS_TEST_MODELS', 0)", "could not be"),
    ],
)
def test_a_worker_that_is_set_up_wrongly_says_so_and_lives_on(workspace, tmp_path, script, message):
    (preload := tmp_path / "preload.py").write_text(script)
    file = chats(tmp_path, talk("Ola: I keep bees."))
    with loopback(tmp_path, workers=0) as cluster:
        cluster.add_worker("--preload", preload)
        done = memlens("replay", file, "--db", workspace.path, "--cluster", cluster.address)
        assert cluster.workers["worker-1"].poll() is None
    assert done.stderr.splitlines()[-1].startswith("Error: A worker") and message in done.stderr
    assert done.returncode == 1 and not workspace.runs()[0].steps


@pytest.mark.slow
def test_every_command_prints_on_a_cluster_what_it_does_on_one_machine(tmp_path):
    records = [said("ola", "I keep bees."), stored("ola", "1", "User keeps bees."), stored("ola", "2", "User skis.")]
    file = log(tmp_path, [*records, said("ben", "I live in Hull."), stored("ben", "3", "User lives in Hull.")])
    (config := tmp_path / "strict.json").write_text('{"gate": 0.9}')

    def use(db, *where):
        def printed(*arguments):
            lines = rows(memlens(*arguments, "--db", db, *where))
            return [{name: line[name] for name in line.keys() - {"created_at", "seconds"}} for line in lines]

        lines = printed("import", file, "--project", "shop") + printed("audit", "--again")
        lines += printed(
            "experiment", "--project", "shop", "--system", "memlens", "--system", f"strict=memlens,{config}"
        )
        lines += printed("sweep", Workspace(db).runs(project="shop/memlens")[0].id, "gate", 0.1, 0.8)
        return lines, contents(Workspace(db))

    with loopback(tmp_path, workers=2) as cluster:
        assert use(tmp_path / "a.duckdb", "--cluster", cluster.address) == use(tmp_path / "b.duckdb", "--jobs", 1)


@pytest.mark.slow
def test_a_large_model_is_called_from_the_command_so_workers_need_no_key(workspace, tmp_path):
    file = chats(tmp_path, talk("Ola: I keep bees."))
    with loopback(tmp_path, workers=1) as cluster, endpoint() as model:
        options = ("--compress", "llm", "--model", "m", "--db", workspace.path, "--cluster", cluster.address)
        done = memlens("replay", file, *options, OPENAI_BASE_URL=model.url, OPENAI_API_KEY="sk-ours")
    assert rows(done)[0]["audited"] and "replayed here" in done.stderr
    assert rows(memlens("export", "calls", "--db", workspace.path))


@pytest.mark.slow
def test_local_processes_end_with_their_command_and_may_be_killed(workspace, tmp_path):
    def workers_of(command):
        return [each for each in psutil.Process(command.pid).children() if "spawn_main" in " ".join(each.cmdline())]

    file = chats(tmp_path, *map(long_talk, ("ola", "ben", "ada", "ivo")))
    with under_way(workspace, file, "--jobs", "2") as command:
        assert len(workers := workers_of(command)) == 2
        command.send_signal(signal.SIGINT)
        assert command.communicate()[1].endswith("Aborted!\n") and not any(each.is_running() for each in workers)
    with under_way(workspace, file, "--jobs", "2") as command:
        until(lambda: workers_of(command))[0].kill()
        assert command.communicate()[1] and command.returncode == 0
    assert contents(workspace) == on_one_machine(file)
