"""A run's audit as one self-contained HTML file."""

from memcore.analysis.audit import scores
from memcore.analysis.review import cases
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html import masking
from memcore.fronts.html.errors import scorecards
from memcore.fronts.html.markup import render, styles
from memcore.services.traces import TraceView


def write(trace: TraceView, *, shows_secrets: bool = False) -> str:
    with masking.scope(shows_secrets=shows_secrets):
        masking.include_secrets_of(trace)
        return _page(trace)


def _page(trace: TraceView) -> str:
    with trace.lease():
        judgements, findings = trace.judgements(), trace.findings()
        by_severity = sorted(findings, key=lambda finding: finding.rank)
        shown = finding_views.show_all(trace, by_severity, trace.units_by_id())
        tally, labels = trace.tally(), {case.item.address: case for case in cases.of_run(trace)}
    sections = []
    for part in sorted({(judgement.source, judgement.judge) for judgement in judgements}):
        own = [each for each in shown if (each.finding.source, each.finding.judge) == part]
        figures = scores.compute(j for j in judgements if (j.source, j.judge) == part)
        sections.append((*part, scorecards(figures, [each.finding for each in own]), own))
    return render(
        "report", run=trace.run, tally=tally, sections=sections, cases=labels, styles=styles("view", "labels", "report")
    )
