"""A project's trends and lists agree with its figures."""

import os
from datetime import date, datetime, timedelta

import pytest

from memcore import Workspace
from memcore.analysis.audit import meanings
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.model.findings import LOCAL_JUDGE, Audit, Finding
from memcore.services.projects import listings, trends
from memcore.services.projects.project import open_project
from memcore.services.workspace import database_of, open_trace
from memcore.store import audits
from tests.projects import log, said, stored

MEMORIES = {
    "u1": {"User said thanks": "junk", "User is allergic to peanuts": "fabricated", "Has 2 children": "wrong_number"},
    "u2": {"The user thanked the assistant.": "junk", "User is allergic to shellfish": "fabricated"},
    "u3": {"Ottoline said thank you": "junk", "Ottoline has 3 kids": "wrong_number", "Keeps bees": None},
    "u4": {"User asked for a joke": "junk", "The password is hunter2hunter2": "secret"},
    "unread": {"Is 100% sure of a_b": None, "Is 1000 miles from aXb": None},
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """The findings are given, and their embeddings are real."""
    folder = tmp_path_factory.mktemp("overview")
    events = [said("u3", "My BEES are Swarming.") | {"at": "2026-01-06T09:00"}]
    for user, memories in MEMORIES.items():
        for number, text in enumerate(memories):
            at = {"at": str(datetime(2026, 1, 7) + timedelta(days=14 * number))} if user != "unread" else {}
            events.append(stored(user, f"{user}-{number}", text) | at | {"metadata": {"release": f"1.{9 + number}"}})
    workspace = Workspace(folder / "traces.duckdb")
    for run in workspace.import_files(log(folder, events), project="p"):
        if run.conversation != "unread":
            flag(workspace, run, MEMORIES[run.conversation])
    return open_project(workspace, "p")


def flag(workspace, run, kinds):
    whole = open_trace(workspace, run.id).snapshot()
    shared = {"source": "check", "judge": LOCAL_JUDGE, "stage": "extraction", "risk": 0.9, "reason": "Given."}
    findings = [
        Finding(**shared, kind=kinds[unit.text], step=unit.version.step, version=id)
        for id, unit in whole.units.items()
        if kinds[unit.text]
    ]
    dialogue = Corpus.of(whole.messages.items(), kinds, Judge())
    embedded = meanings.of(whole, findings, dialogue)
    audit = Audit(judge=LOCAL_JUDGE, steps=run.steps, judgements=(), findings=findings, meanings=embedded)
    audits.save(database_of(workspace), run.id, audit)


def count(project, /, **conditions):
    return listings.faulty(project.within(**conditions))[0].total


def test_paraphrases_make_a_pattern_and_different_facts_do_not(project):
    thanks, children = listings.patterns(project).rows
    assert [(each.kind, each.users) for each in (thanks, children)] == [("junk", 3), ("wrong_number", 2)]
    page, _ = listings.faulty(project.within(kind="junk"), thanks.key)
    assert [row.foreign_id for row in page.rows] == ["u1-0", "u2-0", "u3-0"]


def test_each_figure_opens_as_many_findings_as_it_counts(project):
    health = project.health()
    assert count(project) == health.flagged == 5
    assert {severity: count(project, severity=severity) for severity in health.severities} == health.severities
    assert {kind: count(project, kind=kind) for kind in health.kinds} == health.kinds
    timeline, releases = trends.over_time(project), trends.by_tag(project, "release")
    assert (timeline.period, next(iter(timeline.points)), timeline.undated) == ("week", date(2026, 1, 5), 2)
    assert [point and point.health.flagged for point in timeline.points.values()] == [0, None, 4, None, 1]
    assert [point.health.group for point in releases] == ["1.9", "1.10", "1.11"]
    for point in filter(None, [*timeline.points.values(), *releases]):
        assert count(project, **point.scope.model_dump()) == point.health.flagged


def test_unsafe_users_come_first_and_an_unread_one_is_never_the_healthiest(project):
    def names(*arguments, **options):
        return [user.name for user in listings.users(project, *arguments, **options).rows]

    assert names() == ["u4", "u1", "u2", "u3", "unread"]
    assert names("", "flagged", reverse=True) == ["u3", "u2", "u4", "u1", "unread"]
    assert names("READ", page=9) == ["unread"]


@pytest.mark.parametrize(
    ("words", "texts"),
    [
        ("bees", ["Keeps bees", "My BEES are Swarming."]),
        ("swarming bees", ["My BEES are Swarming."]),
        ("100%", ["Is 100% sure of a_b"]),
        ("a_b", ["Is 100% sure of a_b"]),
        ("u2-1", ["User is allergic to shellfish"]),
    ],
)
def test_a_search_takes_all_its_words_literally(project, words, texts):
    assert [hit.text for hit in listings.search(project, words).rows] == texts


def test_releases_are_in_order():
    releases = ["1.2", "1.9", "v1.10", "1.10.1", "2.0-beta", "2.0rc2", "2.0-rc10", "2.0", "nightly"]
    backwards = releases[::-1]
    assert sorted(backwards, key=trends.release_order) == releases


@pytest.mark.parametrize(("prefix", "first"), [("v1.", "v1.3"), ("team-", "team-0")])
def test_of_many_values_the_latest_releases_are_shown_or_else_the_largest(workspace, tmp_path, prefix, first):
    values = [f"{prefix}{number}" for number in (0, *range(15))]
    events = [stored("ada", str(n), f"Fact {n}") | {"metadata": {"t": value}} for n, value in enumerate(values)]
    workspace.import_files(log(tmp_path, events), project="p")
    points = trends.by_tag(open_project(workspace, "p"), "t")
    assert (len(points), points[0].health.group) == (trends.MOST_VALUES, first)


def test_a_list_is_paged_and_kept_only_until_the_database_changes(workspace, tmp_path):
    workspace.import_files(log(tmp_path, [stored(f"u{n:02}", str(n), "Keeps bees") for n in range(26)]), project="p")
    project = open_project(workspace, "p")
    os.utime(workspace.path, (0, 0))
    page = listings.users(project, page=2)
    assert ([user.name for user in page.rows], page.total) == (["u25"], 26)
    assert listings.users(project, page=2) is page
    workspace.import_files(log(tmp_path, [stored("zed", "z", "Keeps goats")]), project="p")
    assert listings.users(project, page=2).total == 27
