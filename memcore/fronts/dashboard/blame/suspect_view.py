"""One memory that may lie behind a reply, with its buttons, and the answer without it."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show, show_error
from memcore.fronts.html import masking
from memcore.fronts.html.units import quotes
from memcore.model.answers import Answer
from memcore.model.errors import MemLensError
from memcore.model.links import link
from memcore.services.blaming import queueing, trying
from memcore.services.blaming.suspects import Suspect
from memcore.services.projects.reviewed import Reviewed

MOST_QUOTES, MOST_RESULTS = 2, 4


def draw(place: int, suspect: Suspect, reply: str, repair: Reviewed | None, *, names_user: bool) -> None:
    key = f"{suspect.run.id}:{suspect.unit.id}"
    is_tried = st.query_params.get("without") == key
    masking.include_secrets_of(suspect.trace)
    with st.container(border=True, key=f"suspect-{place}"):
        facts, buttons = st.columns([4, 1], gap="medium")
        with facts:
            show(
                "suspect",
                key=f"suspect-{key}",
                place=place,
                suspect=suspect,
                matched=masking.masked(reply)[suspect.lead.start : suspect.lead.end],
                quotes=quotes(suspect.unit.sources, suspect.messages)[-MOST_QUOTES:],
                names_user=names_user,
            )
        with buttons, st.container(gap="xsmall"):
            st.button(
                "Hide the answers" if is_tried else "Try without it",
                icon=f":material/{'close' if is_tried else 'science'}:",
                key=f"try-{key}",
                width="stretch",
                on_click=partial(session.set_parameters, without=None if is_tried else key),
            )
            _repair(key, suspect, repair)
        if is_tried:
            _trial(suspect, reply)


def _repair(key: str, suspect: Suspect, repair: Reviewed | None) -> None:
    reviewer = session.reviewer()
    button = partial(st.button, key=f"repair-{key}", width="stretch", on_click=_change)
    if not repair:
        if reason := queueing.why_not(suspect):
            st.caption(reason)
        elif session.can_change():
            button("Queue its deletion", icon=":material/build:", args=[partial(queueing.queue, suspect, reviewer)])
        return
    if session.can_change() and repair.deciding and queueing.can_undo(repair, reviewer):
        button("Undo", icon=":material/undo:", args=[partial(queueing.undo, suspect, repair.deciding)])
    show("suspect_repair", key=f"queued-{key}", repair=repair.repair)


def _change(change: Callable[[], None]) -> None:
    try:
        change()
    except MemLensError as error:
        show_error(error)


def _trial(suspect: Suspect, reply: str) -> None:
    question = st.query_params.get("question", "")
    st.text_input(
        "What had the user asked?",
        placeholder="Type a question to try, and press Enter",
        max_chars=MAX_QUESTION_CHARACTERS,
        **session.bound("question", question),
    )
    trial = trying.plan(suspect, reply, question)
    try:
        answers = _answers(suspect, trial)
    except MemLensError as error:
        show_error(error)
        return
    run, units = suspect.run, suspect.trace.units_by_id(trial.step)
    results = [
        [units[each.version] for each in answer.candidates if each.version in answer.read and each.version in units]
        for answer in answers
    ]
    show(
        "suspect_trial",
        suspect=suspect,
        trial=trial,
        answers=answers,
        is_returned=any(unit.version.unit in suspect.units for unit in results[0]),
        results=[each[:MOST_RESULTS] for each in results],
        fork=link("fork", run=run.id, action="remove_unit", target=suspect.unit.id) if session.can_change() else None,
    )


def _answers(suspect: Suspect, trial: trying.Trial) -> tuple[Answer, Answer]:
    asked = (suspect.run.id, suspect.run.steps, suspect.unit.id, trial)
    last: tuple[object, tuple[Answer, Answer]] | None = st.session_state.get("tried")
    if last is None or last[0] != asked:
        with st.spinner("Answering with the memory, and without it…"):
            last = st.session_state["tried"] = asked, trying.answers(session.workspace(), suspect, trial)
    return last[1]
