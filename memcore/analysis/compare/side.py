"""One of the two runs, read once."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from memcore.model.events import Noted
from memcore.model.findings import Finding, Judgement
from memcore.model.run import Run
from memcore.model.snapshot import Snapshot
from memcore.store import audits, calls, outline
from memcore.store.reading import Trace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Side:
    run: Run
    whole: Snapshot
    judgements: Sequence[Judgement]
    findings: Sequence[Finding]
    versions: Mapping[str, str]
    """The version of each judge that has judged the run."""
    model_tokens: int
    """The tokens of the run's calls to a large model, cached or not."""
    inexact_rebuilds: Mapping[int, Noted]

    @classmethod
    def of(cls, trace: Trace) -> "Side":
        with trace.database.lease():
            made = calls.of_run(trace.database, trace.run.id)
            tokens = sum(call.prompt_tokens + call.reply_tokens for call in made)
            judgements = audits.judgements(trace.database, trace.run.id)
            versions, judges = audits.versions(trace.database, trace.run.id), {each.judge for each in judgements}
            findings, used = audits.findings(trace.database, trace.run.id), {name: versions[name] for name in judges}
            return cls(trace.run, trace.snapshot(), judgements, findings, used, tokens, outline.inexact_rebuilds(trace))

    def audited_afresh(self) -> "Side":
        """Audits the run again if an older local judge made its audit. Nothing is stored."""
        if not self.run.has_an_old_audit:
            return self
        from memcore.analysis.audit import auditor

        log.info(
            'Run %s was audited by an older judge. Judging it afresh; "memlens audit --again" stores that.', self.run.id
        )
        fresh = auditor.audit(self.whole)
        others = [judgement for judgement in self.judgements if judgement.judge != fresh.judge]
        return replace(
            self,
            judgements=[*others, *fresh.judgements],
            findings=[*(finding for finding in self.findings if finding.judge != fresh.judge), *fresh.findings],
            versions={**self.versions, fresh.judge: fresh.version},
        )
