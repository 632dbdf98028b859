"""The views of the Errors page."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from memcore.analysis.audit import breakdown
from memcore.analysis.audit.closest import Closest
from memcore.analysis.audit.verdicts import FAULTS
from memcore.fronts.dashboard import llm_form, session, work
from memcore.fronts.dashboard.components import chart, show, show_link
from memcore.fronts.html import errors
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html.legend import CAUSES
from memcore.fronts.html.units import Quote, quotes
from memcore.model.findings import LOCAL_JUDGE, Finding, Judgement, Measure, Source, is_our_judge
from memcore.model.kinds import KINDS
from memcore.model.links import Address, link
from memcore.model.listing import Listing
from memcore.model.projects import FLAGGED
from memcore.model.run import Run
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.paths import APP_ROOT
from memcore.services import provenance
from memcore.services.judges import Judges
from memcore.services.traces import TraceView

FILTERS = ("stage", "kind", "cause", "finding", "score", "page")
LINK_INTO_MANUAL = re.compile(r"\[([^]]+)]\((?!https?:)[^)]+\)")
"""The dashboard does not serve the manual, so such a link would lead nowhere."""


def pick_judge(judges: Sequence[str], findings: Sequence[Finding]) -> str:
    """Two judges' verdicts are never added up. A link to a finding opens on its judge."""
    linked = _linked([finding for finding in findings if finding.judge in judges]) if judges[1:] else None
    judge = (linked and linked.judge) or session.choice("judge", judges) or next(iter(judges), LOCAL_JUDGE)
    if len(judges) > 1:
        session.dropdown("Judge", "judge", judge, {name: name for name in judges}, resets=FILTERS, width=200)
    return judge


def browser(trace: TraceView, findings: Sequence[Finding]) -> None:
    wanted, run = _filters(findings), finding_views.context(trace, findings)
    found = finding_views.select(findings, run, **wanted)
    listing, detail = st.columns([1, 2])
    with listing:
        chosen = _linked(findings) or next(iter(found), None)
        with session.paged(found, "finding", "most severe first", height=420, key="findings") as shown:
            rows = [(f, finding_views.marked(finding_views.summary(f, run), [f])) for f in shown]
            chosen_id, view = chosen and chosen.id, st.query_params.to_dict()
            show("finding_list", run=trace.run, rows=rows, answers=run.answers, chosen=chosen_id, view=view)
        if found and session.can_change():
            whose = {"source": found[0].source, "judge": found[0].judge}
            show_link("Annotate these →", "annotate", run=trace.run.id, view="queues", **whose, **wanted)
    if chosen:
        with detail, trace.lease():
            reach = provenance.reach(trace, run.units, chosen.version, chosen.step) if chosen.version else None
            [detailed] = finding_views.show_all(trace, [chosen], run.units)
            said, stored = _closest(trace, chosen)
            closest: dict[str, Any] = {"closest_said": said, "closest_stored": stored}
            repair = _link_to_repair(trace.run, chosen, run.units)
            show("finding", run=trace.run, shown=detailed, reach=reach, repair=repair, **closest)


def _link_to_repair(run: Run, finding: Finding, units: Mapping[str, Unit]) -> Address | None:
    """The audit proposes a repair for each live memory that its own checks flag."""
    unit = units.get(finding.version or "")
    is_proposed = (finding.source, finding.judge) == ("check", LOCAL_JUDGE) and KINDS[finding.kind].severity in FLAGGED
    if run.fork or not is_proposed or not unit or unit.status != "live":
        return None
    return link("repairs", project=run.project, user=run.conversation, memory=unit.id)


def _closest(trace: TraceView, finding: Finding) -> tuple[list[Quote], Unit | None]:
    """Another judge gives a bare verdict, which cannot be checked without the dialogue and the memory."""
    if is_our_judge(finding.judge) or finding.evidence:
        return [], None
    span, unit = Closest(trace.snapshot()).to_finding(finding)
    return quotes([span], trace.messages({span.message})) if span else [], unit


def behind_a_score(trace: TraceView, name: str, judge: str, findings: Sequence[Finding]) -> None:
    with trace.lease():
        parts = breakdown.of(name, (judgement for judgement in trace.judgements() if judgement.judge == judge))
        run = trace.snapshot()
    view = {key: value for key, value in st.query_params.items() if key not in FILTERS}
    with session.paged(parts.listed, "item", "by verdict") as shown:
        show("breakdown", run=trace.run, parts=parts, rows=breakdown.rows(parts.ratio, shown, findings, run), view=view)


def _linked(findings: Sequence[Finding]) -> Finding | None:
    id = st.query_params.get("finding")
    return next((finding for finding in findings if id and finding.id == id), None)


