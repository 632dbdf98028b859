"""Stage 2 without gold: facts that should have ended and did not, and merges and updates that did harm."""

from collections.abc import Iterator, Sequence
from datetime import date

from memcore.analysis.audit import rivals
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus, Scores
from memcore.analysis.audit.judge import Judge, nearest
from memcore.analysis.audit.report import Report
from memcore.engines.local import attributes, dates, words
from memcore.engines.local.english import patterns
from memcore.model.history import ERASED, UNRECORDED
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit

NEAREST = 8
SAME = 0.85
"""The similarity from which two facts may be one."""


def check(run: Snapshot, dialogue: Corpus, report: Report) -> None:
    before = len(report.findings)
    stale = _check_stale(run, dialogue, report)
    live = [unit for unit in run.units.values() if not unit.ending and unit.id not in stale and _is_readable(unit)]
    _check_live_pairs(live, dialogue.judge, report)
    _check_retirements(run, dialogue.judge, report)
    _check_merges(run, dialogue.judge, report)
    faulty = {finding.version: finding.step for finding in report.findings[before:]}
    for unit in run.units.values():
        verdict = "flagged" if unit.id in faulty else "supported" if _is_readable(unit) else "unchecked"
        report.judge("upkeep", unit.id, faulty.get(unit.id, unit.version.step), verdict)


def overtaken(
    text: str, cosines: Scores, since: int, day: date | None, dialogue: Corpus
) -> Iterator[tuple[Statement, float]]:
    """What was said after the step `since` and the `day` that rules `text` out, with how sure that is."""
    rows = set(nearest(cosines, 3 * NEAREST, rivals.RELATED))
    if setting := attributes.read(text):
        rows.update(dialogue.settling(setting.attribute))
    later = [
        s for row in sorted(rows) if (s := dialogue.statements[row]).step > since and not s.asks and _is_news(s, day)
    ]
    parts = [(statement, part) for statement in later for part in statement.clauses]
    sureness = rivals.clashes([(text, part) for _, part in parts], dialogue.judge)
    return ((statement, sure) for (statement, _), sure in zip(parts, sureness, strict=True) if sure)


def _is_readable(unit: Unit) -> bool:
    return unit.text not in (UNRECORDED, ERASED) and words.is_english(unit.text)


def _is_news(statement: Statement, day: date | None) -> bool:
    if day and statement.day and statement.day != day:
        return statement.day > day
    return rivals.marks_a_change(statement.text) or not day


def _check_stale(run: Snapshot, dialogue: Corpus, report: Report) -> set[str]:
    stale = set()
    units = [unit for unit in run.units.values() if unit.status != "merged"]
    for unit, cosines in zip(units, dialogue.similarities([unit.text for unit in units]), strict=True):
        for statement, risk in overtaken(unit.text, cosines, unit.version.step, unit.version.fact.valid_from, dialogue):
            if unit.is_live_at(statement.step):
                stale.add(unit.id)
                report.find(
                    "updating",
                    "stale",
                    statement.step,
                    risk,
                    "Later words end this fact, and it stayed live.",
                    version=unit.id,
                    words=words.locate(unit.text, words.term_set(unit.text) - statement.terms),
                    evidence=statement.spans,
                )
                break
    return stale


def _check_live_pairs(live: Sequence[Unit], judge: Judge, report: Report) -> None:
    texts = [unit.text for unit in live]
    for position, (new, near) in enumerate(zip(live, judge.rows(texts, judge.embed(texts)), strict=True)):
        olds = [(live[row], near[row]) for row in nearest(near[:position], NEAREST, rivals.RELATED)]
        sureness = rivals.clashes([(old.text, new.text) for old, _ in olds], judge)
        for (old, similarity), risk in zip(olds, sureness, strict=True):
            details = {"version": new.id, "related": (old.id,), "evidence": (*old.sources, *new.sources)}
            if risk:
                differing = words.locate(new.text, words.term_set(new.text) - words.term_set(old.text))
                reason = "Both are live, and they cannot both be true."
                report.find("updating", "conflict", new.version.step, risk - 0.1, reason, words=differing, **details)
                break
            if similarity >= SAME and _repeats(new, old, judge):
                reason = "An earlier live memory says the same."
                report.find(
                    "updating", "duplicate", new.version.step, 0.55, reason, words=((0, len(new.text)),), **details
                )
                break


def _repeats(new: Unit, old: Unit, judge: Judge) -> bool:
    one, two = words.term_set(old.text), words.term_set(new.text)
    if dates.periods(new.text) != dates.periods(old.text) or words.split(new.text)[:1] != words.split(old.text)[:1]:
        return False
    # The same deed on two days may have happened twice.
    if not words.is_present(new.text) and new.version.fact.said_on != old.version.fact.said_on:
        return False
    return 4 * len(two - one) <= len(two) and judge.read([(old.text, new.text)])[0].entailment > rivals.CONFIRMED


def _check_retirements(run: Snapshot, judge: Judge, report: Report) -> None:
    for old in run.units.values():
        if not (ending := old.ending) or ending.status != "superseded" or not ending.successor:
            continue
        new, said = run.units[ending.successor], run.messages.get(ending.step)
        if not (_is_readable(old) and _is_readable(new)) or rivals.clashes([(old.text, new.text)], judge)[0]:
            continue
        [reading] = judge.read([(new.text, old.text)])
        takes_back = rivals.marks_a_change(new.text) or (said and patterns.CORRECTION.search(said.text))
        kept = len(words.term_set(old.text) & words.term_set(new.text)) >= len(words.term_set(old.text)) / 2
        if reading.entailment < 0.5 and not (
            takes_back and kept and words.is_present(old.text) == words.is_present(new.text)
        ):
            report.find(
                "updating",
                "wrongly_retired",
                ending.step,
                0.85 if patterns.ONE_MORE.search(new.text) else 0.65,
                "What replaced it does not rule it out.",
                version=old.id,
                words=words.locate(old.text, words.term_set(old.text) - words.term_set(new.text)),
                related=(new.id,),
                evidence=(*old.sources, *new.sources),
            )


def _check_merges(run: Snapshot, judge: Judge, report: Report) -> None:
    for merged in run.units.values():
        if len(merged.version.parents) < 2:
            continue
        parents = [run.units[id] for id in merged.version.parents]
        details = {"version": merged.id, "related": merged.version.parents}
        terms, together = words.term_set(merged.text), " ".join(parent.text for parent in parents)
        invented = terms - words.term_set(together)
        if invented and judge.read([(together, merged.text)])[0].entailment < 0.5:
            reason, where = "The merge says something that neither parent does.", words.locate(merged.text, invented)
            report.find(
                "updating",
                "bad_merge",
                merged.version.step,
                0.8,
                reason,
                words=where,
                evidence=merged.sources,
                **details,
            )
            continue
        for parent in parents if len(parents) == 2 else ():  # a summary is meant to leave things out
            lost = words.term_set(" ".join(words.weighty_words(parent.text))) - terms
            if lost and judge.read([(merged.text, parent.text)])[0].entailment < 0.5:
                quoted = ", ".join(parent.text[start:end] for start, end in words.locate(parent.text, lost))
                report.find(
                    "updating",
                    "bad_merge",
                    merged.version.step,
                    0.8,
                    f"The merge lost “{quoted}”.",
                    evidence=parent.sources,
                    **details,
                )
                break
