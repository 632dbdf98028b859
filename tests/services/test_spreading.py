"""The writer and its tasks. tests/fronts/test_cluster.py has the commands, on real workers."""

import os
import pickle
from concurrent.futures import Future
from dataclasses import replace

import pytest

from memcore import Settings, Workspace
from memcore.inference import models, weights
from memcore.model.edits import Edit
from memcore.model.errors import InputError, WorkerError
from memcore.model.judges import Rates, Trial
from memcore.services.spreading import backlog, checking, writer
from memcore.services.spreading.tasks import AuditTask
from memcore.services.spreading.workers import InProcess, Processes, WorkerDied, Workers
from memcore.services.spreading.writer import Writer
from memcore.services.workspace import database_of, open_runs, start_fork
from memcore.store import judges
from tests.cluster import contents, long_talk
from tests.helpers import talk


class Copying(Workers):
    """Works in this process on pickled copies, as a worker would. `before` sees each batch, and may raise."""

    def __init__(self, before=lambda tasks: None, slots=1):
        self.before, self._slots, self.batches = before, slots, []

    def slots(self, runs_left):
        return self._slots

    def submit(self, function, tasks):
        future = Future()
        self.batches.append(tasks)
        try:
            self.before(tasks)
            future.set_result(pickle.loads(pickle.dumps(function(pickle.loads(pickle.dumps(tasks))))))
        except Exception as error:
            future.set_exception(error)
        return future

    @property
    def sent(self):
        return [[(task.conversation.id, task.start.done) for task in batch] for batch in self.batches]


@pytest.fixture(autouse=True)
def shortest_pieces(monkeypatch):
    monkeypatch.setattr(writer, "PIECE_SECONDS", 0)
    monkeypatch.setattr(writer, "PIECE_SECONDS_PER_STEP", 0)


def finish(workspace, workers, audit="never", judge="local"):
    Writer(workspace, workers, judge).finish(backlog.needs(workspace, workspace.runs(), audit, judge))


def keepers(*pets):
    return [talk(f"Ola: I keep {each}.", id=each) for each in pets]


def test_pieces_add_up_to_the_same_run_and_audit_with_nothing_embedded_twice(workspace, tmp_path, monkeypatch):
    embedded, embed = [], models.Embedder.embed
    monkeypatch.setattr(models.Embedder, "embed", lambda self, texts: embedded.append(texts) or embed(self, texts))
    settings, alone = Settings(consolidation=True), Workspace(tmp_path / "alone.duckdb")
    run = alone.replay(long_talk("ola"), settings)
    at_one_go, embedded[:] = embedded[:], []

    open_runs(workspace, [long_talk("ola")], settings)
    finish(workspace, workers := Copying())
    assert workers.sent == [[("ola", 0)], [("ola", 32)], [("ola", 64)], [("ola", 70)]]
    assert embedded == at_one_go

    edit = Edit(action="edit_message", target="m2", text="I keep goats.")
    for id in (run.id, alone.fork(run.id, edit).id):
        alone.audit(id)
    start_fork(workspace, run.id, edit, None, None)
    finish(workspace, Copying(), "if missing")
    assert contents(workspace) == contents(alone)
    assert all(run.seconds > 0 for run in workspace.runs())


