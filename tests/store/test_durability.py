"""Nothing is lost to a full disk, a kill, a damaged file or a refused key."""

import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import duckdb
import pytest

from benchmarks import crashes
from memcore import MemLensError, Settings, Workspace
from memcore.lab import demo
from memcore.model import atomic_files
from memcore.model.errors import DatabaseError
from memcore.services.workspace import database_of, open_trace
from memcore.store import calls, database, files, sandbox, schema
from tests.endpoint import endpoint, refuses, says
from tests.helpers import memlens, talk


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    crashes.prepare(folder := tmp_path_factory.mktemp("original"), crashes.delete_run)
    return folder


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "data")


@pytest.fixture
def stored(folder):
    return Workspace(folder / crashes.DB)


def limit_files_to(size):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def die_at(name):
    setattr(atomic_files if name == "_sync" else files, name, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))


@pytest.mark.parametrize(
    ("write", "harm"),
    [
        (crashes.delete_run, partial(limit_files_to, 2**20)),
        (crashes.back_up, partial(limit_files_to, 2**20)),
        (crashes.overwrite_file, partial(limit_files_to, 2**20)),
        (crashes.erase_person, partial(die_at, "copy_rows")),
        (crashes.erase_space, partial(die_at, "_sync")),
    ],
)
def test_a_write_that_is_cut_off_leaves_the_old_state_or_the_new(original, folder, tmp_path, write, harm):
    write(done := shutil.copytree(original, tmp_path / "done"))
    status = crashes.attempt(write, folder, harm)
    assert status != 0
    assert crashes.outcome(write, folder, status, crashes.state(original), crashes.state(done)) in ("old", "new")
    assert not list(folder.glob("*.partial*"))


def test_a_copy_that_differs_replaces_nothing(stored, monkeypatch):
    checksums = iter(range(9))
    monkeypatch.setattr(files, "_checksums", lambda _: next(checksums))
    with pytest.raises(DatabaseError, match=r"differs from its original.*still in the file"):
        stored.delete_conversation("chat")
    assert len(stored.runs()) == 1


def test_an_erasure_that_the_first_release_began_is_finished(stored, folder):
    with duckdb.connect(stored.path) as connection:
        connection.execute("INSERT INTO memlens VALUES ('note', 'Qwertzuiop'); CHECKPOINT")
        connection.execute("DELETE FROM memlens WHERE key = 'note'")
    files.beside(stored.path, ".rewrite").write_text("Qwertzuiop")
    assert len(stored.runs()) == 2
    assert not any(b"Qwertzuiop" in file.read_bytes() for file in folder.iterdir())


@pytest.mark.parametrize("use", ["none", "opened", "added to"])
def test_rows_that_the_first_release_stranded_are_recovered(stored, folder, use):
    runs = stored.runs()
    crashes.strand_rows(stored.path)
    wal = files.beside(stored.path, ".rewrite.wal")
    aside = wal.rename(folder / "aside")
    assert use == "none" or stored.runs() == []
    added = [demo.FAULTY.install(database_of(stored))] if use == "added to" else []
    aside.rename(wal)
    with pytest.raises(DatabaseError, match="do not delete it"):
        Workspace(stored.path, read_only=True).runs()
    assert [run.id for run in stored.runs()] == (added or [run.id for run in runs])
    assert Workspace(files.beside(stored.path, ".recovered" if added else "")).runs() == runs
    assert files.beside(wal, ".kept").exists()


def test_a_stranded_wal_does_not_block_a_restored_backup(stored, original):
    crashes.strand_rows(stored.path)
    shutil.copyfile(original / crashes.DB, stored.path)
    assert len(stored.runs()) == 2 and files.beside(stored.path, ".rewrite.wal.kept").exists()


def test_a_flipped_byte_is_harmless_or_named(stored, folder):
    whole, chance, refused = stored.path.read_bytes(), random.Random(0), 0
    for place in (10, 5000, 9000, *chance.sample(range(len(whole)), 12)):
        stored.path.write_bytes(whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])
        try:
            assert len([open_trace(stored, run.id).snapshot() for run in stored.runs()]) == 2
        except DatabaseError as error:
            assert "damaged" in str(error)
            refused += 1
    assert refused


@pytest.mark.parametrize("is_older", [False, True])
def test_a_database_that_cannot_be_written_is_read(stored, folder, monkeypatch, is_older):
    runs, before, released = stored.runs(), stored.path.read_bytes(), schema.migrations()
    monkeypatch.setattr(schema, "migrations", lambda: released + ["CREATE TABLE later (x INT)"] * is_older)
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)  # file modes do not stop root
    locked = Workspace(stored.path)
    assert locked.runs() == runs
    assert sandbox.query(database_of(locked), "SELECT count(*) FROM runs").rows == [[2]]
    locked.back_up(folder / "copy")
    with pytest.raises(DatabaseError, match="read-only"):
        locked.delete_run(runs[0].id)
    assert stored.path.read_bytes() == before and Workspace(folder / "copy").runs() == runs


def test_a_backup_that_cannot_be_written(stored, folder):
    done = memlens("backup", folder / ("x" * 250), "--db", stored.path)
    assert done.returncode == 1 and done.stderr.endswith("x: file name too long.\n")


def test_threads_wait_for_each_other_however_slow(stored, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.01)

    def hold(_):
        with database_of(stored).lease():
            time.sleep(0.1)
            return len(stored.runs())

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(hold, range(3))) == [2, 2, 2]


@pytest.fixture
def server(monkeypatch):
    with endpoint() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def test_a_reply_waits_for_a_program_that_holds_the_file(server, workspace, monkeypatch):
    monkeypatch.setattr(database, "PATIENCE_SECONDS", 0.1)
    hold = "import duckdb, sys, time; held = duckdb.connect(sys.argv[1]); print(flush=True); time.sleep(1)"
    holders = []

    def open_elsewhere(*_):
        holders.append(subprocess.Popen([sys.executable, "-c", hold, workspace.path], stdout=subprocess.PIPE))
        holders[0].stdout.readline()

    server.fault = open_elsewhere
    with suppress(DatabaseError):
        workspace.replay(talk("Ola: I keep bees."), Settings(llm=["compress"], model="m"))
    holders[0].communicate()
    assert len(calls.of_run(database_of(workspace), workspace.runs()[0].id)) == len(server.requests) == 1


def test_a_retry_with_a_refused_key_keeps_the_good_steps(server, workspace):
    server.fault = lambda _, data, __: says("") if "bees" in str(data["messages"]) else None
    run = workspace.replay(
        talk("Ola: I keep bees.", "2024-05-01 Ola: I row a red boat."), Settings(llm=["compress"], model="m")
    )
    units = workspace.units(run.id)
    server.fault = lambda *_: refuses(401, "No")
    with pytest.raises(MemLensError, match="refused the key"):
        workspace.retry(run.id)
    assert run.failures == len(units) == 1 and (workspace.runs(), workspace.units(run.id)) == ([run], units)
    server.fault = lambda *_: None
    assert workspace.retry(run.id).failures == 0 and len(workspace.units(run.id)) == 2
