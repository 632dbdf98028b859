import json

import numpy as np
import pytest

from memcore.analysis.compare import shares
from memcore.analysis.compare.shares import Shares
from memcore.model.findings import LOCAL_JUDGE, LOCAL_JUDGE_VERSION, Audit, Finding, Judgement
from memcore.services.workspace import database_of
from memcore.store import audits
from tests.helpers import memlens, rows
from tests.projects import log, said, stored

PEOPLE = {
    "ana": ("I live in Oslo. I teach piano.", "Lives in Oslo", "Teaches piano", "Owns a red motorbike"),
    "bo": ("I keep bees. I work as a dentist.", "Keeps bees", "Works as a dentist", "Has a twin sister in Peru"),
    "cy": ("I play chess. I am vegetarian.", "Plays chess", "Is vegetarian"),
}


def compare(workspace, *arguments):
    return memlens("compare", *arguments, "--db", workspace.path)


def test_a_copy_without_the_faulty_memories_is_better(workspace, tmp_path):
    def audited(project, records):
        runs = workspace.import_files(log(tmp_path, records), project=project)
        return {run.conversation: workspace.audit(run.id).id for run in runs}

    records = []
    for user, (words, *memories) in PEOPLE.items():
        records += [said(user, words), *(stored(user, f"{user}{i}", text) for i, text in enumerate(memories))]
    original = audited("original", records)
    faulty = {
        unit.version.fact.foreign_id
        for run in original.values()
        for unit in workspace.units(run)
        if any(finding.version == unit.id and finding.severity == "false" for finding in workspace.findings(run))
    }
    assert faulty == {"ana2", "bo2"}
    copies = {
        "left out": [record for record in records if record.get("id") not in faulty],
        "deleted": [*records, *({"type": "delete", "id": id} for id in sorted(faulty))],
    }
    for name, copy in copies.items():
        runs = audited(name, copy)
        [found] = rows(compare(workspace, "original", name, "--fail-if", "regressions>0", "--fail-if", "sound_lost>0"))
        assert (found["verdict"], found["rule"], found["cautions"]) == ("better", "every_user", [])
        assert (found["users_better"], found["users_worse"], found["users_same"]) == (2, 0, 1)
        assert compare(workspace, name, "original", "--fail-if", "regressions>0").returncode == 3
        verdicts = {s["name"]: s["verdict"] for s in workspace.compare(original["ana"], runs["ana"])["scores"]}
        assert verdicts["live_flagged"] == "better"
        assert "worse" not in verdicts.values()


@pytest.fixture
def make(workspace, tmp_path):
    """Makes a project whose verdicts are given: each memory's text is its kind of finding, "sound" or "unread"."""

    def make(project, users, *, version=LOCAL_JUDGE_VERSION, gold=(), **tags):
        records = [said(user, "Hello there.") for user in users]
        records += [stored(user, f"m{i}", text) for user, texts in users.items() for i, text in enumerate(texts)]
        records.append({"type": "note", "user": next(iter(users)), "text": "The end."})
        for run in workspace.import_files(log(tmp_path, records), project=project, tags=tags):
            judgements, findings = [], []
            common = {"judge": LOCAL_JUDGE, "step": 1}
            for unit in workspace.units(run.id):
                verdict = {"sound": "supported", "unread": "unchecked"}.get(unit.text, "flagged")
                judgements.append(Judgement(source="check", measure="support", item=unit.id, verdict=verdict, **common))
                if verdict == "flagged":
                    fault = {"kind": unit.text, "version": unit.id, "risk": 0.9, "reason": ""}
                    findings.append(Finding(source="check", stage="extraction", **fault, **common))
            judgements += [Judgement(source="gold", measure="integrity", item="0", verdict=v, **common) for v in gold]
            if version:
                verdicts = {"judgements": tuple(judgements), "findings": tuple(findings)}
                audit = Audit(judge=LOCAL_JUDGE, version=version, steps=run.steps, **verdicts)
                audits.save(database_of(workspace), run.id, audit)

    return make


def test_the_arms_of_a_tag_have_different_users(workspace, make):
    make("shop", {f"a{i}": ["sound"] * 4 + ["stale"] * (i % 2) for i in range(4)}, gold=["full"], arm="a")
    make("shop", {f"b{i}": ["secret"] * 4 + ["sound"] * (i % 2) for i in range(4)}, gold=["full", "none"], arm="b")
    done = compare(workspace, "a", "b", "--by", "arm", "--fail-if", "unsafe>0", "--fail-if", "outdated>0")
    found = json.loads(done.stdout)
    assert (done.returncode, done.stderr.count("Failed:"), "unsafe is 16" in done.stderr) == (3, 1, True)
    assert (found["verdict"], found["rule"], found["users"]) == ("worse", "interval", [])
    assert found["only_second"] == ["b0", "b1", "b2", "b3"]
    assert {"name": "recall", "first": 1, "second": 0.5, "difference": -0.5} in found["scores"]
    assert "Its values are: a, b." in compare(workspace, "a", "c", "--by", "arm").stderr


def test_storing_or_auditing_less_is_no_improvement(workspace, make):
    def verdict_on(name, texts, **options):
        make(name, dict.fromkeys("xy", texts), **options)
        done = compare(workspace, "old", name, "--fail-if", "regressions>0")
        found = json.loads(done.stdout)
        return found["verdict"], found["rule"], found["sound_lost"], done.returncode

    old = ["sound", "sound", "fabricated"]
    make("old", dict.fromkeys("xy", old))
    assert verdict_on("twin", old) == ("same", "no_change", 0, 0)
    assert verdict_on("new", old, version=None) == ("unclear", "unaudited", 4, 3)
    assert verdict_on("unread", ["unread"] * 3) == ("unclear", "unchecked", 4, 3)
    assert verdict_on("empty", []) == ("unclear", "empty", 4, 3)
    assert verdict_on("diluted", [*old, "sound"]) == ("unclear", "interval", 0, 0)
    make("older", dict.fromkeys("xy", old), version="0")
    assert "Different versions of the local judge" in compare(workspace, "older", "old").stderr


@pytest.mark.parametrize("is_paired", [True, False])
def test_the_interval_covers_the_true_difference_when_faults_cluster_by_user(is_paired):
    random, covered, trials = np.random.default_rng(0), 0, 400
    for _ in range(trials):
        proneness, sides = random.beta(1, 4, 60), []  # its mean is 0.2
        for present, scale in ((np.arange(60) < 30, 1), (np.arange(60) >= 30, 0.5)):
            memories = random.integers(5, 40, 60) * (is_paired | present)
            sides.append(Shares(random.binomial(memories, proneness * scale), memories, 0 * memories))
        low, high = shares.interval_of_difference(*sides)
        covered += low <= -0.1 <= high
    assert 0.92 <= covered / trials <= 0.99