def test_the_longest_run_goes_first_and_small_ones_share_a_task(workspace, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH_COST", 2)
    open_runs(workspace, [*keepers("bees", "hens", "goats"), long_talk("ola")], Settings())
    finish(workspace, workers := Copying())
    assert workers.sent[:3] == [[("ola", 0)], [("ola", 32)], [("ola", 64)]]
    assert workers.sent[3:] == [[("bees", 0), ("hens", 0)], [("goats", 0), ("ola", 70)]]


def test_no_more_runs_are_read_than_there_are_slots_for(workspace, monkeypatch):
    monkeypatch.setattr(backlog, "BATCH_COST", 1)
    open_runs(workspace, keepers("bees", "hens", "goats", "ducks", "cats"), Settings())
    stored = []
    finish(workspace, Copying(lambda _: stored.append(sum(run.steps for run in workspace.runs())), slots=2))
    assert stored == [0, 0, 2, 2, 4]


def test_a_run_that_kills_its_workers_holds_up_no_other(workspace):
    def die_on_hens(tasks):
        if any(task.conversation.id == "hens" for task in tasks):
            raise WorkerDied

    open_runs(workspace, keepers("bees", "hens", "goats"), Settings())
    with pytest.raises(WorkerError, match=r"kept dying.*on: hens\. The other runs are done"):
        finish(workspace, Copying(die_on_hens))
    assert [run.steps for run in workspace.runs()] == [1, 0, 1]


def test_an_error_keeps_the_earlier_pieces_and_the_next_attempt_goes_on_from_them(workspace):
    def fail_later(tasks):
        if tasks[0].start.done:
            raise InputError("No.")

    open_runs(workspace, [long_talk("ola")], Settings())
    with pytest.raises(InputError):
        finish(workspace, Copying(fail_later))
    finish(workspace, workers := Copying())
    assert workers.sent[0] == [("ola", 32)] and workspace.runs()[0].finished


def test_what_another_program_does_meanwhile_is_neither_doubled_nor_undone(workspace):
    def interfere(tasks):
        if isinstance(tasks[0], AuditTask):
            workspace.delete_run(goats.id)
        else:
            workspace.resume(bees.id)
            workspace.delete_run(hens.id)

    bees, hens, goats = open_runs(workspace, keepers("bees", "hens", "goats"), Settings())
    workers = Copying(lambda tasks: len(workers.batches) < 3 and interfere(tasks))
    finish(workspace, workers, "if missing")
    assert [(run.id, run.audited) for run in workspace.runs()] == [(bees.id, True)]
    assert len(workspace.units(bees.id)) == 1 and "goats" not in repr(contents(workspace))


def test_a_tuned_judge_goes_with_its_task(workspace):
    rates = Rates(memories=1, faulty=1, auroc=1, caught=1, false_alarms=0, stale_named=None, unchecked=0)
    trial = Trial(
        trained_on=1, conversations_trained_on=1, conversations_kept_aside=1, old_judge="", old=rates, new=rates
    )
    harsh = {name: {"bias": 9, "slope": 0} for name in weights.shipped().calibration}
    name = judges.add(database_of(workspace), "harsh", trial, weights.shipped().adapters, harsh).name
    judges.adopt(database_of(workspace), name)
    run = workspace.replay(keepers("bees")[0])

    finish(workspace, workers := Copying(), "always", name)
    assert replace(workers.batches[0][0].tuned_judge, adapters={}) == weights.Weights(name, "harsh", {}, harsh)
    spread = contents(workspace)
    workspace.audit(run.id, judge=name)
    assert spread["judgements"] and spread == contents(workspace)


def test_a_grown_run_takes_along_what_its_judge_has_read(workspace):
    turns = ["Ola: I keep bees.", "Ola: I live in Hull."]
    workspace.audit(workspace.replay(talk(turns[0]), project="shop").id)
    workspace.replay(talk(*turns), project="shop")
    finish(workspace, workers := Copying(), "if missing")
    assert workers.batches[0][0].earlier and workspace.runs()[0].audited


def test_processes_are_started_only_for_work_that_is_worth_it_and_can_leave(workspace, monkeypatch):
    monkeypatch.setattr(backlog, "LEAST_COST", 10)
    monkeypatch.setattr(backlog, "most_processes", lambda: 8)
    pets = keepers("bees", "hens", "goats")
    ours, paid = (open_runs(workspace, pets, each) for each in (Settings(), Settings(llm=("compress",), model="m")))

    def processes(runs, audit, jobs=None):
        return backlog.processes_for(backlog.needs(workspace, runs, audit), jobs)

    assert [processes(ours, "never"), processes(ours, "never", 2), processes(ours, "if missing")] == [1, 2, 3]
    assert [processes(paid, "never", 2), processes(paid, "if missing")] == [1, 3]


@pytest.mark.slow
def test_a_local_process_that_dies_is_replaced_and_errors_come_back():
    with Processes(1) as workers:
        first = workers.submit(os.getpid).result()
        with pytest.raises(ValueError, match="invalid literal"):
            workers.submit(int, "x").result()
        assert workers.submit(os.getpid).result() == first
        with pytest.raises(WorkerDied):
            workers.submit(os._exit, 1).result()
        assert workers.submit(os.getpid).result() not in (first, os.getpid())


def test_plain_lists_come_back_in_order_from_other_processes(monkeypatch):
    monkeypatch.setattr(checking, "MEMORIES_PER_TASK", 1)
    bees, goats = (talk(f"Ola: I keep {animals}.").conversation for animals in ("bees", "goats"))
    listings = [(bees, ["Keeps bees", "Keeps goats"]), (bees, []), (goats, ["Keeps bees", "Keeps goats"])]
    assert isinstance(checking.local_workers(listings, None), InProcess)
    with checking.local_workers(listings, jobs=8) as workers:
        checked = list(checking.check(listings, weights.shipped(), workers))
        assert workers.slots(9) == 2
    assert [[each.verdict for each in results] for results in checked] == [
        ["supported", "flagged"],
        [],
        ["flagged", "supported"],
    ]
