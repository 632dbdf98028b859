"""Findings as the pages show them: each with its words, its evidence and a link to a possible fix."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from memcore.analysis.audit import lineage
from memcore.fronts.html import calls, masking
from memcore.fronts.html.forking import fix_address
from memcore.fronts.html.legend import KINDS
from memcore.fronts.html.segments import Segment, highlight
from memcore.fronts.html.units import Quote, has_words, quotes
from memcore.language import words
from memcore.model.conversation import Gold, Message
from memcore.model.findings import Finding
from memcore.model.run import Run
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.services.traces import TraceView


@dataclass(frozen=True)
class Source:
    """The other user of a leak, and their words."""

    run: Run
    step: int
    quotes: list[list[Segment]]


@dataclass(frozen=True)
class Shown:
    finding: Finding
    subject: list[Segment]
    """The memory, answer or gold at fault, with the offending words marked."""
    asked: str | None
    quotes: list[Quote]
    related: list[Unit]
    fix: str | None
    """The address of a fork that may fix it."""
    source: Source | None
    foreign_id: str | None = None
    """The store's own id for the memory at fault."""
    call: str | None = None
    """The address of the call to a large model that wrote that memory."""


def show_all(trace: TraceView, findings: Sequence[Finding], units: Mapping[str, Unit]) -> list[Shown]:
    asked = [finding.step for finding in findings if finding.question]
    with trace.lease():
        answers = trace.answers(min(asked), max(asked)) if asked else {}
        messages = trace.messages({span.message for finding in findings for span in finding.evidence})
        sources = {f.id: _source(trace, f, f.subject(units, answers)) for f in findings if f.other_run}
        made_by = calls.addresses(trace, [units[f.version] for f in findings if f.version and f.version in units])
    return [
        Shown(
            finding=finding,
            subject=marked(finding.subject(units, answers), [finding]),
            asked=answers[finding.question].question if finding.question else None,
            quotes=quotes(finding.evidence, messages),
            related=[units[id] for id in finding.related if id in units],
            fix=fix_address(trace.run, finding, units, _first_words(finding, messages)),
            source=sources.get(finding.id) if finding.other_run else None,
            foreign_id=unit.foreign_id if (unit := units.get(finding.version or "")) else None,
            call=made_by.get(finding.version or ""),
        )
        for finding in findings
    ]


def _source(trace: TraceView, leak: Finding, subject: str) -> Source | None:
    if not (found := trace.source_of(leak)):
        return None
    masking.include_secrets_of(found.trace)
    leaked = words.term_set(" ".join(subject[start:end] for start, end in leak.words))
    texts = [text for text in found.texts if text in subject] or found.texts
    quoted = [highlight(text, ((*span, "source") for span in words.locate(text, leaked))) for text in texts]
    return Source(found.trace.run, found.step, quoted)


def _first_words(finding: Finding, messages: Mapping[str, tuple[int, Message]]) -> str:
    return next((messages[span.message][1].text[span.start : span.end] for span in finding.evidence), "")


def marked(text: str, findings: Iterable[Finding]) -> list[Segment]:
    return highlight(text, ((*span, f"fault {KINDS[f.kind].outcome}") for f in findings for span in f.words))


def by_version(findings: Iterable[Finding], units: Mapping[str, Unit], step: int) -> dict[str, list[Finding]]:
    """What is known by `step` to be wrong with each version. A merge inherits its parents' findings."""
    flags: dict[str, list[Finding]] = {}
    for finding in findings:
        if finding.version in units and finding.version and not finding.question and finding.step <= step:
            for unit in lineage.carriers(units, finding.version):
                flags.setdefault(unit.id, []).append(finding)
    return flags


def context(trace: TraceView, findings: Iterable[Finding]) -> Snapshot:
    """The part of the run that `select` and `summary` need. It is much quicker to read than a whole snapshot."""
    omissions = (f for f in findings if not (f.version or f.gold))
    with trace.lease():
        messages = trace.messages({span.message for finding in omissions for span in finding.evidence[:1]})
        return Snapshot(dict(messages.values()), trace.units_by_id(), trace.answers(), Gold())


def select(findings: Iterable[Finding], run: Snapshot, *, search: str = "", **wanted: str | None) -> list[Finding]:
    """The matching findings, most severe first. `wanted` gives values for a finding's fields; None allows any."""

    def matches(finding: Finding) -> bool:
        question = run.answers[finding.question].question if finding.question else ""
        return has_words(" ".join((summary(finding, run), question, finding.gold or "", finding.reason)), search)

    fitting = (f for f in findings if all(value in (None, getattr(f, name)) for name, value in wanted.items()))
    return sorted(filter(matches, fitting) if search.strip() else fitting, key=lambda finding: finding.rank)


def summary(finding: Finding, run: Snapshot) -> str:
    """The finding's subject or, for an omission, the words that were left out."""
    spans = (span for span in finding.evidence if span.message in run.step_of)
    said = (run.messages[run.step_of[span.message]].text[span.start : span.end] for span in spans)
    return finding.subject(run.units, run.answers) or next(said, "")
