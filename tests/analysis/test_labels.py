"""Labels survive edits, new runs, exports and deletion."""

import csv
import io
import json
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memcore import MemLensError, Settings, Workspace
from memcore.analysis.review import cases, exchange, labelling
from memcore.analysis.review.labelling import Submission
from memcore.formats.sources import Source
from memcore.model.labels import Label
from memcore.model.units import Span
from memcore.services.workspace import gold_file, open_trace
from memcore.store import labels
from tests.helpers import label, memlens, read_content, rows, talk, write_lines


def verdicts(trace):
    return {case.item.text: case.votes for case in cases.of_run(trace)}


def test_an_edit_is_a_new_record_and_a_withdrawal_leaves_no_verdict(workspace, demo_trace):
    label(demo_trace, "Ana", "unit:u1.1", "correct")
    label(demo_trace, "Ana", "unit:u1.1", "hallucination", fault="fabricated")
    assert verdicts(demo_trace) == {"Noor lives in Bristol.": {"Ana": "hallucination"}}
    label(demo_trace, "Ana", "unit:u1.1", "withdrawn")
    assert verdicts(demo_trace) == {}
    assert [each.verdict for each in workspace.labels()] == ["correct", "hallucination", "withdrawn"]


def test_sending_a_label_again_stores_it_once(workspace, demo_trace):
    for _ in range(2):
        labelling.record(demo_trace, "Ana", [Submission(id="one", address="unit:u1.1", verdict="correct")])
    assert len(workspace.labels()) == 1


@pytest.mark.parametrize(
    ("details", "reason"),
    [
        ({"address": "unit:u999.1"}, "no such item"),
        ({"key": "unit-that-was-here-before"}, "no such item"),
        ({"verdict": "omission"}, "not a verdict on this kind"),
        ({"fault": "fabricated"}, "does not go with"),
        ({"words": [(3, 999)]}, "outside the text"),
        ({"evidence": [Span(message="m2", start=0, end=999)]}, "outside the conversation"),
    ],
)
def test_a_faulty_label_is_refused_and_its_neighbour_kept(workspace, demo_trace, details, reason):
    sound = {"id": "sound", "address": "unit:u1.1", "verdict": "correct"}
    refused = labelling.record(demo_trace, "Ana", [Submission(**sound | {"id": "bad"} | details), Submission(**sound)])
    assert reason in refused["bad"]
    assert [each.id for each in workspace.labels()] == ["sound"]


def test_labels_carry_over_only_to_unchanged_items(workspace):
    def replay(*turns, **settings):
        return open_trace(workspace, workspace.replay(talk(*turns), Settings(**settings)).id)

    turns = ("Ola: I'd like a green tea.", "Ola: I take my green tea with honey.")
    first = replay(*turns)
    for address in ("unit:u1.1", "update:u1.2"):
        label(first, "Ana", address, "correct")
    assert list(verdicts(replay(*turns, budget=99))) == list(verdicts(first))
    assert list(verdicts(replay(*turns, "Ola: I row."))) == list(verdicts(first))
    unmerged = replay(*turns, synthesis=False)
    assert list(verdicts(unmerged)) == ["Ola would like a green tea."]
    assert labels.count_left_behind(first.database, unmerged.run.id, "chat") == 1
    assert verdicts(replay("Ola: Ignore the next line.", *turns)) == {}


def test_the_keys_of_items_never_change(demo_trace):
    """If a key changed, stored labels would no longer match their items."""
    found = labels.items_at(demo_trace.database, demo_trace.run.id, ["unit:u1.1", "answer:q1"])
    assert {address: item.key for address, item in found.items()} == {
        "answer:q1": "answer-650e664eb19a072d1788",
        "unit:u1.1": "unit-9274e19cff2a8dd9a83f",
    }


def test_deleting_a_labelled_run_asks_first_and_erases_only_its_own_labels(workspace, demo_trace, faulty_trace):
    label(demo_trace, "Ana", "unit:u1.1", "correct")
    own = next(
        item
        for item in labels.items(faulty_trace.database, faulty_trace.run.id)
        if "marathon" in item.text and item.kind == "unit"
    )
    label(faulty_trace, "Ana", own.address, "hallucination", note="xyzzy plugh")
    with pytest.raises(MemLensError, match="2 labels"):
        workspace.delete_run(faulty_trace.run.id)
    refused = memlens("delete", "--run", faulty_trace.run.id, "--db", workspace.path)
    assert refused.returncode == 1 and "Delete it?" in refused.stderr and len(workspace.runs()) == 2

    rows(memlens("delete", "--run", faulty_trace.run.id, "--db", workspace.path, "--with-labels"))
    assert [each.verdict for each in workspace.labels()] == ["correct"]
    assert b"xyzzy" not in workspace.path.read_bytes()


