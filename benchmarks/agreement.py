"""How often the local judge agrees with GPT-4o on whether a system's memories hold a gold memory.

python -m benchmarks.agreement SYSTEM_eval_results.jsonl SYSTEM-scores.json

Both files are in HaluMem's formats: a system's run, and the verdicts on it.
"""

import json
import sys
from collections import Counter, defaultdict
from pathlib import Path

from memcore.analysis.audit import gold, support
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge

VERDICTS = {0: "none", 1: "partial", 2: "full"}


def main(results: Path, verdicts: Path) -> None:
    user = json.loads(results.read_bytes().splitlines()[0])
    by_session = defaultdict(list)
    for record in json.loads(verdicts.read_bytes())["memory_integrity_records"]:
        by_session[record["ssession_id"]].append(record)
    judge, pairs = Judge(), Counter[tuple[str, str]]()
    for number, records in by_session.items():
        memories = [Statement(text, user["user_name"]) for text in user["sessions"][number]["extracted_memories"]]
        held = support.check(Corpus(memories, judge), [record["memory_content"] for record in records])
        pairs.update(
            (VERDICTS[r["memory_integrity_score"]], gold.integrity(h)) for r, h in zip(records, held, strict=True)
        )
    same = sum(count for (theirs, ours), count in pairs.items() if theirs == ours)
    table = {f"{theirs} called {ours}": count for (theirs, ours), count in sorted(pairs.items())}
    print(json.dumps({"agreement": round(same / pairs.total(), 3)} | table))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
