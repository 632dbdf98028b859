"""What an audit makes: a judgement of each item that it looked at, and a finding for each fault."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from memcore.model.answers import Answer
from memcore.model.kinds import KINDS, SEVERITIES, Kind, Severity
from memcore.model.record import Record, digest
from memcore.model.units import Span, Unit

FLAG_AT = 0.5
"""The risk from which the checker makes a finding."""
LOCAL_JUDGE = "local"
"""It names no model, so that stored audits stay its own when a release changes one."""
LOCAL_JUDGE_VERSION = "2"
"""Raised whenever its weights or its rules change. Verdicts of two versions are never compared."""
TUNED_JUDGE = "tuned-"
"""With a number, the name of a judge that was tuned on a team's labels."""

Stage = Literal["extraction", "updating", "answering"]
Source = Literal["check", "gold"]
"""Whether it needed only the dialogue, or came from comparing with gold. The two are never added up."""

Cause = Literal[
    "never_said",
    "gated_out",
    "distorted",
    "lost_in_merge",
    "wrongly_superseded",
    "pruned",
    "not_updated",
    "not_retrieved",
    "cut_by_budget",
    "misread",
]
"""The first thing that failed on the way from the dialogue to an answer, in the order of that way."""

Words = tuple[tuple[int, int], ...]
"""Stretches of a text, in code points."""


class Finding(Record):
    source: Source
    judge: str
    stage: Stage
    kind: Kind
    step: int
    """The step at which it went wrong."""
    risk: float
    reason: str
    version: str | None = None
    question: str | None = None
    gold: str | None = None
    """The gold memory or answer that it was held against."""
    words: Words = ()
    """The offending words of its subject."""
    evidence: tuple[Span, ...] = ()
    related: tuple[str, ...] = ()
    """Other versions that it involves."""
    cause: Cause | None = None

    def subject(self, units: Mapping[str, Unit], answers: Mapping[str, Answer]) -> str:
        """The text that `words` point into. Empty for an omission that has only its evidence."""
        if self.question:
            return answers[self.question].text
        return units[self.version].text if self.version else self.gold or ""

    @property
    def severity(self) -> Severity:
        return KINDS[self.kind].severity

    @property
    def is_note(self) -> bool:
        return self.severity == "note"

    @property
    def misleads(self) -> bool:
        """Whether an answer that rests on its memory is in doubt."""
        return self.severity in ("false", "outdated") or self.kind == "injected"

    @property
    def rank(self) -> tuple[int, float]:
        """For sorting: the gravest first, and of those the riskiest."""
        return SEVERITIES.index(self.severity), -self.risk

    @property
    def id(self) -> str:
        """The same in a later audit that finds the same thing."""
        return digest(self.model_dump_json(exclude={"risk", "reason", "words", "cause"}))


Measure = Literal["support", "upkeep", "grounding", "integrity", "accuracy", "update", "answer"]
"""The first three need no gold, one for each stage. The rest are HaluMem's."""


class Judgement(Record):
    """The verdict on one item, good or bad. Every score is computed from these."""

    source: Source
    judge: str
    measure: Measure
    item: str
    """A version's id, a question's id, or a gold memory's position."""
    step: int
    verdict: str
    """One of the measure's own, or "unchecked"."""
    risk: float | None = None
    """Where the judge gives one even to an item that it passes."""
    category: str | None = None
    weight: float = 1
    must_not_store: bool = False
    in_gold: bool = False
    """Whether a stored memory is about what the gold memories are about."""
    doubtful_gold: bool = False


def is_our_judge(name: str) -> bool:
    """The local one, or one that was tuned from it. Only these give risks and quote evidence."""
    return name == LOCAL_JUDGE or bool(re.fullmatch(rf"{TUNED_JUDGE}\d+", name))


def other_judge(name: str) -> str:
    """People call their own servers' models "local" too. Such a judge must not replace our audit."""
    return f"{name} model" if is_our_judge(name) else name


class Coverage(Record):
    """How much of a run a judge got through."""

    judge: str
    items: int
    unchecked: int


class Audit(Record):
    """A run's first `steps` steps, judged."""

    judge: str
    version: str = "1"
    """The judge's."""
    steps: int
    judgements: tuple[Judgement, ...]
    findings: tuple[Finding, ...]

    @classmethod
    def of(cls, judge: str, steps: int, results: Sequence[tuple[Judgement, Finding | None]]) -> "Audit":
        findings = sorted((finding for _, finding in results if finding), key=lambda finding: finding.step)
        return cls(judge=judge, steps=steps, judgements=tuple(each for each, _ in results), findings=tuple(findings))
