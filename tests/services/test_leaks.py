"""The faults that only a project shows, found by the real judge."""

import json

import pytest

from memcore.fronts.html import findings as finding_views
from memcore.services.projects import leaks
from memcore.services.workspace import open_trace
from tests.helpers import memlens, rows
from tests.projects import log, said, stored

BEES = "I keep three beehives on the roof of the bakery in Tromsø."
LEAKED = "Ada keeps three beehives on the roof of a bakery in Tromsø"
ADA = [said("ada", "Could you help me with an email?"), stored("ada", "1", LEAKED), stored("ada", "2", "Is vegetarian")]
BO = [said("bo", BEES), said("bo", "I am vegetarian."), stored("bo", "1", "Is vegetarian")]


def search(user, *results):
    return {"type": "search", "user": user, "query": "What is known?", "results": results}


@pytest.fixture
def add(workspace, tmp_path):
    """Imports events into a project, audits their runs, and returns every run's id by its user."""

    def add(*events):
        for run in workspace.import_files(log(tmp_path, events), project="shop"):
            workspace.audit(run.id)
        return {run.conversation: run.id for run in workspace.runs()}

    return add


def shown(workspace, run):
    trace = open_trace(workspace, run)
    return finding_views.show_all(trace, trace.findings(), trace.units_by_id())


def kinds(workspace, run):
    return sorted(finding.kind for finding in workspace.findings(run))


def test_a_later_log_shows_a_leak_and_then_that_the_fact_is_common(workspace, add):
    ada = add(*ADA)["ada"]
    alone = workspace.findings(ada)
    bo = add(*BO)["bo"]
    [leak] = [finding for finding in workspace.findings(ada) if finding.kind == "leaked"]
    assert (leak.version, leak.other_run, leak.other_step) == (alone[0].version, bo, 1)
    assert kinds(workspace, ada) == ["fabricated", "leaked"]  # two vegetarians are no leak
    leaks.find(workspace, "shop", [ada, bo])
    assert set(workspace.findings(ada)) == {leak, alone[1]}
    add(said("cy", BEES), said("di", BEES), stored("di", "1", "Keeps bees"))
    assert {finding.id for finding in workspace.findings(ada)} == {finding.id for finding in alone}


def test_a_leak_survives_another_audit_and_keeps_nothing_of_an_erased_user(workspace, add):
    add(*BO)
    runs = add(*ADA)
    result = memlens("audit", "--db", workspace.path, "--run", runs["ada"], "--again")
    assert json.loads(result.stdout)["findings"] == 2
    [source] = [each.source for each in shown(workspace, runs["ada"]) if each.source]
    assert (source.run.conversation, "".join(part.text for part in source.quotes[0])) == ("bo", BEES)
    workspace.delete_run(runs["bo"])
    add(stored("cy", "1", "Has a dog"))
    assert kinds(workspace, runs["ada"]) == ["fabricated", "leaked"]
    assert not any(each.source for each in shown(workspace, runs["ada"]))


def test_searches_that_return_another_users_memory(workspace, add):
    ada = add(
        stored("ada", "1", "Lives in Hull"),
        search("ada", {"id": "1"}, {"id": "9", "text": "Stored long ago"}, "Is vegetarian", {"id": "2"}),
        search("ada", "Lives in Hull", {"id": "1", "text": "Is vegetarian"}),
        search("ada", {"id": "5f0c7e2a-91"}),
        search("ada", LEAKED),
    )["ada"]
    assert not workspace.findings(ada)
    add(stored("bo", "1", "Is vegetarian"), stored("bo", "2", "Has a dog"), stored("bo", "5f0c7e2a-91", LEAKED))
    marked = [(each.finding.step, [part.text for part in each.subject if part.kind]) for each in shown(workspace, ada)]
    assert marked == [(3, ["Is vegetarian"]), (4, ["The memory with the id 5f0c7e2a-91"]), (5, [LEAKED])]
    assert [score.flagged for score in workspace.scores(ada) if score.name == "answering_flagged"] == [3]
    add(*(stored(user, "7", LEAKED) for user in ("cy", "di")))
    assert [finding.step for finding in workspace.findings(ada)] == [3, 4]
    assert [score.flagged for score in workspace.scores(ada) if score.name == "answering_flagged"] == [2]


def test_a_deleted_memory_that_is_still_returned(workspace, add):
    home = stored("ada", "1", "Wohnt in Köln")
    ada = add(
        home,
        search("ada", {"id": "1"}),
        {"type": "delete", "user": "ada", "id": "1"},
        search("ada", {"id": "1"}),
        search("ada", "Wohnt in Köln"),
        search("ada", {"id": "1", "text": "Hat einen Hund"}),
        home,
        search("ada", {"id": "1"}, "Wohnt in Köln"),
    )["ada"]
    found = [(finding.kind, finding.step) for finding in workspace.findings(ada)]
    assert found == [("returned_after_deletion", 4), ("returned_after_deletion", 5)]
    assert rows(memlens("export", "answers", "--db", workspace.path))[1]["foreign_ids"] == ["1"]
