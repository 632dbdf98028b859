"""Plants a fault of each kind behind a correct answer, by editing a run's trace in memory."""

from collections.abc import Callable
from dataclasses import replace
from datetime import timedelta

from memcore.analysis.audit import grading
from memcore.language import dates, words
from memcore.model.answers import Answer, Fate
from memcore.model.conversation import GoldAnswer, Message
from memcore.model.findings import Cause
from memcore.model.snapshot import Snapshot
from memcore.model.text import format_day
from memcore.model.units import Ending, Status, Unit, Version

NONSENSE = "quartz"


class Planter:
    """A fault strikes every version that holds the answer. With one left whole, the cause would lie elsewhere."""

    def __init__(self, run: Snapshot, step: int, gold: GoldAnswer) -> None:
        self._run, self._step, self._answer = run, step, run.answers[gold.question]
        self._period = grading.gold_period(self._answer.question, gold.answer or "")
        self._key = frozenset() if self._period else grading.key_terms(self._answer.question, gold.answer or "")
        self._holders = [unit for unit in run.units.values() if unit.version.step <= step and self._holds(unit)]
        self._ids = {unit.id for unit in self._holders}
        self.faults: dict[Cause, Callable[[], tuple[Snapshot, Answer]]] = {
            "never_said": self._never_said,
            "gated_out": lambda: (self._without_holders(), self._wrong(None)),
            "distorted": self._distorted,
            "lost_in_merge": lambda: (self._ended("merged"), self._wrong(None)),
            "wrongly_superseded": lambda: (self._ended("superseded"), self._wrong(None)),
            "pruned": self._pruned,
            "not_updated": self._not_updated,
            "not_retrieved": lambda: (run, self._wrong(None)),
            "cut_by_budget": lambda: (run, self._wrong("cut_by_budget")),
            "misread": lambda: (run, self._wrong("in_context")),
        }

    def _holds(self, unit: Unit) -> bool:
        fact, period = unit.version.fact, self._period
        if period and (period.overlaps(fact.period) if fact.period else fact.said_on and period.includes(fact.said_on)):
            return True
        return unit.id in self._answer.cited or bool(self._key & words.term_set(unit.text))

    def _wrong(self, fate: Fate | None, **changes: object) -> Answer:
        """The holders that were found meet this `fate`. With None, they are not found."""
        candidates = [
            candidate.model_copy(update={"fate": fate}) if candidate.version in self._ids else candidate
            for candidate in self._answer.candidates
            if fate or candidate.version not in self._ids
        ]
        return self._answer.model_copy(
            update={"text": "", "abstained": True, "cited": (), "candidates": candidates} | changes
        )

    def _spoiled(self, unit: Unit) -> str:
        text = unit.text
        if self._period:
            return f"{dates.without(text)} {format_day(self._period.start - timedelta(days=400))}"
        for start, end in reversed(words.locate(text, self._key)):
            text = text[:start] + NONSENSE + text[end:]
        return text

    def _version(self, like: Unit, text: str, name: str, step: int, parents: tuple[str, ...] = ()) -> Unit:
        fact = like.version.fact.model_copy(update={"text": text, "sources": like.sources if parents else ()})
        return Unit(version=Version(unit=f"{name}{like.id}", number=1, step=step, fact=fact, parents=parents))

    def _without_holders(self) -> Snapshot:
        gone = self._ids | {
            unit.id for unit in self._run.units.values() if unit.ending and unit.ending.successor in self._ids
        }
        return replace(self._run, units={id: unit for id, unit in self._run.units.items() if id not in gone})

    def _never_said(self) -> tuple[Snapshot, Answer]:
        told = {span.message for unit in self._holders for span in unit.sources}

        def silenced(message: Message) -> Message:
            says_it = message.id in told or self._key & words.term_set(message.text)
            return message.model_copy(update={"text": ""}) if says_it else message

        script = {**self._run.script, **{step: silenced(message) for step, message in self._run.messages.items()}}
        return replace(self._without_holders(), script=script), self._wrong(None)

    def _distorted(self) -> tuple[Snapshot, Answer]:
        units = dict(self._run.units)
        for unit in self._holders:
            fact = unit.version.fact.model_copy(update={"text": self._spoiled(unit)})
            units[unit.id] = Unit(version=unit.version.model_copy(update={"fact": fact}), ending=unit.ending)
        return replace(self._run, units=units), self._wrong("in_context")

    def _ended(self, status: Status) -> Snapshot:
        units = dict(self._run.units)
        for unit in (unit for unit in self._holders if unit.is_live_at(self._step) or unit.is_history):
            merged = status == "merged"
            text = self._spoiled(unit) if merged else f"{unit.version.fact.speaker} polishes {NONSENSE}."
            heir = self._version(unit, text, "heir", self._step - 1, (unit.id, unit.id) if merged else ())
            ending = Ending(version=unit.id, step=self._step - 1, status=status, successor=heir.id)
            units |= {unit.id: Unit(version=unit.version, ending=ending), heir.id: heir}
        return replace(self._run, units=units)

    def _pruned(self) -> tuple[Snapshot, Answer]:
        units = dict(self._run.units)
        for unit in (unit for unit in self._holders if unit.is_live_at(self._step) or unit.is_history):
            ending = Ending(version=unit.id, step=self._step - 1, status="pruned", successor=None)
            units[unit.id] = Unit(version=unit.version, ending=ending)
        return replace(self._run, units=units), self._wrong(None)

    def _not_updated(self) -> tuple[Snapshot, Answer]:
        current = self._run.units[self._answer.cited[-1]]
        old = self._version(current, self._spoiled(current), "old", 0)
        text = dates.periods(old.text)[-1].label if self._period else NONSENSE
        answer = self._wrong("in_context", text=text, abstained=False, cited=(old.id,))
        return replace(self._run, units={old.id: old, **self._run.units}), answer
