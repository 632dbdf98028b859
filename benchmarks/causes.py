"""How often the root cause names the fault that was planted.

python -m benchmarks.causes traces.duckdb

It plants each kind of fault behind each answer that is correct and whose gold is in the unit that it cites.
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
from memcore.language import words
from memcore.model.answers import Answer
from memcore.model.conversation import GoldAnswer
from memcore.model.findings import Cause
from memcore.model.snapshot import Snapshot
from memcore.services.workspace import open_trace


def trials(run: Snapshot) -> Iterator[tuple[str, Cause, Cause]]:
    """Each question, the fault that was planted, and the cause that was named."""
    judge, golds = Judge(), {gold.question: gold for gold in run.gold.answers}
    said = statements(run.messages.items())
    dialogue = Corpus(said, judge)
    for step, question, answer in run.asked():
        if question.id in golds and _is_plainly_correct(run, answer, gold := golds[question.id], judge):
            for planted, plant in Planter(run, step, gold).faults.items():
                faulty, wrong = plant()
                left = (
                    Corpus([s for s in said if faulty.messages[s.step].text], judge)
                    if planted == "never_said"
                    else dialogue
                )
                yield question.text, planted, causes.diagnose(faulty, left, step, wrong, gold, ()).cause


def _is_plainly_correct(run: Snapshot, answer: Answer, gold: GoldAnswer, judge: Judge) -> bool:
    """A lucky guess or a partial answer has no correct trace behind it to spoil."""
    if answer.abstained or not gold.answer or not answer.cited:
        return False
    [grade] = grading.grade([grading.Attempt(answer.question, gold.answer, answer.text)], judge)
    cited = words.term_set(" ".join(run.units[id].text for id in answer.cited))
    is_held = (
        grading.gold_period(answer.question, gold.answer) or grading.key_terms(answer.question, gold.answer) <= cited
    )
    return grade.verdict == "correct" and bool(is_held)


def main(db: str) -> None:
    workspace = Workspace(db)
    results = [trial for run in workspace.runs() for trial in trials(open_trace(workspace, run.id).snapshot())]
    planted = Counter(fault for _, fault, _ in results)
    named = Counter(fault for _, fault, cause in results if fault == cause)
    by_fault = {fault: round(named[fault] / count, 3) for fault, count in planted.items()}
    print(json.dumps({"faults": len(results), "named": round(named.total() / len(results), 3)} | by_fault))


if __name__ == "__main__":
    main(sys.argv[1])
