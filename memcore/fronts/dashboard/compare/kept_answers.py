"""The kept questions on Compare. They need the models, so the rest of the page does not wait for them."""

from concurrent.futures import Future, wait

import streamlit as st

from memcore.analysis.compare.comparison import Comparison
from memcore.analysis.compare.kept import KeptAnswers
from memcore.fronts.dashboard import session, work
from memcore.services.asking import comparing

PATIENCE_SECONDS = 1
Asking = Future[list[KeptAnswers]]


def begin(comparison: Comparison) -> tuple[Comparison, Asking | None]:
    """Returns the comparison with the kept questions' answers or, if those take a while, the work to wait for."""
    workspace = session.workspace()
    if not (questions := comparing.to_ask(workspace, comparison)):
        return comparison, None
    key = ([(side.run.id, side.run.steps) for side in comparison.sides], questions)
    asking = work.in_background("asked_of_both", key, lambda: comparing.ask(workspace, comparison, questions))
    if wait([asking], timeout=PATIENCE_SECONDS).done:
        return comparing.including(comparison, asking.result()), None
    return comparison, asking


def finish(asking: Asking) -> None:
    """Shows that the runs are being asked, and then draws the page again with their answers."""
    work.wait_for(asking, "Asking both runs the questions that were kept on Ask…")
    st.rerun()