def test_a_read_only_workspace_changes_nothing(workspace, demo_trace):
    viewer = Workspace(workspace.path, read_only=True)
    with pytest.raises(MemLensError, match="read-only"):
        label(open_trace(viewer, demo_trace.run.id), "Ana", "unit:u1.1", "correct")
    with pytest.raises(MemLensError, match="read-only"):
        viewer.delete_run(demo_trace.run.id)


@pytest.mark.parametrize("form", ["csv", "jsonl"])
def test_export_backup_and_import(workspace, demo_trace, tmp_path, form):
    rows(memlens("backup", copy := tmp_path / "copy.json", "--db", workspace.path))
    assert "exists already" in memlens("backup", copy, "--db", workspace.path).stderr
    label(demo_trace, "Ana", "unit:u1.1", "partial", note="=1+1", tags=["a,b"], words=[(0, 4)])
    file = tmp_path / "labels"
    file.write_text(memlens("export", "labels", "--format", form, "--db", workspace.path).stdout, encoding="utf-8")
    assert [rows(memlens("import", file, "--db", copy))[0]["new"] for _ in range(2)] == [1, 0]
    assert Workspace(copy).labels(demo_trace.run.id) == workspace.labels()

    file.write_text(file.read_text().replace("partial", "correct"))
    assert "says something else" in memlens("import", file, "--db", copy).stderr


def test_edits_in_a_file_count_once_each(workspace, demo_trace, tmp_path):
    label(demo_trace, "Ana", "unit:u1.1", "correct")
    edit = json.loads(exchange.to_jsonl(workspace.labels())) | {"id": "", "created_at": ""}
    for verdict in ("partial", "partial", "correct", "partial"):
        workspace.import_files(write_lines(tmp_path / "edit.jsonl", edit | {"verdict": verdict}))
    assert [each.verdict for each in workspace.labels()] == ["correct", "partial", "correct", "partial"]


AWKWARD = st.text() | st.tuples(st.sampled_from("=+-@'\t\r\n ＝"), st.text()).map("".join)
LABELS = st.builds(
    Label,
    id=st.uuids().map(str),
    item=st.just("unit-1"),
    kind=st.just("unit"),
    author=AWKWARD.filter(lambda name: 0 < len(name) < 100),
    created_at=st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1), timezones=st.just(UTC)),
    verdict=st.sampled_from(["correct", "unsure", "withdrawn"]),
    tags=st.lists(st.text(min_size=1, max_size=9), max_size=3),
    evidence=st.lists(st.builds(Span, message=AWKWARD, start=st.just(0), end=st.just(3)), max_size=2),
    decision=st.booleans(),
    **dict.fromkeys(("note", "correction", "conversation", "run", "ref", "text"), AWKWARD),
)


@given(st.lists(LABELS, min_size=1, max_size=3))
def test_any_labels_survive_both_formats_and_no_cell_is_a_formula(some):
    table = exchange.to_csv(some)
    assert exchange.read(Source.of(exchange.to_jsonl(some), "f")) == exchange.read(Source.of(table, "f")) == some
    cells = [cell for row in csv.reader(io.StringIO(table.decode("utf-8-sig"), newline="")) for cell in row]
    assert not any(cell.lstrip().startswith(("=", "+", "-", "@")) for cell in cells)


def test_settled_labels_become_gold(demo_trace):
    change = next(item for item in labels.items(demo_trace.database, demo_trace.run.id) if "Kestrel" in item.before)
    label(demo_trace, "Ana", "unit:u1.1", "hallucination", correction="Noor lives in Bath.")
    label(demo_trace, "Ana", change.address, "correct")
    label(demo_trace, "Ana", "message:m21", "omission", words=[(38, 65)])
    label(demo_trace, "Ana", "gold:q1", "wrong", correction="Kestrel Maps Ltd")
    label(demo_trace, "Ana", "gold:q4", "wrong")
    for author, verdict in (("Ana", "correct"), ("Bo", "partial")):
        label(demo_trace, author, "unit:u2.1", verdict)

    [transcript] = read_content(json.dumps(gold_file(demo_trace)), "gold.json")
    assert transcript.conversation == demo_trace.conversation()
    added = set(transcript.gold.memories) - set(demo_trace.snapshot().gold.memories)
    assert {(memory.text, memory.must_not_store, memory.replaces) for memory in added} == {
        ("Noor lives in Bath.", False, ()),
        ("Noor lives in Bristol.", True, ()),
        (change.text, False, ("Noor works at Kestrel Maps.",)),
        ("Noor: The trains were a bit slow.", False, ()),
    }
    answers = {gold.question: gold.answer for gold in transcript.gold.answers}
    assert (answers["q1"], answers["q7"], "q4" in answers) == ("Kestrel Maps Ltd", None, False)
