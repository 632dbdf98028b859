"""A run's audit as one HTML file that asks for nothing else."""

from memcore.analysis.audit import scores
from memcore.analysis.review import cases
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html import masking
from memcore.fronts.html.errors import scorecards
from memcore.fronts.html.markup import render, styles
from memcore.store import audits, catalogue
from memcore.store.reading import Trace


def write(trace: Trace, *, shows_secrets: bool = False) -> str:
    with masking.drawing(shows_secrets=shows_secrets):
        masking.include_secrets_of(trace)
        return _page(trace)


def _page(trace: Trace) -> str:
    database, run = trace.database, trace.run
    with database.lease():
        judgements, findings = audits.judgements(database, run.id), audits.findings(database, run.id)
        gravest = sorted(findings, key=lambda finding: finding.rank)
        shown = finding_views.show_all(trace, gravest, trace.units_by_id())
        tally, labels = (
            catalogue.tally_runs(database)[run.id],
            {case.item.address: case for case in cases.of_run(trace)},
        )
    sections = []
    for part in sorted({(judgement.source, judgement.judge) for judgement in judgements}):
        own = [each for each in shown if (each.finding.source, each.finding.judge) == part]
        figures = scores.compute(j for j in judgements if (j.source, j.judge) == part)
        sections.append((*part, scorecards(figures, [each.finding for each in own]), own))
    return render(
        "report", run=run, tally=tally, sections=sections, cases=labels, styles=styles("view", "labels", "report")
    )
