"""Background jobs, and the audits of live runs."""

import json
import time

import pytest
from pydantic import SecretStr

from memcore import MemLensError, Settings
from memcore.formats.document import Node
from memcore.model.calls import Endpoint
from memcore.model.errors import ModelError
from memcore.model.systems import System
from memcore.services import live_audits
from memcore.services.catalogue import Catalogue
from memcore.services.finishing import reporting_to
from memcore.services.jobs import Jobs
from memcore.services.live_audits import LiveAudits
from memcore.services.workspace import database_of, open_receiver, open_runs, restrict_systems, with_endpoint
from memcore.store.jobs import worker_lock
from tests.helpers import ROOT, talk
from tests.projects import log, said, stored


def wait_for(*servers):
    deadline = time.monotonic() + 120
    while any(jobs.active() for jobs in servers):
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stored_work(workspace):
    return [json.loads(work) for (work,) in Catalogue(workspace).query("SELECT work FROM jobs").rows]


def bees(user):
    return [said(user, "I keep bees."), stored(user, f"{user}-1", "Keeps bees")]


def test_jobs_outlive_their_server_but_not_a_cancel_or_their_runs(workspace, tmp_path):
    events = [event for user in ("ana", "ben", "cy", "di") for event in bees(user)]
    ana, ben, cy, di = workspace.import_files(log(tmp_path, events), project="shop")
    [unfinished] = open_runs(workspace, [talk("Ola: I keep hens.")], Settings())
    killed = Jobs(workspace)
    for runs in ([ana, ben], [ana, ben], [cy], [di]):
        killed.start(workspace, runs)
    killed.start(workspace, [unfinished], audit=False)
    assert [job.title for job in killed.active()] == ["shop", "cy", "di", "chat"]
    killed.cancel(killed.active()[1].id)
    workspace.delete_run(di.id)
    workspace.delete_run(ben.id)
    assert [work["runs"] for work in stored_work(workspace)] == [[ana.id], [unfinished.id]]

    servers = Jobs(workspace), Jobs(workspace)
    for jobs in servers:
        jobs.begin()
    wait_for(*servers)
    done = {run.conversation: (run.finished, run.audited) for run in workspace.runs()}
    assert done == {"ana": (True, True), "cy": (True, False), "chat": (True, False)}
    assert stored_work(workspace) == servers[0].failed() == servers[1].failed() == []
    assert Catalogue(workspace).unaudited_users("shop") == [cy.id]


def test_a_run_is_in_the_state_of_its_job_and_keeps_the_choice_not_to_audit(workspace, monkeypatch):
    not_allowed = Settings(system=System(name=f"{ROOT / 'tests' / 'notebook.py'}:Notebook"))
    [first, second] = open_runs(workspace, [talk("Ola: I keep hens."), talk("Pim: I fence.")], Settings())
    [foreign] = open_runs(workspace, [talk("Ada: I row.")], not_allowed)
    restrict_systems(workspace, [])
    jobs, turn = Jobs(workspace), worker_lock(database_of(workspace))
    turn.acquire()
    jobs.begin()
    jobs.start(workspace, [first], audit=False)
    jobs.start(workspace, [foreign, second])
    assert jobs.state_of(first) == jobs.state_of(second) == "waiting"
    jobs.cancel(jobs.active()[0].id)
    assert jobs.state_of(first) == "cancelled"
    assert [jobs.was_to_be_audited(run) for run in (first, second)] == [False, True]

    seen = []

    def watching(report):
        def watched(state):
            report(state)
            seen.append(jobs.state_of(second))

        return reporting_to(watched)

    monkeypatch.setattr("memcore.services.job.reporting_to", watching)
    turn.release()
    wait_for(jobs)
    assert list(dict.fromkeys(seen)) == ["waiting", "replaying", "auditing"]
    assert [jobs.state_of(run) for run in workspace.runs()] == ["cancelled", None, "failed"]


def test_a_typed_key_is_not_stored_so_its_job_fails_after_a_restart(workspace):
    runs = open_runs(workspace, [talk("Ola: I keep hens.")], Settings(model="large", llm=("compress",)))
    Jobs(workspace).start(with_endpoint(workspace, Endpoint(api_key=SecretStr("typed-on-the-page"))), runs)
    assert "typed-on-the-page" not in json.dumps(stored_work(workspace))
    (restarted := Jobs(workspace)).begin()
    wait_for(restarted)
    [job] = restarted.failed()
    assert "never stored" in str(job.error)
    assert workspace.runs()[0].steps == 0


class Server:
    """Live audits on a clock that the test moves."""

    def __init__(self, workspace):
        self.workspace, self.now = workspace, time.time() - 10_000
        self.audits = LiveAudits(workspace, lambda: self.now)

    def send(self, *events):
        open_receiver(self.workspace).receive([Node(event, "test") for event in events], "events")

    def after(self, seconds):
        """Returns the users whose audits are then up to date."""
        self.now += seconds
        while self.audits.has_work():
            self.audits.work()
        return {run.conversation for run in self.workspace.runs() if run.audited}


def test_a_live_run_is_audited_once_quiet_and_a_busy_one_now_and_then(workspace, tmp_path):
    workspace.import_files(log(tmp_path, bees("imported")))
    server = Server(workspace)
    server.send(*bees("ana"), *bees("busy"))
    assert server.after(0) == set()
    server.send(said("busy", "Hello."))
    assert server.after(live_audits.QUIET_SECONDS) == {"ana"}
    server.send(said("busy", "Hello again."))
    assert server.after(live_audits.LONGEST_WAIT_SECONDS) == {"ana", "busy"}


def test_a_live_audit_gives_way_to_a_job_and_does_not_loop_on_a_failure(workspace, monkeypatch):
    server, attempts = Server(workspace), []
    server.send(*bees("ana"), *bees("ben"))
    server.after(0)
    server.now += live_audits.QUIET_SECONDS
    server.audits.work(should_stop=lambda: True)

    def offline(workspace, run, *_):
        attempts.append(run)
        raise ModelError("The judge cannot be downloaded.")

    with monkeypatch.context() as patch:
        patch.setattr(live_audits, "audit_alone", offline)
        assert server.after(0) == server.after(100) == set()
    assert len(attempts) == 1 and server.audits.has_failed
    assert server.after(live_audits.RETRY_SECONDS) == {"ana", "ben"}


def test_an_audit_that_began_before_a_person_was_erased_is_not_saved(workspace):
    space = workspace.space("home")
    space.remember("My sister Odalys keeps bees.", speaker="Ines")
    erased = []

    def erase_once(_):
        if not erased:
            erased.append(space.erase_person("Odalys"))

    with pytest.raises(MemLensError, match="erased from run"):
        workspace.audit(space.run, progress=erase_once)
    assert Catalogue(workspace).query("FROM audits").rows == []
