"""Ask: why this answer, and why not that memory?"""

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.ask import answer_view, question_form
from memcore.fronts.dashboard.blame import blame_view
from memcore.services.asking import kept

VIEWS = {"question": "Ask a question", "blame": "It told me…"}

if session.choice("view", VIEWS) == "blame":
    with st.columns([2, 5], gap="medium")[0]:
        trace = session.pick_run()
    session.segments("view", VIEWS)
    blame_view.draw_for_run(trace)
    st.stop()

with session.catalogue().lease():
    trace, step = session.pick_run_and_step()
    recorded, kept_questions = trace.questions(), kept.of_run(trace)

is_at_a_question = step in recorded and "step" in st.query_params
question = st.query_params.get("q", recorded[step].text if is_at_a_question else "").strip()
if question and "q" not in st.query_params:
    session.set_parameters(q=question)

with st.container(horizontal=True, vertical_alignment="center"):
    session.segments("view", VIEWS)
    question_form.question_box(question)
    if recorded:
        question_form.pick_recorded(recorded)
    if question and kept_questions:
        with st.popover(f"Kept ({len(kept_questions)})"), st.container(width=520):
            question_form.list_kept(trace, kept_questions)

if question:
    answer_view.draw(trace, step, question, kept_questions)
else:
    question_form.nothing_asked(trace, recorded, kept_questions)
