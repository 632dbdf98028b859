"""The audit's two ways in: a whole run, or a dialogue and a plain list of memories."""

from collections.abc import Callable, Sequence

from memcore.analysis.audit import answering, claims, extraction, gold, rivals, support, updating
from memcore.analysis.audit.claims import Claim
from memcore.analysis.audit.dialogue import Statement, statements
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.analysis.audit.report import Report
from memcore.analysis.audit.support import Support
from memcore.engines.local import dates, words
from memcore.inference import models
from memcore.model.conversation import Message
from memcore.model.findings import LOCAL_JUDGE, Audit
from memcore.model.snapshot import Snapshot

LONG_RUN = 20_000
"""Steps. From here on, the audit needs the gigabyte that the answering models would hold."""


def audit(run: Snapshot, progress: Callable[[float], object] = lambda _: None) -> Audit:
    """`progress` is told roughly what share is done, every few seconds, and may raise to stop."""
    if len(run.script) > LONG_RUN:
        models.unload()
    done = 0.0
    judge = Judge(tick=lambda: progress(done))
    checks, against_gold = Report("check"), Report("gold")

    dialogue = Corpus(statements(run.messages.items()), judge)
    progress(done := 0.15)
    checked = extraction.check_units(run, dialogue, checks)
    extraction.check_omissions(run, dialogue, checks)
    progress(done := 0.4)
    updating.check(run, dialogue, checks)
    answering.check(run, dialogue.people, checks)
    progress(done := 0.5)
    for share in gold.compare_memories(run, dialogue, checked, against_gold):
        progress(done := 0.5 + 0.35 * share)
    gold.compare_answers(run, dialogue, checks.findings, against_gold)
    return Audit(
        judge=LOCAL_JUDGE,
        steps=max(run.script, default=0),
        judgements=(*checks.judgements, *against_gold.judgements),
        findings=tuple(sorted((*checks.findings, *against_gold.findings), key=lambda finding: finding.step)),
    )


def check_memories(messages: Sequence[Message], memories: Sequence[str]) -> list[Support]:
    """A list of memories says what is believed at the dialogue's end, so one that was overtaken is flagged too."""
    dialogue = Corpus(statements(enumerate(messages, 1)), Judge())
    results = support.check(dialogue, memories)
    dialogue.judge.embed([c.text for memory in memories for c in claims.split(memory, dialogue.people)])  # together
    return [_unless_stale(memory, result, dialogue) for memory, result in zip(memories, results, strict=True)]


def _unless_stale(memory: str, result: Support, dialogue: Corpus) -> Support:
    if result.verdict != "supported" or dates.periods(memory):
        return result
    for claim in claims.split(memory, dialogue.people):
        source = _last_telling(claim, result, dialogue)
        [cosines] = dialogue.similarities([claim.text])
        for statement, risk in updating.overtaken(claim.text, cosines, source.step, source.day, dialogue):
            offending = claim.placed(words.locate(claim.clause.text, claim.weights.keys() - statement.terms))
            reason = "It was true, but later words end it."
            return Support(
                verdict="flagged", risk=risk, kind="stale", reason=reason, words=offending, evidence=statement.spans
            )
    return result


def _last_telling(claim: Claim, result: Support, dialogue: Corpus) -> Statement:
    """A fact may have ended, and then become true again."""
    for statement in reversed(dialogue.statements):
        has_its_words = claim.weights and claim.weights.keys() <= statement.terms and not statement.asks
        if has_its_words and not any(
            rivals.clashes([(claim.text, part) for part in statement.clauses], dialogue.judge)
        ):
            return statement
    return next(statement for statement in dialogue.statements if statement.spans[-1] in result.evidence)
