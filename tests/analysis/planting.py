"""Plants one fault of each kind behind a correct answer, by editing a run's trace in memory.

A fault is planted in the messages that the gold cites, or in the versions made from them. Nothing here uses the
audit's term matching, which is what the planted faults are meant to test.
"""

from collections.abc import Iterator
from dataclasses import replace

from memcore.analysis.audit import causes, grading
from memcore.analysis.audit.dialogue import statements
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.model.answers import Answer, Fate
from memcore.model.conversation import GoldAnswer
from memcore.model.findings import Cause
from memcore.model.snapshot import Snapshot
from memcore.model.units import Ending, Status, Unit, Version

NONSENSE = "quartz"


class Planter:
    def __init__(self, run: Snapshot, step: int, gold: GoldAnswer) -> None:
        self._run, self._step, self._gold, self._answer = run, step, gold, run.answers[gold.question]
        self.targets = {
            id: unit
            for id, unit in run.units.items()
            if unit.version.step <= step and any(span.message in gold.evidence for span in unit.sources)
        }
        """The versions made from the cited messages. A fault hits them all, or one would still give the answer."""

    def faults(self) -> Iterator[tuple[Cause, Snapshot, Answer]]:
        """Each cause, with the edited run and the failed answer."""
        run, not_found = self._run, self._failed_answer(None)
        yield "never_said", self._without_evidence(), not_found
        yield "gated_out", self._without_targets(), not_found
        yield "distorted", self._distorted(), self._failed_answer("in_context")
        yield "lost_in_merge", self._ended("merged"), not_found
        yield "wrongly_superseded", self._ended("superseded"), not_found
        yield "pruned", self._ended("pruned"), not_found
        yield "not_retrieved", run, not_found
        yield "cut_by_budget", run, self._failed_answer("cut_by_budget")
        yield "misread", run, self._failed_answer("in_context")
        if old := self._older_rival():
            outdated = {"text": NONSENSE, "abstained": False, "cited": (old.id,)}
            answer = self._failed_answer("in_context").model_copy(update=outdated)
            yield "not_updated", replace(run, units={old.id: old, **run.units}), answer

    def _failed_answer(self, fate: Fate | None) -> Answer:
        """An abstention, in which the retrieved targets have this `fate`. With None, no target is retrieved."""
        candidates = [
            candidate.model_copy(update={"fate": fate}) if candidate.version in self.targets else candidate
            for candidate in self._answer.candidates
            if fate or candidate.version not in self.targets
        ]
        return self._answer.model_copy(update={"text": "", "abstained": True, "cited": (), "candidates": candidates})

    def _without_targets(self) -> Snapshot:
        units = {
            id: Unit(version=unit.version) if unit.ending and unit.ending.successor in self.targets else unit
            for id, unit in self._run.units.items()
            if id not in self.targets
        }
        return replace(self._run, units=units)

    def _without_evidence(self) -> Snapshot:
        script = {
            step: item.model_copy(update={"text": ""}) if item.id in self._gold.evidence else item
            for step, item in self._run.script.items()
        }
        return replace(self._without_targets(), script=script)

    def _distorted(self) -> Snapshot:
        units = dict(self._run.units)
        for id, unit in self.targets.items():
            units[id] = Unit(version=_reworded(unit, _unrelated_text(unit)), ending=unit.ending)
        return replace(self._run, units=units)

    def _ended(self, status: Status) -> Snapshot:
        units, step = dict(self._run.units), self._step - 1
        for unit in (unit for unit in self.targets.values() if unit.is_live_at(self._step) or unit.is_history):
            parents = (unit.id, unit.id) if status == "merged" else ()
            successor = _reworded(unit, _unrelated_text(unit), unit=f"new{unit.id}", step=step, parents=parents)
            if status != "pruned":
                units[successor.id] = Unit(version=successor if parents else _without_sources(successor))
            successor_id = None if status == "pruned" else successor.id
            ending = Ending(version=unit.id, step=step, status=status, successor=successor_id)
            units[unit.id] = Unit(version=unit.version, ending=ending)
        return replace(self._run, units=units)

    def _older_rival(self) -> Unit | None:
        """A copy of a cited target with another value in place of the answer, if one has the answer word for word."""
        for unit in (self.targets[id] for id in self._answer.cited if id in self.targets):
            if self._answer.text in unit.text:
                text = unit.text.replace(self._answer.text, NONSENSE)
                return Unit(version=_without_sources(_reworded(unit, text, unit=f"old{unit.id}", step=0, parents=())))
        return None


def trials(run: Snapshot) -> Iterator[tuple[str, Cause, Cause]]:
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
        for planted, faulty, failed in planter.faults():
            dialogue = Corpus([each for each in said if faulty.messages[each.step].text], judge)
            yield question.text, planted, causes.diagnose(faulty, dialogue, step, failed, gold, ()).cause


def _unrelated_text(unit: Unit) -> str:
    return f"{unit.version.fact.speaker} polishes {NONSENSE}."


def _reworded(original: Unit, text: str, **changes: object) -> Version:
    fact = original.version.fact.model_copy(update={"text": text})
    return original.version.model_copy(update={"fact": fact} | changes)


def _without_sources(version: Version) -> Version:
    return version.model_copy(update={"fact": version.fact.model_copy(update={"sources": ()})})
