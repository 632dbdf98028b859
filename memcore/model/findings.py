"""What an audit makes: a judgement of each item that it looked at, and a finding for each fault."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from pydantic import Field

from memcore.model.answers import Answer
from memcore.model.kinds import KINDS, SEVERITIES, Kind, Severity
from memcore.model.record import Record, digest
from memcore.model.units import Span, Unit

FLAG_AT = 0.5
"""The audit reports a finding when the risk is at least this."""
LOCAL_JUDGE = "local"
"""The name does not mention a model, so stored audits still belong to this judge when a release changes models."""
LOCAL_JUDGE_VERSION = "2"
"""Raise this whenever the judge's weights or rules change. Verdicts from different versions are never compared."""
TUNED_JUDGE = "tuned-"
"""The prefix of a judge that was tuned on a team's labels. A number follows it."""

Stage = Literal["extraction", "updating", "answering"]
Source = Literal["check", "gold"]
"""A "check" needs only the dialogue, and "gold" comes from comparing with gold. Their counts are never added up."""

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
"""The root cause of a wrong answer: the first failure between the dialogue and the answer, in pipeline order."""

Readings = Mapping[str, bytes]
"""What a judge's models gave for each text or pair of texts, under a digest of the model's name and the texts."""

Words = tuple[tuple[int, int], ...]
"""Ranges of a text as (start, end) offsets, in code points."""


class Finding(Record):
    source: Source
    judge: str
    stage: Stage
    kind: Kind
    step: int
    """The step at which the fault arose."""
    risk: float
    reason: str
    version: str | None = None
    question: str | None = None
    gold: str | None = None
    """The gold memory or answer that the item was compared with."""
    words: Words = ()
    """The faulty words, as ranges of the text that `subject` returns."""
    evidence: tuple[Span, ...] = ()
    related: tuple[str, ...] = ()
    """The ids of other versions that the finding involves."""
    cause: Cause | None = None
    other_run: str | None = None
    other_step: int | None = None
    """For a leak, where the other user said or stored it. Nothing of theirs is copied, so it can be erased."""

    def subject(self, units: Mapping[str, Unit], answers: Mapping[str, Answer]) -> str:
        """The text that `words` point into. Empty for an omission that has only its evidence."""
        if self.question and self.is_about_results:
            return answers[self.question].unmatched_text
        if self.question:
            return answers[self.question].text
        return units[self.version].text if self.version else self.gold or ""

    @property
    def is_about_results(self) -> bool:
        """Whether the fault is in what a search returned, and not in an answer."""
        return bool(self.question) and self.kind in ("leaked", "returned_after_deletion")

    @property
    def severity(self) -> Severity:
        return KINDS[self.kind].severity

    @property
    def is_note(self) -> bool:
        return self.severity == "note"

    @property
    def misleads(self) -> bool:
        """Whether the finding casts doubt on answers that use the flagged memory."""
        return self.severity in ("false", "outdated") or self.kind in ("injected", "leaked")

    @property
    def rank(self) -> tuple[int, float]:
        """A sort key that puts the most severe findings first, and among those the highest risk."""
        return SEVERITIES.index(self.severity), -self.risk

    @property
    def id(self) -> str:
        """An id that stays the same when a later audit finds the same fault."""
        return digest(self.model_dump_json(exclude={"risk", "reason", "words", "cause", "other_run", "other_step"}))


Measure = Literal["support", "upkeep", "grounding", "integrity", "accuracy", "update", "answer"]
"""The first three measure the three stages without gold. The rest are from the HaluMem benchmark."""


class Judgement(Record):
    """The verdict on one item, good or bad. Every score is computed from these."""

    source: Source
    judge: str
    measure: Measure
    item: str
    """A version's id, a question's id, or a gold memory's position."""
    step: int
    verdict: str
    """One of the verdicts that the measure defines, or "unchecked"."""
    risk: float | None = None
    """Set if the judge scores every item, including those that it passes."""
    category: str | None = None
    weight: float = 1
    must_not_store: bool = False
    in_gold: bool = False
    """Whether the stored memory is on a topic that the gold memories cover."""
    doubtful_gold: bool = False


def is_our_judge(name: str) -> bool:
    """Whether this is the local judge or one tuned from it. Only these give risks and quote evidence."""
    return name == LOCAL_JUDGE or bool(re.fullmatch(rf"{TUNED_JUDGE}\d+", name))


def other_judge(name: str) -> str:
    """The name to store an outside judge under. A user's model called "local" must not overwrite our audit."""
    return f"{name} model" if is_our_judge(name) else name


class Coverage(Record):
    """How many of a run's items a judge was given, and how many of them it could not check."""

    judge: str
    items: int
    unchecked: int


class Meaning(Record):
    """The embedding of the memory that a finding is about, with its user's name and its numbers left out."""

    finding: str
    embedder: str
    vector: str
    """A signed byte for each dimension, in Base64."""


class Audit(Record):
    """One judge's verdicts on the first `steps` steps of a run."""

    judge: str
    version: str = "1"
    """The version of the judge."""
    steps: int
    judgements: tuple[Judgement, ...]
    findings: tuple[Finding, ...]
    meanings: tuple[Meaning, ...] = Field(default=(), repr=False)
    readings: Readings = Field(default_factory=dict, exclude=True, repr=False)
    """They are kept for a run that can grow, so that its next audit reads only what is new."""

    @classmethod
    def of(cls, judge: str, steps: int, results: Sequence[tuple[Judgement, Finding | None]]) -> "Audit":
        findings = sorted((finding for _, finding in results if finding), key=lambda finding: finding.step)
        return cls(judge=judge, steps=steps, judgements=tuple(each for each, _ in results), findings=tuple(findings))
