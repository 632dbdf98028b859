"""Choosing a question, saying what its answer should be, and keeping it."""

from collections.abc import Mapping, Sequence
from functools import partial

import streamlit as st

from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show
from memcore.fronts.html.masking import masked
from memcore.model.conversation import Question
from memcore.model.kept import KeptQuestion
from memcore.services.asking import kept
from memcore.services.traces import TraceView

OF_A_QUESTION = ("unit", "expected", "as")
"""The URL parameters that a new question clears."""
MOST_SUGGESTED = 6


def question_box(question: str) -> None:
    st.text_input(
        "Question",
        placeholder="Ask memory anything, and press Enter",
        max_chars=MAX_QUESTION_CHARACTERS,
        icon=":material/search:",
        label_visibility="collapsed",
        **session.bound("q", question, resets=OF_A_QUESTION),
    )


def pick_recorded(recorded: Mapping[int, Question]) -> None:
    def open_it() -> None:
        if step := st.session_state["recorded"]:
            session.set_parameters(step=step, q=recorded[step].text, **dict.fromkeys(OF_A_QUESTION))

    st.session_state["recorded"] = None
    st.selectbox(
        "The conversation's own questions",
        recorded,
        index=None,
        format_func=lambda step: f"{masked(recorded[step].text)} (step {step})",
        placeholder=f"Or pick one that it was asked ({len(recorded):,})",
        label_visibility="collapsed",
        width=320,
        key="recorded",
        on_change=open_it,
    )


def expected_answer(trace: TraceView, step: int, question: str, questions: Sequence[KeptQuestion]) -> str:
    """Draws the field for the expected answer and the button that keeps the question. Returns that answer."""
    stored = next((each for each in questions if (each.step, each.text) == (step, question)), None)
    expected = st.query_params.get("expected", stored.expected if stored else "").strip()[:MAX_QUESTION_CHARACTERS]

    def typed() -> str:
        return str(st.session_state["expected"])

    def change() -> None:
        session.set_parameters(expected=typed(), **{"as": None})
        if stored and session.can_change():
            kept.keep(trace, step, question, typed())
        elif stored and not typed():
            st.query_params["expected"] = ""  # or the stored one would come back

    st.session_state["expected"] = expected
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input(
            "What should the answer be?",
            placeholder="The right answer, or “unknown”",
            max_chars=MAX_QUESTION_CHARACTERS,
            key="expected",
            on_change=change,
        )
        if session.can_change() and stored:
            remove = partial(_remove, trace, stored, expected=expected)
            st.button("Stop keeping", icon=":material/check:", key="keep", on_click=remove)
        elif session.can_change():
            st.button(
                "Keep question",
                icon=":material/push_pin:",
                key="keep",
                on_click=lambda: _keep(trace, step, question, typed()),
            )
    return expected


def _keep(trace: TraceView, step: int, question: str, expected: str) -> None:
    kept.keep(trace, step, question, expected)
    st.toast("Kept. Compare will put this question to this run and to any fork of it.")


def _remove(trace: TraceView, question: KeptQuestion, **parameters: str) -> None:
    kept.remove(trace, question.id)
    session.set_parameters(**parameters)


def list_kept(trace: TraceView, questions: Sequence[KeptQuestion]) -> None:
    for number, question in enumerate(questions, 1):
        with st.container(horizontal=True, vertical_alignment="center", wrap=False):
            show("kept_question", key=f"kept-{question.id}", run=trace.run, question=question, number=number)
            if session.can_change():
                st.button(
                    f"Remove {number}",
                    type="tertiary",
                    icon=":material/delete:",
                    key=f"remove-{question.id}",
                    on_click=_remove,
                    args=(trace, question),
                )


def nothing_asked(trace: TraceView, recorded: Mapping[int, Question], questions: Sequence[KeptQuestion]) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        show("ask_welcome", run=trace.run, can_change=session.can_change())
    with right:
        if questions:
            st.markdown("**Kept questions**")
            list_kept(trace, questions)
        if recorded:
            show("recorded_questions", run=trace.run, questions=list(recorded.items())[:MOST_SUGGESTED])
