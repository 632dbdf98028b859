"""SQL: anything else."""

import streamlit as st

from memcore.formats import delimited
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import chart, show, show_error
from memcore.fronts.dashboard.sql import results
from memcore.model.errors import InputError
from memcore.model.text import plural
from memcore.store import sandbox
from memcore.store.examples import EXAMPLES


def open_example() -> None:
    session.set_parameters(q=EXAMPLES.get(st.session_state["example"]))


sql = st.query_params.get("q") or next(iter(EXAMPLES.values()))
main, aside = st.columns([4, 1], gap="medium")
with aside, st.container(height=740):
    show("schema", schema=sandbox.schema(session.database()))

with main:
    st.session_state["example"] = None
    st.selectbox(
        "Examples",
        EXAMPLES,
        None,
        placeholder="Start from an example",
        label_visibility="collapsed",
        key="example",
        on_change=open_example,
    )
    st.text_area("Query", height=120, label_visibility="collapsed", **session.bound("q", sql))
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    bar.button("Run", type="primary", icon=":material/play_arrow:")  # leaving the text area is what sends it
    try:
        table = sandbox.query(session.database(), sql)
    except InputError as error:
        show_error(error)
        st.stop()
    count = ("The first " if table.is_cut else "") + plural(len(table.rows), "row")
    bar.text(count + (f", of which {results.ROWS_SHOWN} are shown" if len(table.rows) > results.ROWS_SHOWN else ""))
    content = delimited.write(table.columns, table.rows)
    bar.download_button("CSV", content, "result.csv", icon=":material/download:", type="tertiary", on_click="ignore")
    if figure := results.figure(table):
        chart(figure)
    with st.container(height=250 if figure else 500, border=False):
        show("results", columns=table.columns, rows=results.cells(table))
