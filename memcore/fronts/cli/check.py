"""`memlens check` and `memlens grade`, which judge a file and need no database."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import click

from memcore.formats.claims import read_attempts, read_claims
from memcore.fronts.cli.options import database_option, emit, judge_option, open_workspace, quote_spans, quote_words
from memcore.fronts.cli.thresholds import Thresholds, fail_if_option
from memcore.fronts.cli.workers import Where, worker_options
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.kinds import KINDS
from memcore.services.judges import Judges

SUPPORT = ("supported", "flagged", "unchecked")
GRADES = ("correct", "hallucination", "omission")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@judge_option
@database_option
@fail_if_option(SUPPORT, "flagged>0.1")
@worker_options
def check(file: Path, where: Where, judge: str, db: Path | None, thresholds: Thresholds) -> None:
    """Say whether each memory is supported by its dialogue, and still holds at its end.

    Each line of FILE is a conversation with a list of texts under "memories". Prints a line for each memory.
    --fail-if tests the fraction with a given verdict. Only a tuned judge needs the database.
    """
    from memcore.services.spreading import checking

    weights = Judges(open_workspace(db, must_exist=judge != LOCAL_JUDGE)).weights(judge)
    listings, verdicts = read_claims(file), Counter[str]()
    with checking.local_workers(listings, where.jobs) as local:
        checked = checking.check(listings, weights, where.cluster or local)
        for (conversation, memories), results in zip(listings, checked, strict=True):
            texts = {message.id: message.text for message in conversation.messages}
            for memory, result in zip(memories, results, strict=True):
                verdicts[result.verdict] += 1
                emit(
                    {"id": conversation.id, "memory": memory}
                    | result.model_dump(include={"verdict", "risk", "kind", "reason", "newer"})
                    | {"severity": result.kind and KINDS[result.kind].severity}
                    | {"words": quote_words(memory, result.words), "evidence": quote_spans(texts, result.evidence)}
                )
    _enforce(thresholds, file, verdicts, SUPPORT)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@fail_if_option(GRADES, "correct<0.8")
def grade(file: Path, thresholds: Thresholds) -> None:
    """Say whether each answer is correct, a hallucination or an omission.

    Each line of FILE has a "question", its "gold" and an "answer"; either of the last two may be null. Prints
    a line for each. --fail-if tests the fraction with a given verdict.
    """
    from memcore.analysis.audit import grading
    from memcore.analysis.audit.judge import Judge

    grades = grading.grade([grading.Attempt(*row) for row in read_attempts(file)], Judge())
    for each in grades:
        emit({"verdict": each.verdict, "reason": each.reason})
    _enforce(thresholds, file, Counter(each.verdict for each in grades), GRADES)


def _enforce(thresholds: Thresholds, file: Path, verdicts: Counter[str], names: Sequence[str]) -> None:
    thresholds.test(str(file), {name: verdicts[name] / verdicts.total() for name in names if verdicts})
    thresholds.finish()
