"""A fix's link carries its question from Ask to the Fork page, which keeps it, so that Compare can ask it."""

from urllib.parse import urlencode

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.ask.asked import Asked
from memcore.fronts.dashboard.components import show
from memcore.model.links import Address
from memcore.services.asking import kept
from memcore.services.traces import TraceView


def with_question(fix: str, asked: Asked) -> Address:
    if asked.recorded and not asked.expected:  # Compare has the conversation's own questions already
        return Address(fix)
    carried = {"q": asked.answer.question, "asked_at": asked.step, "expected": asked.expected}
    return Address(f"{fix}&{urlencode({name: value for name, value in carried.items() if value != ''})}")


def show_question() -> None:
    if question := st.query_params.get("q", "").strip():
        show("carried_question", question=question)


def keep_question(trace: TraceView) -> None:
    if question := st.query_params.get("q", "").strip():
        step = session.number("asked_at", 0, trace.run.steps, default=trace.run.steps)
        kept.keep(trace, step, question, st.query_params.get("expected", ""))
