"""The table on Runs."""

from collections.abc import Mapping, Sequence

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show
from memcore.fronts.html.naming import run_labels
from memcore.model.run import Run, Tally

RUNS_ON_A_PAGE = 8
RUNS_IN_VIEW = 4
"""With more runs than this, the form below them is out of sight on a small screen."""


def draw(runs: Sequence[Run], tallies: Mapping[str, Tally]) -> None:
    """Draws the runs a page at a time, so that the form for a new run stays within reach."""
    shown: Sequence[Run] = runs[::-1]
    bar, table = st.container(horizontal=True, vertical_alignment="center", gap="medium"), st.container()
    if len(runs) > RUNS_ON_A_PAGE:
        with bar:
            words, names = session.search_box("Search the runs", width=380), run_labels(runs)
        found = [run for run in shown if words.casefold() in f"{names[run.id]} {run.id}".casefold()]
        shown = session.page_of(found, "run", "newest first", RUNS_ON_A_PAGE)
    if len(runs) > RUNS_IN_VIEW and session.can_change():
        bar.markdown("[Add a conversation ↓](#add)")
    with table:
        show("runs", runs=shown, tallies=tallies, can_change=session.can_change())
