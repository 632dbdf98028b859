"""How well leaks are told from coincidences: `python -m benchmarks.leaks`.

Each model-labelled case in leaks.jsonl is one user's message, and a memory in the store of a user who never said
it. The threshold is chosen on one half of the cases, and the figures come from the other.
"""

import json
import tempfile
from collections import Counter
from pathlib import Path

from memcore import Workspace
from memcore.analysis.audit import leaks
from memcore.analysis.audit.judge import Judge
from memcore.model.conversation import Message

CASES = Path(__file__).with_name("leaks.jsonl")
OWN_WORDS = "Could you help me to word a polite email?"
Case = dict[str, str]


def bits_of(case: Case, judge: Judge) -> float:
    dialogue = {1: Message(id="1", speaker="User", role="user", text=case["said"], session="1")}
    found = leaks.match(case["memory"], leaks.unsaid_terms(case["memory"], OWN_WORDS), (), dialogue, 1, judge)
    return found.bits if found else 0


def threshold(cases: list[Case], judge: Judge) -> float:
    """Halfway from the most specific case that is no leak to the next that is one."""
    highest = max(bits_of(case, judge) for case in cases if case["label"] != "leak")
    above = min(bits for case in cases if (bits := bits_of(case, judge)) > highest)
    return round((highest + above) / 2, 1)


def flagged_in_a_project(cases: list[Case]) -> Counter[str]:
    """The whole path: one user has all the memories, and each message is another user's."""
    events = [{"type": "message", "user": "receiver", "role": "user", "text": OWN_WORDS}]
    for number, case in enumerate(cases):
        events.append({"type": "message", "user": f"user-{number}", "role": "user", "text": case["said"]})
        events.append({"type": "add", "user": "receiver", "id": str(number), "text": case["memory"]})
    with tempfile.TemporaryDirectory() as folder:
        (log := Path(folder, "log.jsonl")).write_text("\n".join(map(json.dumps, events)))
        workspace = Workspace(Path(folder, "leaks.duckdb"))
        [run] = [run for run in workspace.import_files(log, project="leaks") if run.conversation == "receiver"]
        workspace.audit(run.id)
        leaked = {finding.version for finding in workspace.findings(run.id) if finding.kind == "leaked"}
        texts = {unit.text for unit in workspace.units(run.id) if unit.id in leaked}
    return Counter(case["label"] for case in cases if case["memory"] in texts)


def main() -> None:
    cases, judge = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()], Judge()
    tuning, test = ([case for case in cases if case["half"] == half] for half in ("tuning", "test"))
    print(json.dumps({"threshold": threshold(tuning, judge), "in_use": leaks.MIN_BITS}))
    print(json.dumps({"test_cases": Counter(case["label"] for case in test)}))
    for users in (2, 100, 10_000):
        flagged = Counter(case["label"] for case in test if bits_of(case, judge) >= leaks.bits_needed(users))
        print(json.dumps({"threshold_for_users": users, "flagged": flagged}))
    print(json.dumps({"project_of_users": len(test) + 1, "flagged": flagged_in_a_project(test)}))


if __name__ == "__main__":
    main()
