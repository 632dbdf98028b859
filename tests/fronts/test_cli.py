import subprocess
import sys
import time

import pytest

from memcore import Workspace
from scripts import reference
from tests.cluster import IN_SHORTEST_PIECES
from tests.helpers import memlens, rows, spawn, talk, write_lines

KAYAK = {
    "id": "c1",
    "messages": [
        {"id": "m1", "at": "2022-03-15T09:00:00", "speaker": "Inês", "text": "🛶! I sold my kayak yesterday."}
    ],
    "questions": [{"id": "q1", "text": "When did Inês sell her kayak?"}],
}
BEES = {"id": "c2", "messages": [{"speaker": "Hugo", "text": "I keep bees."}]}


def test_replay_export_and_delete(tmp_path):
    db, file = tmp_path / "t.duckdb", write_lines(tmp_path / "in.jsonl", KAYAK, BEES)
    kayak, bees = rows(memlens("replay", file, "--db", db, "--no-audit"))

    [unit] = rows(spawn("export", "units", "--db", db, "--run", kayak["run"], PYTHONIOENCODING="ascii"))
    assert (unit["conversation"], unit["status"]) == ("c1", "live")
    assert unit["text"] == "Inês sold their kayak on 14 March 2022."
    assert unit["sources"] == [{"message": "m1", "start": 3, "end": 29}]
    [answer] = rows(memlens("--db", db, "export", "answers"))
    assert (answer["question"], answer["answer"], answer["abstained"]) == ("q1", "14 March 2022", False)
    assert unit["text"] in answer["context"]

    rows(memlens("delete", "--conversation", "c1", MEMLENS_DB=str(db)))
    assert rows(memlens("runs", "--db", db)) == [bees]


def test_deleting_asks_first_if_conversations_share_an_id(workspace):
    for said in ("Ola: I keep bees.", "Ben: I keep hens."):
        workspace.replay(talk(said))
    delete = ("delete", "--conversation", "chat", "--db", workspace.path)
    assert "2 conversations have that id" in memlens(*delete).stderr and len(workspace.runs()) == 2
    assert rows(memlens(*delete, "--all")) == workspace.runs() == []


def test_one_bad_conversation_stores_nothing_from_the_file(tmp_path):
    file = write_lines(tmp_path / "in.jsonl", BEES, {"messages": [{"speaker": "Ada"}]})
    done = memlens("replay", file, "--db", tmp_path / "t.duckdb")
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == f'Error: {file}, line 2, messages[0]: "text" is missing\n'
    assert not (tmp_path / "t.duckdb").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["replay", "absent.json"], "cannot read the file"),
        (["replay", "in.jsonl", "--gate", "nan"], "--gate"),
        (["replay", "in.jsonl", "--db", "."], "is a folder"),
        (["export", "units", "--db", "absent.duckdb"], "does not exist"),
        (["export", "units", "--db", "in.jsonl"], "not a DuckDB file"),
        (["--db", "in.jsonl"], "not a DuckDB file"),
        (["replay", "in.jsonl", "--fail-if", "vibes<1"], "with one of: extraction_flagged"),
        (["replay", "in.jsonl", "--no-audit", "--fail-if", "findings>0"], "needs the audit"),
        (["check", "in.jsonl"], '"memories" is missing'),
        (["grade", "in.jsonl"], '"question" is missing'),
        (["bench", "in.jsonl"], "no gold answers"),
        (["--read-only", "delete", "--run", "r"], "are for the dashboard"),
        (["delete"], "either --run, --conversation or --user"),
    ],
)
def test_a_mistake_gets_a_message_and_no_traceback(tmp_path, arguments, message):
    write_lines(tmp_path / "in.jsonl", BEES)
    done = memlens(*arguments, cwd=tmp_path)
    assert done.returncode and message in done.stderr and "Traceback" not in done.stderr


def test_a_killed_replay_keeps_its_steps_and_resumes(tmp_path):
    # No other test has these words. With their vectors known, the replay might end before the kill.
    messages = [{"speaker": f"Guest{n}", "text": f"I planted {n} lilies in plot {n * 7}."} for n in range(250)]
    file, workspace = write_lines(tmp_path / "in.json", {"messages": messages}), Workspace(tmp_path / "t.duckdb")
    arguments = ["replay", file, "--db", workspace.path, "--no-audit"]
    with subprocess.Popen([sys.executable, "-c", IN_SHORTEST_PIECES, *arguments], stderr=subprocess.DEVNULL) as replay:
        while replay.poll() is None and not any(run.steps for run in workspace.runs()):
            time.sleep(0.1)
        replay.kill()
    [run] = workspace.runs()
    kept = workspace.units(run.id)
    assert 0 < len(kept) == run.steps < 250

    assert rows(memlens(*arguments))[0]["run"] == run.id
    units = workspace.units(run.id)
    assert (len(units), units[: len(kept)]) == (250, kept)


