"""Turns a bare verdict, from a large model or an imported judge, into a judgement and a finding."""

from collections.abc import Mapping
from typing import Any

from memcore.model.findings import Finding, Judgement, Measure, Source, Stage
from memcore.model.kinds import KINDS, OF_A_MEMORY, Kind

RISK = 0.9
"""These judges return no risk, so this one stands in. It is never shown, nor sorted with another judge's risks."""


def _or_supported(*kinds: Kind) -> dict[str, Kind | None]:
    return {"supported": None, **{kind: kind for kind in kinds}}


FAULTS: dict[Measure, tuple[Stage, dict[str, Kind | None]]] = {
    "support": ("extraction", _or_supported(*OF_A_MEMORY)),
    "upkeep": ("updating", _or_supported("bad_merge", "wrongly_retired", "stale")),
    "grounding": ("answering", _or_supported("unsupported_answer", "needless_abstention")),
    "integrity": ("extraction", {"full": None, "partial": None, "none": "omitted"}),
    "accuracy": ("extraction", {"full": None, "partial": None, "none": "fabricated"}),
    "update": (
        "updating",
        {"correct": None, "hallucination": "wrong_update", "omission": "missed_update", "other": None},
    ),
    "answer": ("answering", {"correct": None, "hallucination": "wrong_answer", "omission": "missing_answer"}),
}
"""For each measure, its stage, and its verdicts with the kind of finding that each makes."""
WITHOUT_GOLD = ("support", "upkeep", "grounding")


def judged(
    judge: str, measure: Measure, verdict: str, reason: str, details: Mapping[str, Any]
) -> tuple[Judgement, Finding | None]:
    """`details` has the item, its step, and any other fields of the judgement or the finding."""
    stage, kinds = FAULTS[measure]
    kind = kinds.get(verdict)
    if details.get("must_not_store") and measure == "integrity":  # here the fault is to hold it
        kind = "fabricated" if verdict == "full" else None
    source: Source = "check" if measure in WITHOUT_GOLD else "gold"
    given: dict[str, Any] = {"source": source, "judge": judge, **details}
    if kind and source == "check":
        verdict = "supported" if KINDS[kind].severity == "note" else "flagged"
    judgement = Judgement(
        measure=measure, verdict=verdict, **{n: v for n, v in given.items() if n in Judgement.model_fields}
    )
    fields = {name: value for name, value in given.items() if name in Finding.model_fields}
    return judgement, Finding(stage=stage, kind=kind, risk=RISK, reason=reason, **fields) if kind else None
