"""Where judges disagree."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from memcore.analysis.audit.verdicts import FAULTS
from memcore.model.findings import Finding, Judgement, Measure
from memcore.model.snapshot import Snapshot


@dataclass(frozen=True)
class Disagreement:
    measure: Measure
    step: int
    text: str
    verdicts: list[tuple[Judgement, str]]
    """Each judgement, with the judge's reason if it found a fault."""


def disagreements(
    judgements: Sequence[Judgement], findings: Sequence[Finding], run: Snapshot
) -> tuple[int, list[Disagreement]]:
    """How many items several judges have judged, and those on which they differ."""
    by_item = defaultdict(list)
    for judgement in judgements:
        if judgement.verdict != "unchecked":
            by_item[judgement.measure, judgement.item].append(judgement)
    shared = [given for given in by_item.values() if len(given) > 1]
    reasons = {(f.judge, f.source, f.stage, f.question or f.version or f.gold): f.reason for f in findings}

    def describe(given: list[Judgement]) -> Disagreement:
        measure, item = given[0].measure, given[0].item
        if measure in ("integrity", "update"):
            text = item = run.gold.memories[int(item)].text
        else:
            asked = run.answers[item] if measure in ("grounding", "answer") else None
            text = f"{asked.question} → {asked.text}" if asked else run.units[item].text
        stage, _ = FAULTS[measure]
        return Disagreement(
            measure, given[0].step, text, [(j, reasons.get((j.judge, j.source, stage, item), "")) for j in given]
        )

    return len(shared), [describe(given) for given in shared if len({judgement.verdict for judgement in given}) > 1]