def test_replay_audits_and_a_threshold_fails_the_job(tmp_path):
    misremembered = KAYAK | {"questions": [KAYAK["questions"][0] | {"gold": "2 May 2021"}]}
    done = memlens("replay", write_lines(tmp_path / "in.jsonl", misremembered), "--fail-if", "answer_correct<0.5")
    assert done.returncode == 3 and "c1: answer_correct is 0, which is < 0.5" in done.stderr
    assert rows(memlens("audit", "--fail-if", "findings>0"))[0]["audited"]
    assert "nothing to compute recall from" in memlens("audit", "--fail-if", "recall<0.1").stderr

    wrong, doubtful = rows(memlens("export", "findings"))
    assert (wrong["kind"], wrong["cause"], wrong["words"][0]["text"]) == ("wrong_answer", "never_said", "14 March 2022")
    assert doubtful["kind"] == "doubtful_gold"
    scores = {row["name"]: row for row in rows(memlens("export", "scores"))}
    assert (scores["answer_hallucination"]["value"], scores["answer_hallucination"]["judge"]) == (1, wrong["judge"])


def test_check_and_grade(tmp_path):
    claims = write_lines(
        tmp_path / "claims.jsonl",
        BEES | {"memories": ["Hugo keeps bees.", "Hugo is a pilot.", "Hän pitää mehiläisiä pienellä maatilalla."]},
    )
    checked = rows(memlens("check", claims))
    assert [row["verdict"] for row in checked] == ["supported", "flagged", "unchecked"]
    assert checked[0]["evidence"] == [{"message": "m1", "start": 0, "end": 12, "text": "I keep bees."}]

    attempts = [{"question": "How many?", "gold": 3, "answer": answer} for answer in ("three", "4", None)]
    graded = rows(memlens("grade", write_lines(tmp_path / "answers.jsonl", *attempts)))
    assert [row["verdict"] for row in graded] == ["correct", "hallucination", "omission"]


def test_bench(tmp_path):
    question = KAYAK["questions"][0] | {"gold": "14 March 2022"}
    sold = {"text": "What did Inês sell?", "gold": "kayak", "evidence": ["m1"]}
    file = write_lines(tmp_path / "in.jsonl", KAYAK | {"questions": [question, sold]}, BEES)
    variants = {row["variant"]: row for row in rows(memlens("bench", file))}
    assert list(variants) == ["full", "no gate", "no synthesis", "no planning"]
    assert variants["full"]["categories"]["all"]["correct"] == variants["full"]["gold_in_context"] == 1

    curve = rows(memlens("bench", file, "--gate-curve"))
    assert (curve[0]["gate"], curve[0]["evidence_lost"]) == (0, 0)
    assert curve[-1]["stored_share"] < curve[0]["stored_share"]
    assert not (tmp_path / "default.duckdb").exists()


def test_the_reference_page_is_up_to_date():
    assert reference.PAGE.read_text() == reference.page(), "run: python scripts/reference.py"


@pytest.mark.slow
@pytest.mark.usefixtures("own_models")
def test_conversations_replayed_at_once_come_out_as_they_do_in_turn(tmp_path):
    chats = [talk(f"Ola: I keep {pets}.", "Ola: I live in Hull.", id=pets).conversation for pets in ("bees", "goats")]
    file = write_lines(tmp_path / "chats.jsonl", *(chat.model_dump(mode="json") for chat in chats))
    exports = []
    for jobs in (1, 2):
        db = tmp_path / f"{jobs}.duckdb"
        printed = rows(memlens("replay", file, "--no-audit", "--jobs", jobs, "--db", db))
        assert [(run["conversation"], run["steps"]) for run in printed] == [("bees", 2), ("goats", 2)]
        exports.append(rows(memlens("export", "units", "--db", db)))
    assert exports[0] == exports[1]


def test_junk_fails_no_threshold(tmp_path):
    greeting = {"messages": [{"role": "user", "text": "hiya"}], "memories": ["User greeted the assistant."]}
    assert memlens("import", write_lines(tmp_path / "in.jsonl", greeting), "--fail-if", "findings>0").returncode == 0
    assert [finding["kind"] for finding in rows(memlens("export", "findings"))] == ["junk"]
