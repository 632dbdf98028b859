"""Other systems' runs on HaluMem are read and judged as its own scripts do."""

import json

import pytest

from memcore.analysis.audit import breakdown, judge_batches
from memcore.analysis.audit.closest import Closest
from memcore.services.workspace import open_trace
from memcore.store import audits

SAID = [{"role": "user", "content": "I keep hens. I row. I have moved from Hull to Leeds."}]
MOVE = {"memory_content": "Ada lives in Leeds.", "is_update": "True", "original_memories": ["Ada lives in Hull."]}
QUESTION = {"question": "What does Ada keep?", "answer": "Hens", "system_response": "Hens"}


@pytest.fixture
def load(workspace, tmp_path):
    def load(sessions, verdicts=None, name="results"):
        results = {"uuid": "u", "user_name": "Ada", "sessions": [{"dialogue": SAID} | each for each in sessions]}
        files = {tmp_path / f"{name}.jsonl": results} | ({tmp_path / "scores.json": verdicts} if verdicts else {})
        for path, content in files.items():
            path.write_text(json.dumps(content))
        [run] = workspace.import_files(*files)
        return open_trace(workspace, run.id)

    return load


def test_verdicts_on_repeated_and_blank_memories_all_count(load, workspace):
    lists = [["Keeps hens", "", "Rows", "Rows", " "], ["Keeps hens", "", "Rows", "Lives in Leeds"]]
    records = [
        {"uuid": "u", "ssession_id": number, "memory_content": text, "memory_accuracy_score": 2 * ("s " in text)}
        for number, texts in enumerate(lists)
        for text in texts
    ]
    id = load([{"extracted_memories": texts} for texts in lists], {"memory_accuracy_records": records}).run.id
    assert [score.value for score in workspace.scores(id) if score.name == "accuracy"] == [round(3 / 9, 4)]
    found = [finding.id for finding in workspace.findings(id)]
    assert len(found) == len(set(found))


def test_bare_verdicts_are_listed_beside_the_dialogue_and_the_memory(load, workspace):
    points = {"Ada rows.": 2, "Ada keeps six hens.": 1, "Ada moved from Hull.": 0, "Ada sings.": None}
    session = {"extracted_memories": ["Rows", "Keeps hens"], "memory_points": [{"memory_content": p} for p in points]}
    records = [{"ssession_id": 0, "memory_content": p, "memory_integrity_score": score} for p, score in points.items()]
    trace = load([session], {"memory_integrity_records": records})
    run, [omitted] = trace.snapshot(), trace.findings()

    recall = breakdown.of("recall", trace.judgements())
    rows = breakdown.rows(recall.ratio, recall.listed, [omitted], run)
    assert [(row.judgement.verdict, row.text, row.closest and row.closest.text, row.finding) for row in rows] == [
        ("none", "Ada moved from Hull.", None, omitted),
        ("partial", "Ada keeps six hens.", "Keeps hens", None),
        ("unchecked", "Ada sings.", None, None),
    ]
    assert [score.value for score in workspace.scores(trace.run.id) if score.name == "recall"] == [1 - len(rows) / 4]
    said, _ = Closest(run).to_finding(omitted)
    assert SAID[0]["content"][said.start : said.end] == "I have moved from Hull to Leeds."


def test_updates_are_judged_on_the_systems_own_search(load, workspace):
    searches = [["2025-01-01T10:00:00: Ada keeps hens."], ["Ada lives in Leeds."], ["Ada now lives in Leeds."], []]
    points = [MOVE | {"memories_from_system": found} for found in searches]
    trace = load([{"extracted_memories": ["Ada keeps hens.", "Ada lives in Leeds."], "memory_points": points}])
    shown = [
        item.data["memories"]
        for h in judge_batches.against_gold(trace.snapshot())
        if h.task == "update"
        for item in h.items
    ]
    assert shown == searches[:3]
    workspace.audit(trace.run.id)
    judged = {j.item: (j.measure, j.verdict) for j in audits.judgements(trace.database, trace.run.id, list("0123"))}
    assert judged == {
        "0": ("update", "omission"),
        "1": ("update", "correct"),
        "2": ("update", "correct"),
        "3": ("integrity", "full"),
    }


def test_the_judge_of_answers_is_shown_the_evidence(load):
    trace = load([{"questions": [QUESTION | {"evidence": [{"memory_content": "Ada keeps six hens"}]}]}])
    [hearing] = judge_batches.against_gold(trace.snapshot())
    assert hearing.items[0].data["evidence"] == ("Ada keeps six hens",)


@pytest.mark.parametrize(
    "context",
    [
        "Here is what is known.\n# Facts, with\ntheir times\n<FACTS>\n  - Keeps hens (event_time: None)\n</FACTS>",
        "---\n# Memory\nMention these only if asked.\n## Profile:\n- Keeps hens\n\n## Events:\n---",
        'Memories:\n[\n "2025-01-01T10:00:00: Keeps hens"\n]\nRelations:\n[\n {\n "source": "ada"\n }\n]',
        "Memories for Ada:\n\n  Keeps hens\n[]",
    ],
)
def test_only_the_memories_in_a_context_are_results(load, context):
    trace = load([{"extracted_memories": ["- Keeps hens"], "questions": [QUESTION | {"context": context}]}])
    [answer] = trace.answers().values()
    assert (answer.reason, len(answer.candidates), answer.context) == ("Its search gave 1 result.", 1, context)


def test_memzero_is_mem0(load):
    assert load([{"extracted_memories": ["Rows"]}], name="memzero_eval_results").run.system == "Mem0"
