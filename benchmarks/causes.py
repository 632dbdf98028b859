"""How often the audit's root cause is the fault that was planted.

python -m benchmarks.causes traces.duckdb

Faults are planted behind each correct answer that cites a memory made from the gold's evidence. The audit is tried
twice: with the gold's list of evidence messages, as LoCoMo has it, and without, as HaluMem has it.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator

from benchmarks.planting import Planter
from memcore import Workspace
from memcore.analysis.audit import causes, grading
from memcore.analysis.audit.dialogue import statements
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.model.findings import Cause
from memcore.model.snapshot import Snapshot
from memcore.services.workspace import open_trace


def trials(run: Snapshot, *, shows_evidence: bool = True) -> Iterator[tuple[str, Cause, Cause]]:
    """Each question, the fault that was planted, and the cause that the audit named."""
    judge, golds = Judge(), {gold.question: gold for gold in run.gold.answers}
    said = statements(run.messages.items())
    for step, question, answer in run.asked():
        if not (gold := golds.get(question.id)) or not gold.answer:
            continue
        planter = Planter(run, step, gold)
        if planter.targets.keys().isdisjoint(answer.cited):
            continue
        if grading.grade([grading.Attempt.of(answer, gold)], judge)[0].verdict != "correct":
            continue
        shown = gold if shows_evidence else gold.model_copy(update={"evidence": ()})
        for planted, faulty, failed in planter.faults():
            dialogue = Corpus([each for each in said if faulty.messages[each.step].text], judge)
            yield question.text, planted, causes.diagnose(faulty, dialogue, step, failed, shown, ()).cause


def figures(runs: list[Snapshot]) -> Iterator[dict[str, object]]:
    for shows_evidence in (True, False):
        results = [trial for run in runs for trial in trials(run, shows_evidence=shows_evidence)]
        planted = Counter(fault for _, fault, _ in results)
        named = Counter(fault for _, fault, cause in results if fault == cause)
        overall = {"faults": len(results), "named": round(named.total() / len(results), 3)}
        by_fault = {fault: f"{named[fault]} of {count}" for fault, count in planted.items()}
        yield {"shows_evidence": shows_evidence} | overall | by_fault


if __name__ == "__main__":
    workspace = Workspace(sys.argv[1])
    for row in figures([open_trace(workspace, run.id).snapshot() for run in workspace.runs()]):
        print(json.dumps(row), flush=True)
