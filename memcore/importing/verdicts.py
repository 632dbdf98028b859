"""Another judge's verdicts, as an audit of the run that they are about."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from memcore.analysis.audit.verdicts import judged
from memcore.model.errors import InputError
from memcore.model.findings import Audit, Finding, Judgement
from memcore.model.snapshot import Snapshot
from memcore.readers.systems.halumem_verdicts import Verdict, Verdicts

Subjects = dict[tuple[str, str, str], list[dict[str, Any]]]


def attach(verdicts: Verdicts, runs: Mapping[str, Snapshot]) -> tuple[str, Audit]:
    """The run that has every item that is judged. Two systems may share a user, so the content decides."""
    nearest: list[Verdict] | None = None
    for id, run in runs.items():
        subjects = _subjects(run)
        matched = [(record, _take(subjects, record)) for record in verdicts.records]
        if not (missing := [record for record, subject in matched if subject is None]):
            results = [_judged(verdicts.judge, record, subject) for record, subject in matched if subject]
            return id, Audit.of(verdicts.judge, len(run.script), results)
        nearest = min(nearest or missing, missing, key=len)
    if nearest and 2 * len(nearest) < len(verdicts.records):
        raise InputError(
            f"{nearest[0].place}: the run has no such item. That is so for {len(nearest):,} of the verdicts."
        )
    raise InputError(f"{verdicts.file}: no run fits these verdicts. Import the results file with them, or first.")


def _subjects(run: Snapshot) -> Subjects:
    """What can be judged, by its kind, its session and its text."""
    subjects: Subjects = defaultdict(list)
    last_step = {message.session: step for step, message in run.messages.items()}
    for number, point in enumerate(run.gold.memories):
        weight = 1 if point.importance is None else point.importance
        step = last_step.get(point.session or "", len(run.script))
        details = point.model_dump(include={"category", "must_not_store"}) | {"weight": weight, "gold": point.text}
        subjects["point", point.session or "", point.text].append(details | {"item": str(number), "step": step})
    for unit in run.extracted():
        details = {"item": unit.id, "step": unit.version.step, "version": unit.id, "evidence": unit.sources}
        subjects["accuracy", run.messages[unit.version.step].session, unit.text].append(details)
    golds = {gold.question: gold for gold in run.gold.answers}
    for step, question, answer in run.asked():
        gold = golds.get(question.id)
        details = {"item": question.id, "step": step, "question": question.id}
        details |= {"gold": gold.answer, "category": gold.category} if gold else {}
        subjects["answer", answer.text, question.text].append(details)
    return subjects


def _take(subjects: Subjects, record: Verdict) -> dict[str, Any] | None:
    kind = "point" if record.measure in ("integrity", "update") else record.measure
    left = subjects.get((kind, record.answer or "" if kind == "answer" else record.session, record.text))
    return left.pop(0) if left else None


def _judged(judge: str, record: Verdict, subject: Mapping[str, Any]) -> tuple[Judgement, Finding | None]:
    reason = f'{judge} gave it the verdict "{record.verdict}" for {record.measure}, and no reason is recorded.'
    return judged(judge, record.measure, record.verdict, reason, {**subject, "in_gold": record.in_gold})
