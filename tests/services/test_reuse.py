"""Nothing is embedded or judged twice."""

import json

from memcore.analysis.audit import plain
from memcore.analysis.audit.judge import Judge
from memcore.inference import weights
from memcore.services.catalogue import Catalogue
from tests.helpers import memlens, model_inputs, rows, talk
from tests.projects import log, said, stored

HOME, JOB = "I live in Hull.", "I work at Ferrowave."
MONDAY = [
    said("ada", HOME),
    stored("ada", "1", "Owns a yacht"),
    said("ada", JOB),
    stored("ada", "2", "Works at Ferrowave"),
]
TUESDAY = [said("ada", "I left Ferrowave and now work at Brightkiln."), stored("ada", "3", "Works at Brightkiln")]


def add(workspace, tmp_path, events):
    rows(memlens("import", log(tmp_path, events), "--project", "shop", "--db", workspace.path))
    return workspace.runs()[0].id


def outputs(workspace):
    return sorted(Catalogue(workspace).query("SELECT digest, hex(output) FROM readings").rows)


def test_a_grown_run_has_only_what_is_new_read_and_ends_as_a_fresh_audit_does(workspace, tmp_path, monkeypatch):
    read = model_inputs(monkeypatch)
    add(workspace, tmp_path, MONDAY)
    at_first = len(read)
    run = add(workspace, tmp_path, TUESDAY)
    assert len(set(read)) == len(read) > at_first
    findings, kept = workspace.findings(run), outputs(workspace)
    assert {"stale", "fabricated"} <= {finding.kind for finding in findings}
    workspace.audit(run)
    assert (workspace.findings(run), outputs(workspace)) == (findings, kept)


def test_what_was_read_is_erased_with_its_user(workspace, tmp_path):
    add(workspace, tmp_path, MONDAY)
    vector = bytes.fromhex(max((output for _, output in outputs(workspace)), key=len))
    assert vector in workspace.path.read_bytes()
    workspace.delete_user("shop", "ada")
    assert not outputs(workspace) and vector not in workspace.path.read_bytes()


def test_a_search_for_leaks_is_made_once(workspace, tmp_path, monkeypatch):
    bees = "three beehives on the roof of a bakery in Tromsø"
    run = add(workspace, tmp_path, [*MONDAY, stored("ada", "3", f"Keeps {bees}"), said("bo", f"I keep {bees}.")])
    read = model_inputs(monkeypatch)
    assert len(rows(memlens("audit", "--project", "shop", "--db", workspace.path))) == 2
    assert not read and "leaked" in {finding.kind for finding in workspace.findings(run)}


def test_the_reranker_scores_a_text_once(monkeypatch):
    [score] = (first := Judge()).relevance("Where do I live?", [HOME])
    read = model_inputs(monkeypatch)
    scores = Judge(earlier=first.readings()).relevance("Where do I live?", [JOB, HOME])
    assert scores[0] < scores[1] == score and [text for *_, text in read] == [JOB]


def test_lines_of_a_file_share_what_was_read(tmp_path, monkeypatch):
    messages = [{"role": "user", "text": text} for text in (HOME, JOB)]
    stores = (["Lives in Hull"], ["Owns a yacht", "Lives in Hull"])
    (file := tmp_path / "stores.jsonl").write_text(
        "\n".join(json.dumps({"messages": messages, "memories": each}) for each in stores)
    )
    read = model_inputs(monkeypatch)
    assert [row["verdict"] for row in rows(memlens("check", file))] == ["supported", "flagged", "supported"]
    assert len(set(read)) == len(read) > 0


def test_a_checker_forgets_what_it_has_no_room_for(monkeypatch):
    monkeypatch.setattr(plain, "MOST_READINGS", 1)
    checker, messages = plain.Checker(weights.shipped()), talk(f"Ada: {HOME}").conversation.messages
    read = model_inputs(monkeypatch)
    assert checker.check(messages, ["Lives in Hull"]) == checker.check(messages, ["Lives in Hull"])
    assert len(read) == 2 * len(set(read)) - 1
