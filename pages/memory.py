"""Memory: what did it believe at that time, and where did that come from?"""

import math

import streamlit as st

from memcore.model.text import plural
from memcore.ui import session
from memcore.ui.components import show
from memcore.ui.session import bound
from memcore.views import units as unit_views
from memcore.views.growth import growth_figure

PAGE_SIZE = 50
STATUSES = ["live", "superseded", "merged", "all"]

with session.database().lease():
    trace, step = session.pick_run_and_step()
    units = {unit.id: unit for unit in trace.units(step)}
    chosen = units.get(st.query_params.get("unit", ""))
    chapters = unit_views.history(trace, chosen, units) if chosen else []
    figure = growth_figure(trace, step)

view = st.query_params.to_dict()
listing, detail = st.columns(2, gap="medium")

with listing:
    search = st.query_params.get("search", "")
    status = session.choice("status", STATUSES, default="live")
    people = unit_views.people(units.values())
    person = session.choice("person", people)
    with st.container(horizontal=True):
        st.text_input(
            "Search", placeholder="Search", label_visibility="collapsed", **bound("search", search, resets=["page"])
        )
        st.selectbox(
            "Person",
            people,
            index=None,
            placeholder="Anyone",
            label_visibility="collapsed",
            width=150,
            **bound("person", person, resets=["page"]),
        )
        st.selectbox(
            "Status",
            STATUSES,
            format_func=str.capitalize,
            label_visibility="collapsed",
            width=140,
            **bound("status", status, resets=["page"]),
        )
    found = unit_views.select(units.values(), search=search, status=None if status == "all" else status, person=person)
    pages = max(1, math.ceil(len(found) / PAGE_SIZE))
    page = session.number("page", 1, pages, default=1)
    with st.container(height=620):
        shown = found[(page - 1) * PAGE_SIZE : page * PAGE_SIZE]
        show("unit_list", shown=shown, chosen=chosen.id if chosen else None, view=view)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{plural(len(found), 'unit')}, newest first")
        if pages > 1:
            session.paginate(pages, page)

with detail:
    if chosen:
        show("unit_history", run=trace.run, unit=chosen, chapters=chapters, units=units, view=view)
    elif "unit" in view:
        st.info("That unit is not in memory at this step. Move to a later one.")
    else:
        st.info("Choose a unit to see its history, and the words that it came from.", icon=":material/arrow_back:")
    st.markdown("**Growth**")
    st.plotly_chart(figure, config={"displayModeBar": False})
