"""SQL: query the database directly."""

import streamlit as st

from memcore.formats import delimited
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import chart, show, show_error, show_styled
from memcore.fronts.dashboard.sql import results
from memcore.model.errors import InputError
from memcore.model.text import plural
from memcore.services.catalogue import Catalogue


def open_example() -> None:
    session.set_parameters(q=Catalogue.example_queries.get(st.session_state["example"]))


catalogue = session.catalogue()
sql = st.query_params.get("q") or next(iter(Catalogue.example_queries.values()))
main, aside = st.columns([4, 1], gap="medium")
with aside, st.container(height=740):
    show("schema", schema=catalogue.schema())

with main:
    st.session_state["example"] = None
    st.selectbox(
        "Examples",
        Catalogue.example_queries,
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
        table = catalogue.query(sql)
    except InputError as error:
        show_error(error)
        st.stop()
    count = ("The first " if table.is_cut else "") + plural(len(table.rows), "row")
    bar.text(count + (f", of which {results.ROWS_SHOWN} are shown" if len(table.rows) > results.ROWS_SHOWN else ""))
    content = delimited.write(table.columns, table.rows)
    bar.download_button("CSV", content, "result.csv", icon=":material/download:", type="tertiary", on_click="ignore")
    if figure := results.figure(table):
        chart(figure)
    show_styled("results", "results", columns=table.columns, rows=results.cells(table), height=250 if figure else 400)
