"""Collects the findings and judgements of one source: the checks, or the comparison with gold."""

from dataclasses import dataclass, field
from typing import Any

from memcore.model.findings import Finding, Judgement, Measure, Source, Stage
from memcore.model.kinds import Kind


@dataclass
class Report:
    source: Source
    judge_name: str
    findings: list[Finding] = field(default_factory=list)
    judgements: list[Judgement] = field(default_factory=list)

    def find(self, stage: Stage, kind: Kind, step: int, risk: float, reason: str, **details: Any) -> None:
        fields = {"stage": stage, "kind": kind, "step": step, "risk": risk, "reason": reason} | details
        self.findings.append(Finding(source=self.source, judge=self.judge_name, **fields))

    def judge(self, measure: Measure, item: str, step: int, verdict: str, **details: Any) -> None:
        fields = {"measure": measure, "item": item, "step": step, "verdict": verdict} | details
        self.judgements.append(Judgement(source=self.source, judge=self.judge_name, **fields))
