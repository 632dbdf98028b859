"""Errors: what went wrong, at which stage, and what did it cause?"""

import streamlit as st

from memcore.analysis.audit import breakdown, scores
from memcore.fronts.dashboard import session, work
from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.errors import error_views
from memcore.fronts.html.errors import by_category, scorecards
from memcore.model.findings import Source

SOURCES = {"check": "Checks without gold", "gold": "Against gold"}
VIEWS = {"findings": "Findings", "flow": "Flow and rates", "types": "By type", "judges": "Judges", "trust": "Trust"}

with session.catalogue().lease():
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar, st.container(width=320):
        trace = session.pick_run()
    judgements = trace.judgement_counts()
    findings = trace.findings()

work.follow(trace.run)
if not trace.run.has_a_current_audit:
    work.offer_audit(trace.run)
if not judgements and not trace.run.audited:
    st.stop()

sources = {judgement.source for judgement in judgements}
has_both = len(sources) > 1
source: Source = "gold" if sources == {"gold"} or (has_both and st.query_params.get("source") == "gold") else "check"
judges = sorted({judgement.judge for judgement in judgements if judgement.source == source})
with bar:
    if has_both:
        session.segments("source", SOURCES, resets=error_views.FILTERS)
    judge = error_views.pick_judge(judges, findings)
    st.space("stretch")
    views = {name: label for name, label in VIEWS.items() if name != "types" or source == "gold"}
    view = session.segments("view", views, resets=["score", "page"])

if view == "judges":
    error_views.judges(trace, findings, has_several=len({judgement.judge for judgement in judgements}) > 1)
    st.stop()
if view == "trust":
    error_views.trust()
    st.stop()

findings = [finding for finding in findings if (finding.source, finding.judge) == (source, judge)]
judgements = {j: count for j, count in judgements.items() if (j.source, j.judge) == (source, judge)}
figures = scores.compute(judgements)
address = st.query_params.to_dict() | {"source": source}
cards, partly_stored = scorecards(figures, findings), breakdown.partly_stored(judgements)
show("scorecards", cards=cards, partly_stored=partly_stored, judge=judge, run=trace.run, view=address)
score = session.choice("score", {figure.name for figure in figures} & breakdown.RATIO_NAMED.keys())

if view == "types":
    show("categories", tables=by_category(figures))
elif score:
    error_views.behind_a_score(trace, score, judge, findings)
elif not findings:
    error_views.nothing_found(trace.run)
elif view == "flow":
    error_views.charts(trace, findings, source, judge)
else:
    error_views.browser(trace, findings)
