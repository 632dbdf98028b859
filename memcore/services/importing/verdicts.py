"""Turns another judge's verdicts into an audit of the run that they are about."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from memcore.analysis.audit.verdicts import judged
from memcore.formats.systems.halumem_verdicts import Verdict, Verdicts
from memcore.model.errors import InputError
from memcore.model.findings import Audit, Finding, Judgement
from memcore.model.history import UNRECORDED
from memcore.model.snapshot import Snapshot

Subject = dict[str, Any]
Result = tuple[Judgement, Finding | None]
IN_WORDS = {
    ("integrity", "none"): "the verdict that no memory holds it",
    ("integrity", "full"): "the verdict that memory holds this false claim",
    ("accuracy", "none"): "the verdict that the dialogue does not support it",
}


def attach(verdicts: Verdicts, runs: Mapping[str, Snapshot]) -> tuple[str, Audit]:
    """Returns the run that has every judged item, and its audit. Content decides, as two systems may share a user."""
    nearest: list[Verdict] | None = None
    for id, run in runs.items():
        subjects = _Subjects(run)
        matched = [(record, subjects.take(record)) for record in verdicts.records]
        if not (missing := [record for record, subject in matched if subject is None]):
            results = [_judged(verdicts.judge, record, subject) for record, subject in matched if subject]
            return id, Audit.of(verdicts.judge, len(run.script), list(_each_finding_once(results)))
        nearest = min(nearest or missing, missing, key=len)
    if nearest and 2 * len(nearest) < len(verdicts.records):
        raise InputError(
            f"{nearest[0].place}: the run has no such item. {len(nearest):,} of the verdicts match nothing."
        )
    raise InputError(f"{verdicts.file}: no run fits these verdicts. Import their results file too.")


class _Subjects:
    """What can be judged in a run."""

    def __init__(self, run: Snapshot) -> None:
        self._last_step = {message.session: step for step, message in run.messages.items()}
        self._unmatched: dict[tuple[str, str, str], list[Subject]] = defaultdict(list)
        """Keyed by kind, session and text. For an answer, the answer's text replaces the session."""
        self._memories: dict[str, list[Subject]] = defaultdict(list)
        for number, point in enumerate(run.gold.memories):
            weight = 1 if point.importance is None else point.importance
            step = self._last_step.get(point.session or "", len(run.script))
            details = point.model_dump(include={"category", "must_not_store"}) | {"weight": weight, "gold": point.text}
            self._unmatched["point", point.session or "", point.text].append(
                details | {"item": str(number), "step": step}
            )
        for unit in run.extracted():
            details = {"item": unit.id, "step": unit.version.step, "version": unit.id, "evidence": unit.sources}
            self._unmatched["accuracy", run.messages[unit.version.step].session, unit.text].append(details)
            self._memories[unit.text].append(details)
        golds = {gold.question: gold for gold in run.gold.answers}
        for step, question, answer in run.asked():
            gold = golds.get(question.id)
            details = {"item": question.id, "step": step, "question": question.id}
            details |= {"gold": gold.answer, "category": gold.category} if gold else {}
            self._unmatched["answer", answer.text, question.text].append(details)

    def take(self, record: Verdict) -> Subject | None:
        kind = "point" if record.measure in ("integrity", "update") else record.measure
        text = record.text or UNRECORDED  # as an empty memory is stored
        session = (record.answer or "") if kind == "answer" else record.session
        if unmatched := self._unmatched.get((kind, session, text)):
            return unmatched.pop(0)
        if kind != "accuracy":
            return None
        # A memory that later sessions list again is stored once, but HaluMem judges it and counts it each time.
        by_then = [each for each in self._memories[text] if each["step"] <= self._last_step.get(record.session, 0)]
        return by_then[-1] if by_then else None


def _each_finding_once(results: Iterable[Result]) -> Iterator[Result]:
    seen: set[str] = set()
    for judgement, finding in results:
        yield judgement, None if finding and finding.id in seen else finding
        if finding:
            seen.add(finding.id)


def _judged(judge: str, record: Verdict, subject: Subject) -> Result:
    found = IN_WORDS.get((record.measure, record.verdict), f'the verdict "{record.verdict}"')
    reason = f"{judge} gave {found}, and no reason is recorded."
    return judged(judge, record.measure, record.verdict, reason, {**subject, "in_gold": record.in_gold})
