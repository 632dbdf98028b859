"""The audit of a whole run."""

from collections.abc import Callable

from memcore.analysis.audit import answering, extraction, gold, meanings, updating
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.analysis.audit.report import Report
from memcore.inference import models
from memcore.inference.weights import Weights
from memcore.model.findings import Audit, Readings
from memcore.model.snapshot import Snapshot

LONG_RUN = 20_000
"""In steps. Before auditing a longer run, the answering models are unloaded to free a gigabyte."""


def audit(
    run: Snapshot,
    progress: Callable[[float], object] = lambda _: None,
    weights: Weights | None = None,
    earlier: Readings | None = None,
) -> Audit:
    """`progress` is called every few seconds with the rough share done, and may raise to stop the audit."""
    if len(run.script) > LONG_RUN:
        models.unload()
    done = 0.0
    judge = Judge(weights, tick=lambda: progress(done), earlier=earlier)
    checks, against_gold = Report("check", judge.weights.name), Report("gold", judge.weights.name)

    dialogue = Corpus.of(run.messages.items(), (unit.text for unit in run.units.values()), judge)
    progress(done := 0.15)
    checked = extraction.check_units(run, dialogue, checks)
    extraction.check_omissions(run, dialogue, checks)
    progress(done := 0.4)
    updating.check(run, dialogue, checks)
    answering.check(run, dialogue, checks)
    progress(done := 0.5)
    for share in gold.compare_memories(run, dialogue, checked, against_gold):
        progress(done := 0.5 + 0.35 * share)
    gold.compare_answers(run, dialogue, checks.findings, against_gold)
    return Audit(
        judge=judge.weights.name,
        version=judge.weights.version,
        steps=max(run.script, default=0),
        judgements=(*checks.judgements, *against_gold.judgements),
        findings=tuple(sorted((*checks.findings, *against_gold.findings), key=lambda finding: finding.step)),
        meanings=meanings.of(run, checks.findings, dialogue),
        readings=judge.readings(),
    )
