"""All that differs between two runs."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from memcore.analysis.compare import alignment, answers, memories, scores
from memcore.analysis.compare.alignment import Alignment
from memcore.analysis.compare.answers import ChangedAnswer, Outcome
from memcore.analysis.compare.kept import KeptAnswers
from memcore.analysis.compare.memories import Difference
from memcore.analysis.compare.scores import PairedScore
from memcore.analysis.compare.side import Side
from memcore.model.errors import InputError
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.record import Record
from memcore.model.text import count_tokens
from memcore.model.units import Unit
from memcore.store.reading import Trace


class Size(Record):
    messages: int
    shared_messages: int
    units: int
    """The live units of the shared part. The next two fields also cover only that part."""
    memory_tokens: int
    context_tokens: int | None
    """The mean size of an answer's context."""
    model_tokens: int
    seconds: float | None
    """The time for the run's own steps. For a fork, that leaves out the steps it inherited."""


@dataclass(frozen=True)
class Comparison:
    sides: tuple[Side, Side]
    sizes: tuple[Size, Size]
    questions: int
    divergence: tuple[int, int] | None
    units: list[Difference]
    answers: list[ChangedAnswer]
    judge: str | None
    """None if no judge has seen both, so that there are no scores."""
    judges: list[str]
    scores: list[PairedScore]
    alignment: Alignment
    kept: Sequence[KeptAnswers] = ()
    """The kept questions, once services/asking has asked them."""

    @property
    def is_partial(self) -> bool:
        return any(size.shared_messages < size.messages for size in self.sizes)

    def count(self, outcome: Outcome) -> int:
        return [*(each.outcome for each in self.answers), *(each.outcome for each in self.kept)].count(outcome)

    @property
    def regressions(self) -> list[PairedScore]:
        return [score for score in self.scores if score.verdict == "worse"]

    @property
    def counts(self) -> dict[str, int]:
        """These counts are meaningless if `judge` is None."""
        return {"mended": self.count("mended"), "broken": self.count("broken"), "regressions": len(self.regressions)}

    def as_json(self) -> dict[str, object]:
        return {
            "runs": [side.run.id for side in self.sides],
            "partial": self.is_partial,
            "sizes": [size.model_dump() for size in self.sizes],
            "diverge_at": self.divergence,
            "inexact_rebuilds": [
                {"run": side.run.id, "step": step, "differs_at": note.differs_at, "reason": note.reason}
                for side in self.sides
                for step, note in side.inexact_rebuilds.items()
            ],
            "judge": self.judge,
            "questions": self.questions,
            **(self.counts if self.judge else dict.fromkeys(self.counts)),
            "scores": [s.model_dump(exclude={"is_better_high"}) | {"verdict": s.verdict} for s in self.scores],
            "answers": [
                {"outcome": a.outcome, "basis": a.basis, "question": a.first.question, "gold": a.gold}
                | {"first": a.first.text, "second": a.second.text, "steps": a.steps}
                for a in self.answers
            ],
            "kept_questions": [each.as_json() for each in self.kept],
            "units": [{"first": u.first and u.first.text, "second": u.second and u.second.text} for u in self.units],
        }


def compare(one: Trace, other: Trace, judge: str | None = None, *, may_audit: bool = True) -> Comparison:
    """Uses `judge`, or else the local judge, or else any that judged both runs. Both must have the same version."""
    first, second = Side.of(one), Side.of(other)
    aligned = _align(first, second)
    if may_audit and judge in (None, LOCAL_JUDGE) and LOCAL_JUDGE in _mismatched_judges(first, second):
        first, second = first.audited_afresh(), second.audited_afresh()
    shared_judges = (first.versions.keys() & second.versions.keys()) - _mismatched_judges(first, second)
    judges = sorted(shared_judges, key=lambda name: (name != LOCAL_JUDGE, name))
    if judge in _mismatched_judges(first, second):
        raise InputError(f'Two versions of "{judge}" judged these runs. Have it judge the older one again.')
    if judge and judge not in judges:
        raise InputError(
            f'"{judge}" has not judged both runs. {"These have: " + ", ".join(judges) if judges else "Nobody has"}.'
        )
    judge = judge or next(iter(judges), None)
    live = [memories.live_in(side.whole, shared) for side, shared in zip((first, second), aligned.shared, strict=True)]
    return Comparison(
        sides=(first, second),
        sizes=(_size(first, live[0], aligned, 0), _size(second, live[1], aligned, 1)),
        questions=len(aligned.questions),
        divergence=memories.first_divergence(first.whole, second.whole, aligned),
        units=memories.differences(*live),
        answers=answers.changed(first, second, aligned, judge),
        judge=judge,
        judges=judges,
        scores=list(scores.paired(first, second, aligned, judge)) if judge else [],
        alignment=aligned,
    )


def _mismatched_judges(first: Side, second: Side) -> set[str]:
    return {name for name, version in first.versions.items() if second.versions.get(name, version) != version}


def _align(first: Side, second: Side) -> Alignment:
    one, two = first.run, second.run
    aligned = (alignment.step_for_step if one.is_kin_to(two) else alignment.by_content)(first.whole, second.whole)
    if not aligned.messages:
        raise InputError(f'"{one.title}" and "{two.title}" have no dialogue in common.')
    return aligned


def _size(side: Side, live: Sequence[Unit], aligned: Alignment, which: int) -> Size:
    whole, shared = side.whole, aligned.shared[which]
    said = [step for step, message in whole.messages.items() if message.role != "log"]
    contexts = [whole.answers[whole.script[pair[which]].id].context for pair in aligned.questions.items()]
    return Size(
        messages=len(said),
        shared_messages=len(shared.intersection(said)),
        units=len(live),
        memory_tokens=sum(count_tokens(unit.text) for unit in live),
        context_tokens=round(fmean(map(count_tokens, contexts))) if contexts else None,
        model_tokens=side.model_tokens,
        seconds=round(side.run.seconds, 1) or None,
    )
