"""Ask: why this answer, and why not that memory?"""

from functools import partial

import streamlit as st

from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.fronts.dashboard import map_view, session, work
from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.maps import Map
from memcore.fronts.dashboard.session import bound
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html.answers import funnel, why_not
from memcore.fronts.html.masking import masked

with session.catalogue().lease():
    trace, step = session.pick_run_and_step()
    run, recorded = trace.run, trace.questions()
    units, briefs = trace.units_by_id(), trace.briefs()
    answer = next(iter(trace.answers(step, step).values()), None)
    findings, note = trace.findings(), trace.inexact_rebuilds().get(step)
    faults = finding_views.show_all(trace, [f for f in findings if f.question and f.step == step], units)


def open_recorded() -> None:
    if picked := st.session_state["recorded"]:
        session.set_parameters(step=picked, q=recorded[picked].text, unit=None)


question = st.query_params.get("q", answer.question if answer else "").strip()
if answer and answer.question != question:
    answer, faults = None, []
if question and "q" not in st.query_params:
    session.set_parameters(q=question)

with st.container(horizontal=True):
    st.text_input(
        "Question",
        placeholder="Ask memory anything, and press Enter",
        max_chars=MAX_QUESTION_CHARACTERS,
        icon=":material/search:",
        label_visibility="collapsed",
        **bound("q", question, resets=["unit"]),
    )
    if recorded:
        st.session_state["recorded"] = None
        st.selectbox(
            "Recorded questions",
            recorded,
            index=None,
            format_func=lambda at: f"{masked(recorded[at].text)} (step {at})",
            placeholder=f"Or pick one of the conversation's {len(recorded)} questions",
            label_visibility="collapsed",
            width=500,
            key="recorded",
            on_change=open_recorded,
        )

if not question:
    st.info("Ask a question to see how memory, as it stood at this step, finds its answer.")
    st.stop()

asked = recorded[step].id if answer else None
run = run.as_of(step) if answer else run
answer = answer or work.ask(run, question, step)
shared = {"run": run, "units": units, "step": step, "flags": finding_views.by_version(findings, units, step)}
notes = {"rebuilds": [note] if note and asked else [], "can_change": session.can_change()}
show("answer", key="answer", question=asked, answer=answer, funnel=funnel(answer), **notes, **shared)
if faults:
    show("finding_cards", run=run, findings=faults)

candidates, aside = st.columns([2, 1], gap="medium")
with candidates:
    if session.segments("as", {"table": "Candidates, with rank and score", "map": "On the map"}) == "map":
        map_view.draw(trace, step, partial(Map.of_answer, answer=answer), height=400, with_lasso=False)
    else:
        with st.container(height=400, border=False):
            show("candidates", key="candidates", answer=answer, **shared)
with aside:
    st.markdown("**Why not this unit?**")
    chosen = session.pick_unit(briefs, "Why not this unit?")
    if chosen:
        explanation = why_not(units[chosen], answer, step, run.settings.budget)
        show("why_not", key="why-not", unit=units[chosen], explanation=explanation, **shared)
    st.markdown("**The exact context**")
    st.code(masked(answer.context) or "(empty)", language=None, wrap_lines=True, height=290)
