"""Checks on extraction that need no gold: memories that the dialogue does not support, and facts that were missed."""

from memcore.analysis.audit import memories, support
from memcore.analysis.audit.dialogue import Statement
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.exact import RELIABILITY
from memcore.analysis.audit.judge import nearest
from memcore.analysis.audit.report import Report
from memcore.analysis.audit.support import Support
from memcore.language import attributes, names, words
from memcore.language.english import vocabulary
from memcore.model.findings import FLAG_AT
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit

HELD_SHARE = 0.5
NEAREST_UNITS, UNITS_READ = 5, 2
FLAWS = {
    "unquoted": "The words that the model quoted for it are not in the dialogue.",
    "example": "It comes from the example in the prompt, and not from the dialogue.",
}
UNCHECKED = Support.unchecked("Its text or its dialogue is not recorded.")


def check_units(run: Snapshot, dialogue: Corpus, report: Report) -> dict[str, Support]:
    """Checks each unit against only what had been said when it was stored."""
    units = [unit for unit in run.extracted() if dialogue.statements and memories.has_text(unit)]
    results = support.check(dialogue, [unit.text for unit in units], [unit.version.step for unit in units])
    checked = dict.fromkeys((unit.id for unit in run.extracted()), UNCHECKED)
    checked |= zip((unit.id for unit in units), results, strict=True)
    checked |= {unit.id: _flawed(unit, flaw) for unit in units if (flaw := unit.version.fact.flaw)}
    for unit, result in zip(run.extracted(), checked.values(), strict=True):
        results = [each for each in (result, support.check_secrets(unit.text, unit.sources)) if each]
        worst = max(results, key=lambda each: (each.verdict == "flagged", each.risk))
        report.judge("support", unit.id, unit.version.step, worst.verdict, risk=worst.risk)
        for each in results:
            if each.kind:
                risk = each.risk if each.verdict == "flagged" else each.note_risk
                details = {"version": unit.id, "words": each.words, "evidence": each.evidence}
                report.find("extraction", each.kind, unit.version.step, risk, each.reason, **details)
    return checked


def _flawed(unit: Unit, flaw: str) -> Support:
    whole = ((0, len(unit.text)),)
    return Support(
        verdict="flagged", risk=RELIABILITY, kind="fabricated", reason=FLAWS[flaw], words=whole, evidence=unit.sources
    )


def check_omissions(run: Snapshot, dialogue: Corpus, report: Report) -> None:
    units = run.extracted()
    detailed = [(s, detail) for s in dialogue.statements if (detail := _definite_details(s, dialogue.people))]
    unit_vectors = dialogue.embed([unit.text for unit in units])
    similarities = dialogue.judge.rows(dialogue.embed([statement.text for statement, _ in detailed]), unit_vectors)
    by_step: dict[int, set[str]] = {}
    for unit in units:
        inferred_steps = [run.step_of[span.message] for span in unit.sources if unit.version.fact.inferred]
        for step in (unit.version.step, *inferred_steps):
            by_step.setdefault(step, set()).update(words.terms(unit.text))
    missed, speaker_names = [], words.term_set(" ".join(dialogue.people))
    for (statement, details), row in zip(detailed, similarities, strict=True):
        wanted = words.term_set(" ".join(words.weighty_words(statement.text))) - speaker_names
        holders = [words.term_set(units[i].text) for i in nearest(row, NEAREST_UNITS)]
        holders.append(frozenset(by_step.get(statement.step, ())))
        held = max(len(wanted & terms) for terms in holders) / (len(wanted) or 1)
        has_secret = support.check_secrets(statement.said, ())
        if held <= HELD_SHARE and not has_secret and not any(details <= terms for terms in holders):
            missed.append((statement, " ".join(units[i].text for i in nearest(row, UNITS_READ))))
    risks = memories.not_held([(kept, statement.text) for statement, kept in missed], dialogue.judge)
    for (statement, _), risk in zip(missed, risks, strict=True):
        if risk >= FLAG_AT:
            reason = "It tells something definite, and no memory holds it."
            report.find("extraction", "omitted", statement.step, risk, reason, evidence=statement.spans)


def _definite_details(statement: Statement, people: list[str]) -> frozenset[str]:
    """An attribute's value, or the names and numbers in what speakers say of themselves. Other talk may be dropped."""
    said = set(words.split(statement.said))
    if statement.asks or not statement.is_english or said & vocabulary.SECOND_PERSON:
        return frozenset()
    if (setting := attributes.read(statement.text)) and setting.kind != "attitude":
        return setting.value
    if statement.speaker not in statement.text:
        return frozenset()
    named = [name for name in names.find(statement.said).entities if not any(p.startswith(name) for p in people)]
    numbers = {term for term in statement.terms if words.is_number(term) and term != "1"}
    return words.term_set(" ".join(named)) | numbers