def _filters(findings: Sequence[Finding]) -> dict[str, str]:
    choices: dict[str, dict[str, str]] = {
        "stage": {stage: stage.capitalize() for stage in errors.STAGES},
        "kind": {finding.kind: KINDS[finding.kind].label.capitalize() for finding in findings},
        "cause": {finding.cause: CAUSES[finding.cause].label for finding in findings if finding.cause},
    }
    resets = ["page", "finding"]
    with st.container(horizontal=True):
        wanted = {"search": session.search_box(resets=resets)}
        for name, labels in choices.items():
            if value := session.choice(name, labels):
                wanted[name] = value
            if labels:
                session.dropdown(name.capitalize(), name, value, labels, resets=resets, placeholder=name.capitalize())
    return wanted


def charts(trace: TraceView, findings: Sequence[Finding], source: Source, judge: str) -> None:
    with trace.lease():
        figure = errors.flow_figure(findings, trace, source)
        verdicts = trace.verdicts(judge)
    flow, rates = st.columns([3, 2], gap="large")
    with flow:
        st.markdown("**Where each wrong answer was lost**" if source == "gold" else "**Where each error went**")
        if figure:
            chart(figure)
        else:
            st.caption("No wrong answer has been traced to its cause.")
    with rates:
        st.markdown("**Error rates so far, as memory grows**")
        if len({step for _, step, _ in verdicts}) > 1:
            chart(errors.rates_figure(verdicts, source))
        else:
            st.caption("Everything was stored at one step, so there is no trend to show.")


def judges(trace: TraceView, findings: Sequence[Finding], *, has_several: bool) -> None:
    run, shared, splits = trace.run, 0, list[Disagreement]()
    if has_several:
        with trace.lease():
            shared, splits = disagreements(trace.judgements(), findings, trace.snapshot())
    if run.has_a_current_audit:  # otherwise the page shows them already
        work.show_jobs()
    if session.can_change():
        _offer_tuned_judges(run)
        with st.expander("Have a large model judge this run"):
            model = llm_form.model()
            only_unsure = st.toggle("Only what the local judge is unsure of")
            is_ready = bool(model) and not work.is_busy_with(run)
            if st.button("Judge", type="primary", icon=":material/gavel:", disabled=not is_ready):
                work.jobs().start(session.workspace(), [run], audit=only_unsure, judge=model, only_unsure=only_unsure)
                st.rerun()
    with session.paged(splits, "disagreement", "in step order", pager_from=1) as shown:
        show("judges", run=run, shared=shared, differing=len(splits), splits=shown)


def _offer_tuned_judges(run: Run) -> None:
    for judge in (judge for judge in Judges(session.workspace()).tuned() if judge.adopted):
        if st.button(f"Audit with {judge.name}", icon=":material/tune:", disabled=work.is_busy_with(run)):
            work.jobs().start(session.workspace(), [run], audit=False, tuned_judge=judge.name)
            st.rerun()


def nothing_found(run: Run) -> None:
    catalogue = session.catalogue()
    with catalogue.lease():
        worst = catalogue.page(Listing(column="findings"), 0, 4)
        tallies = catalogue.tallies(worst)
    others = [other for other in worst if other.id != run.id and tallies[other.id].findings]
    show("no_findings", others=others[:3], tallies=tallies)


def trust() -> None:
    """Shows docs/checker.md, so that the error rates are written in only one place."""
    text = (APP_ROOT / "docs" / "checker.md").read_text(encoding="utf-8")
    with st.container(width=900):
        st.markdown(LINK_INTO_MANUAL.sub(r"\1", text).replace("# ", "### "), anchors=False)


@dataclass(frozen=True)
class Disagreement:
    measure: Measure
    step: int
    text: str
    verdicts: list[tuple[Judgement, str]]
    """Each judgement, with the judge's reason if it found a fault."""


def disagreements(
    judgements: Sequence[Judgement], findings: Sequence[Finding], run: Snapshot
) -> tuple[int, list[Disagreement]]:
    """How many items several judges have judged, and those on which they differ."""
    by_item = defaultdict(list)
    for judgement in judgements:
        if judgement.verdict != "unchecked":
            by_item[judgement.measure, judgement.item].append(judgement)
    shared = [given for given in by_item.values() if len(given) > 1]
    reasons = {(f.judge, f.source, f.stage, f.question or f.version or f.gold): f.reason for f in findings}

    def describe(given: list[Judgement]) -> Disagreement:
        measure, item = given[0].measure, given[0].item
        text = breakdown.text_of(given[0], run)
        if measure in ("integrity", "update"):
            item = text
        stage, _ = FAULTS[measure]
        return Disagreement(
            measure, given[0].step, text, [(j, reasons.get((j.judge, j.source, stage, item), "")) for j in given]
        )

    return len(shared), [describe(given) for given in shared if len({judgement.verdict for judgement in given}) > 1]
