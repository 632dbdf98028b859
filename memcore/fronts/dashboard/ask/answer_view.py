"""An answer: the answer itself on the left, and one view of how it came about on the right."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import streamlit as st

from memcore.fronts.dashboard import map_view, session, work
from memcore.fronts.dashboard.ask import carrying, miss_view, question_form
from memcore.fronts.dashboard.ask.asked import Asked
from memcore.fronts.dashboard.components import show
from memcore.fronts.dashboard.maps import Map
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html.answers import funnel, why_not
from memcore.model.kept import KeptQuestion
from memcore.services.traces import TraceView

VIEWS = {
    "said": "What was said",
    "table": "What was found",
    "search": "How it searched",
    "context": "Exact context",
    "map": "Map",
}
HEIGHT = 440
"""With this, the page fits a window that is 720 pixels high."""


def draw(trace: TraceView, step: int, question: str, kept: Sequence[KeptQuestion]) -> None:
    with trace.lease():
        units, findings, note = trace.units_by_id(), trace.findings(), trace.inexact_rebuilds().get(step)
        answers = trace.answers(step, step)
    recorded = next((id for id, answer in answers.items() if answer.question == question), None)
    answer = answers[recorded] if recorded else work.ask(trace.run, question, step)
    asked = Asked(trace, step, answer, recorded, "", units, findings)

    left, right = st.columns([2, 3], gap="medium")
    with left:
        rebuilds = [note] if note and recorded else []
        show("answer", question=recorded, rebuilds=rebuilds, can_change=session.can_change(), **asked.for_templates())
        asked = replace(asked, expected=question_form.expected_answer(trace, step, question, kept))
        verdict_box = st.container()
        _findings(asked)
    with right:
        view = _pick_view(asked)
        if view != "said":
            _search_view(view, asked)
    # This comes last, so that the answer can be read while the dialogue is searched.
    if view == "said" or asked.expected:
        with right if view == "said" else verdict_box:
            found = miss_view.explain(asked)
        if found and asked.expected:
            with verdict_box:
                miss_view.verdict(asked, found)
        if found and view == "said":
            with right:
                miss_view.mentions(asked, found, HEIGHT)


def _findings(asked: Asked) -> None:
    """An answer that someone typed takes the place of the gold."""
    own = [each for each in asked.findings if asked.recorded and each.question == asked.recorded]
    if own := [each for each in own if each.source == "check" or not asked.expected]:
        shown = finding_views.show_all(asked.trace, own, asked.units)
        shown = [replace(each, fix=each.fix and carrying.with_question(each.fix, asked)) for each in shown]
        show("finding_cards", run=asked.run, findings=shown)


def _pick_view(asked: Asked) -> str:
    """A miss opens on the dialogue. A recorded one that the audit has explained does not, since that needs a model."""
    is_explained = asked.recorded and any(each.question == asked.recorded and each.cause for each in asked.findings)
    is_a_miss = asked.expected or (asked.answer.abstained and not is_explained)
    default = "said" if is_a_miss and "unit" not in st.query_params else "table"
    view = session.choice("as", VIEWS) or default
    binding = session.bound("as", view)
    st.segmented_control(
        "What to show",
        list(VIEWS),
        format_func=VIEWS.__getitem__,
        required=True,
        label_visibility="collapsed",
        **binding,
    )
    return view


def _search_view(view: str, asked: Asked) -> None:
    answer, shared = asked.answer, asked.for_templates()
    if view == "search":
        show("how_it_searched", funnel=funnel(answer), **shared)
    elif view == "context":
        show("exact_context", answer=answer, height=HEIGHT - 40)
    elif view == "map":
        _why_not(asked)
        figure = partial(Map.of_answer, answer=answer)
        map_view.draw(asked.trace, asked.step, figure, height=HEIGHT - 60, with_lasso=False)
    else:
        with_numbers = _why_not(asked, offers_numbers=True)
        with st.container(height=HEIGHT - (180 if "unit" in st.query_params else 60), border=False):
            show("candidates", with_numbers=with_numbers, **shared)


def _why_not(asked: Asked, *, offers_numbers: bool = False) -> bool:
    """Draws the choice of any unit, and why the answer left it out. Returns whether the numbers are wanted."""
    with_numbers = st.query_params.get("numbers") == "True"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.text("Why not this unit?", width="content")
        chosen = session.pick_unit(asked.trace.briefs(), "Why not this unit?")
        if offers_numbers:
            st.toggle("Numbers", **session.bound("numbers", with_numbers))
    if chosen:
        explanation = why_not(asked.units[chosen], asked.answer, asked.step, asked.run.settings.budget)
        show("why_not", unit=asked.units[chosen], explanation=explanation, **asked.for_templates())
    return with_numbers
