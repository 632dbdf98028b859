"""Memory: what did it believe at that time, and where did that come from?"""

from functools import partial

import streamlit as st

from memcore.model.text import plural
from memcore.store import audits
from memcore.ui import map_view, session, work
from memcore.ui.components import chart, show, show_link
from memcore.ui.session import bound
from memcore.views import findings as finding_views
from memcore.views import picking
from memcore.views import units as unit_views
from memcore.views.growth import growth_figure
from memcore.views.maps import COLOURINGS, Map

STATUSES = ["live", "flagged", "superseded", "merged", "pruned", "all"]

with session.database().lease():
    trace, step = session.pick_run_and_step()
    units = {unit.id: unit for unit in trace.units(step)}
    chosen = units.get(st.query_params.get("unit", ""))
    chapters = unit_views.history(trace, chosen, units) if chosen else []
    flags = finding_views.by_version(audits.findings(trace.database, trace.run.id), units, step)
    faults = finding_views.show_all(trace, flags.get(chosen.id, []), units) if chosen else []
    reach = finding_views.reach(trace.snapshot(), chosen.id) if chosen and faults else None

view = st.query_params.to_dict()
listing, detail = st.columns(2, gap="medium")

with listing:
    search = st.query_params.get("search", "")
    status = session.choice("status", STATUSES, default="live")
    people = unit_views.people(units.values())
    person = session.choice("person", people)
    colouring = session.choice("colour", list(COLOURINGS)) or "person"
    with st.container(horizontal=True):
        is_map = session.segments("as", {"list": "List", "map": "Map"}) == "map"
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
            format_func=lambda status: "Deleted" if status == "pruned" else status.capitalize(),
            label_visibility="collapsed",
            width=140,
            **bound("status", status, resets=["page"]),
        )
    picked = picking.decode(view["picked"], units) if "picked" in view else units
    among = [
        unit
        for unit in units.values()
        if unit.id in picked and (status in ("all", unit.status) or (status == "flagged" and unit.id in flags))
    ]
    found = unit_views.select(among, search=search, person=person)
    if is_map:
        figure = partial(
            Map.of_memory, colouring=colouring, flags=flags, wanted={u.id for u in found}, chosen=view.get("unit")
        )
        map_view.draw(trace, list(units.values()), figure, height=590)
    else:
        box = st.container(height=590)
        shown = session.page_of(found, "unit", "newest first")
        with box:
            show("unit_list", run=trace.run, shown=shown, flags=flags, chosen=chosen.id if chosen else None, view=view)
    with st.container(horizontal=True, vertical_alignment="center"):
        if is_map:
            session.segments("colour", COLOURINGS)
        if found and session.can_change():
            filters = {
                "search": search,
                "person": person,
                "status": status,
                "step": view.get("step"),
                "picked": view.get("picked"),
            }
            show_link("Annotate these →", "annotate", run=trace.run.id, view="queues", items="unit,update", **filters)
        if "picked" in view:
            show_link("Drop the lasso", "memory", **view | {"picked": None})

with detail:
    if chosen:
        show(
            "unit_history",
            run=trace.run,
            unit=chosen,
            chapters=chapters,
            findings=faults,
            reach=reach,
            units=units,
            view=view,
        )
    elif "unit" in view:
        st.info("That unit is not in memory at this step. Move to a later one.")
    elif is_map and "picked" in view:
        with st.container(height=400):
            show("unit_list", run=trace.run, shown=found[: session.PAGE_SIZE], flags=flags, chosen=None, view=view)
        st.caption(f"{plural(len(found), 'unit')} in the lasso")
    elif is_map:
        st.info(
            "Click a unit to see its history, or take the lasso, above the map, and draw around several.",
            icon=":material/arrow_back:",
        )
    else:
        st.info("Choose a unit to see its history, and the words that it came from.", icon=":material/arrow_back:")
    st.markdown("**Growth**")
    chart(growth_figure(trace, step))
work.follow(trace.run)
