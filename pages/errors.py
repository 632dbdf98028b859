"""Errors: what went wrong, at which stage, and what did it cause?"""

import streamlit as st

from memcore.audit import scores
from memcore.model.findings import Source
from memcore.store import audits
from memcore.ui import error_views, session, work
from memcore.ui.components import show
from memcore.views.errors import scorecards
from memcore.workspace import snapshot

SOURCES = {"check": "Checks without gold", "gold": "Against gold"}
VIEWS = {"findings": "Findings", "flow": "Flow and rates", "types": "By type", "trust": "How far to trust it"}

with session.database().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=380):
        trace = session.pick_run()
    judgements = audits.judgements(trace.database, trace.run.id)
    findings = audits.findings(trace.database, trace.run.id)
    run = snapshot(trace)

if not trace.run.audited:
    work.offer_audit(trace.run)
    st.stop()

has_gold = any(judgement.source == "gold" for judgement in judgements)
source: Source = "gold" if has_gold and st.query_params.get("source") == "gold" else "check"
with bar:
    if has_gold:
        session.segments("source", SOURCES, resets=["stage", "kind", "cause", "finding", "page"])
    st.space("stretch")
    view = session.segments(
        "view", {name: label for name, label in VIEWS.items() if name != "types" or source == "gold"}
    )

if view == "trust":
    error_views.trust()
    st.stop()

judgements = [judgement for judgement in judgements if judgement.source == source]
findings = [finding for finding in findings if finding.source == source]
figures = scores.compute(judgements)
address = st.query_params.to_dict() | {"source": source}
show("scorecards", cards=scorecards(figures, findings), judges={score.judge for score in figures}, view=address)

if view == "types":
    error_views.types(figures)
elif not findings:
    error_views.nothing_found(trace.run)
elif view == "flow":
    error_views.charts(findings, judgements, run, source)
else:
    error_views.browser(trace, findings, run)
