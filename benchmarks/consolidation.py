"""What consolidation does to a conversation's live units and to its answers, by the local grader.

python -m benchmarks.consolidation FILE traces.duckdb [PRUNE_BELOW[:HALF_LIFE]...]

Runs that are in the database are not made again.
"""

import json
import sys

from memcore import Settings, Workspace, read
from memcore.analysis.audit import grading
from memcore.analysis.audit.judge import Judge
from memcore.model.conversation import Transcript
from memcore.model.run import Run
from memcore.model.text import count_tokens


def figures(workspace: Workspace, run: Run, transcript: Transcript) -> dict[str, object]:
    live, answers = [unit for unit in workspace.units(run.id) if unit.status == "live"], workspace.answers(run.id)
    attempts = [grading.Attempt.of(answers[gold.question], gold) for gold in transcript.gold.answers]
    grades = grading.grade(attempts, Judge())
    correct = sum(grade.verdict == "correct" for grade in grades)
    size = {"units": len(live), "tokens": sum(count_tokens(unit.text) for unit in live)}
    return size | {"correct": correct, "questions": len(grades)}


def main(file: str, db: str, variants: list[str]) -> None:
    workspace, transcript = Workspace(db), read(file)[0]
    plain = workspace.replay(transcript)
    print(json.dumps({"consolidation": False} | figures(workspace, plain, transcript)), flush=True)
    for variant in variants or [str(Settings().prune_below)]:
        chosen = dict(zip(("prune_below", "half_life"), variant.split(":"), strict=False))
        fork = workspace.fork(plain.id, settings=Settings.model_validate(chosen | {"consolidation": True}))
        print(json.dumps(chosen | figures(workspace, fork, transcript)), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], sys.argv[3:])
