"""How often the local judge agrees with GPT-4o, on a system's run and the verdicts on it in HaluMem's formats."""

import json
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from memcore.analysis.audit import gold, grading, support
from memcore.analysis.audit.dialogue import of_memory
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge

VERDICTS = {0: "none", 1: "partial", 2: "full"}


def on_answers(verdicts: Path) -> dict[str, object]:
    """Agreement on answers, averaged over correct answers, hallucinations and omissions."""
    records, agrees = json.loads(verdicts.read_bytes())["question_answering_records"], defaultdict(list)
    attempts = [grading.Attempt(each["question"], each["answer"], each["system_response"]) for each in records]
    for record, grade in zip(records, grading.grade(attempts, Judge()), strict=True):
        agrees[record["result_type"]].append(record["result_type"].lower() == grade.verdict)
    return {"answers": len(records), "agreement": round(fmean(map(fmean, agrees.values())), 3)}


def on_memories(results: Path, verdicts: Path) -> dict[str, object]:
    """Agreement on whether a system's memories hold a gold memory."""
    user = json.loads(results.read_bytes().splitlines()[0])
    by_session = defaultdict(list)
    for record in json.loads(verdicts.read_bytes())["memory_integrity_records"]:
        by_session[record["ssession_id"]].append(record)
    judge, pairs = Judge(), Counter[tuple[str, str]]()
    for number, records in by_session.items():
        memories = [of_memory(text, user["user_name"]) for text in user["sessions"][number]["extracted_memories"]]
        held = support.check(Corpus(memories, judge), [record["memory_content"] for record in records])
        pairs.update(
            (VERDICTS[r["memory_integrity_score"]], gold.integrity(h)) for r, h in zip(records, held, strict=True)
        )
    same = sum(count for (theirs, ours), count in pairs.items() if theirs == ours)
    table = {f"{theirs} called {ours}": count for (theirs, ours), count in sorted(pairs.items())}
    return {"memories": pairs.total(), "agreement": round(same / pairs.total(), 3)} | table
