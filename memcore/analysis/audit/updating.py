"""Checks on updating that need no gold: facts that should have ended, and merges and updates that did harm."""

from collections.abc import Sequence

from memcore.analysis.audit import memories, staleness
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge, can_read, nearest
from memcore.analysis.audit.report import Report
from memcore.analysis.audit.staleness import Watch
from memcore.language import dates, words
from memcore.model.findings import FLAG_AT
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit

NEAREST = 2
CLOSE, SAME = 0.65, 0.85
"""The similarities above which two live facts may conflict, and may be duplicates."""


def check(run: Snapshot, dialogue: Corpus, report: Report) -> None:
    before = len(report.findings)
    risks = _check_stale(run, dialogue, report)
    live = [u for u in run.units.values() if not u.ending and risks.get(u.id, 0) < FLAG_AT and _is_readable(u)]
    _check_live_pairs(live, dialogue, report)
    _check_retirements(run, dialogue.judge, report)
    _check_merges(run, dialogue.judge, report)
    faults = {finding.version: finding for finding in report.findings[before:] if not finding.is_note}
    for unit in run.units.values():
        if fault := faults.get(unit.id):
            report.judge("upkeep", unit.id, fault.step, "flagged", risk=fault.risk)
        else:
            verdict = "supported" if _is_readable(unit) and not dialogue.obstacle(unit.text) else "unchecked"
            report.judge("upkeep", unit.id, unit.version.step, verdict, risk=risks.get(unit.id))


def _is_readable(unit: Unit) -> bool:
    return memories.has_text(unit) and can_read(unit.text)


def _check_stale(run: Snapshot, dialogue: Corpus, report: Report) -> dict[str, float]:
    units = [unit for unit in run.units.values() if unit.status != "merged" and _is_readable(unit)]
    results = staleness.check(dialogue, [_watch(unit, run) for unit in units])
    for unit, stale in zip(units, results, strict=True):
        if stale.risk >= FLAG_AT:
            newer = [u for u in run.extracted() if u is not unit and staleness.follows(stale, u.sources)]
            related = tuple(newer[row].id for row in staleness.newer(unit.text, [u.text for u in newer], dialogue))
            details = {"version": unit.id, "words": stale.words, "evidence": stale.evidence, "related": related}
            reason = "Later words end this fact, and it stayed live."
            report.find("updating", "stale", max(stale.step, unit.version.step), stale.risk, reason, **details)
    return {unit.id: stale.risk for unit, stale in zip(units, results, strict=True)}


def _watch(unit: Unit, run: Snapshot) -> Watch:
    said = [run.step_of[span.message] for span in unit.sources if not unit.version.fact.inferred]
    steps = range(max(said), max(said) + 1) if said else range(unit.version.step + 1)
    return Watch(unit.text, steps, run.overlooked_before(unit))


def _check_live_pairs(live: Sequence[Unit], dialogue: Corpus, report: Report) -> None:
    vectors, judge = dialogue.embed([unit.text for unit in live]), dialogue.judge
    pairs = [
        (live[row], new, near[row])
        for position, (new, near) in enumerate(zip(live, judge.rows(vectors, vectors), strict=True))
        for row in nearest(near[:position], NEAREST, CLOSE)
    ]
    risks, flagged = memories.ruled_out([(old.text, new.text) for old, new, _ in pairs], judge), set()
    for (old, new, similarity), risk in zip(pairs, risks, strict=True):
        details = {"version": new.id, "related": (old.id,), "evidence": (*old.sources, *new.sources)}
        if new.id in flagged:
            continue
        if similarity >= SAME and (duplicate_risk := _duplicate_risk(new, old, judge)) >= FLAG_AT:
            reason, whole = "An earlier live memory says the same.", ((0, len(new.text)),)
            report.find("updating", "duplicate", new.version.step, duplicate_risk, reason, words=whole, **details)
            flagged.add(new.id)
        elif risk >= FLAG_AT and (mutual := min(risk, *memories.ruled_out([(new.text, old.text)], judge))) >= FLAG_AT:
            reason = "Both are live, and they cannot both be true."
            report.find("updating", "conflict", new.version.step, mutual, reason, words=_only_in(new, old), **details)
            flagged.add(new.id)


def _only_in(unit: Unit, other: Unit) -> tuple[tuple[int, int], ...]:
    return words.locate(unit.text, words.term_set(unit.text) - words.term_set(other.text))


def _duplicate_risk(new: Unit, old: Unit, judge: Judge) -> float:
    one, two = words.term_set(old.text), words.term_set(new.text)
    if dates.periods(new.text) != dates.periods(old.text) or words.split(new.text)[:1] != words.split(old.text)[:1]:
        return 0
    # The same action, told on two days, may have happened twice.
    if not words.is_present(new.text) and new.version.fact.said_on != old.version.fact.said_on:
        return 0
    return round(1 - memories.not_held([(old.text, new.text)], judge)[0], 3) if 4 * len(two - one) <= len(two) else 0


def _check_retirements(run: Snapshot, judge: Judge, report: Report) -> None:
    """A fact was wrongly retired if its successor neither holds nor ends it, and nor does the successor's source."""
    for old in run.units.values():
        if not (ending := old.ending) or ending.status != "superseded" or not ending.successor:
            continue
        new = run.units[ending.successor]
        if not (_is_readable(old) and _is_readable(new)):
            continue
        said = dict.fromkeys(run.messages[run.step_of[span.message]] for span in new.sources[-2:])
        later = [new.text, *(f"{message.speaker}: {message.text}" for message in said)]
        risk = round(1 - max(memories.ruled_out([(old.text, text) for text in later], judge)), 3)
        if risk > FLAG_AT and (risk := min(risk, *memories.not_held([(new.text, old.text)], judge))) >= FLAG_AT:
            details = {"version": old.id, "related": (new.id,), "evidence": (*old.sources, *new.sources)}
            reason = "What replaced it does not rule it out."
            report.find("updating", "wrongly_retired", ending.step, risk, reason, words=_only_in(old, new), **details)


def _check_merges(run: Snapshot, judge: Judge, report: Report) -> None:
    for merged in run.units.values():
        if len(merged.version.parents) < 2:
            continue
        parents, step = [run.units[id] for id in merged.version.parents], merged.version.step
        details = {"version": merged.id, "related": merged.version.parents}
        terms, together = words.term_set(merged.text), " ".join(parent.text for parent in parents)
        invented = terms - words.term_set(together)
        if invented and (risk := memories.not_held([(together, merged.text)], judge)[0]) >= FLAG_AT:
            reason, where = "The merge says something that neither parent does.", words.locate(merged.text, invented)
            report.find("updating", "bad_merge", step, risk, reason, words=where, evidence=merged.sources, **details)
            continue
        for parent in parents if len(parents) == 2 else ():  # a summary is meant to leave things out
            lost = words.term_set(" ".join(words.weighty_words(parent.text))) - terms
            if lost and (risk := memories.not_held([(merged.text, parent.text)], judge)[0]) >= FLAG_AT:
                quoted = ", ".join(parent.text[start:end] for start, end in words.locate(parent.text, lost))
                reason = f"The merge lost “{quoted}”."
                report.find("updating", "bad_merge", step, risk, reason, evidence=parent.sources, **details)
                break
