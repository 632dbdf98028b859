"""Memory: what did it believe at that time, and where did that come from?"""

import streamlit as st

from memcore.fronts.dashboard import session, space_views, work
from memcore.fronts.dashboard.components import chart
from memcore.fronts.dashboard.memory.charts import growth_figure
from memcore.fronts.dashboard.memory.memory_views import MemoryView
from memcore.fronts.html.findings import by_version

MODES = {"list": "List", "map": "Map", "upkeep": "Upkeep"}
HINTS = {
    "list": "Choose a unit to see its history, and the words that it came from.",
    "map": "Click a unit to see its history, or select several with the lasso tool beside the map.",
    "upkeep": "Consolidation merges similar units, and prunes those that have faded from lack of use.",
}

with session.catalogue().lease():
    trace, step = session.pick_run_and_step()
    units, findings = trace.units_by_id(step), trace.findings()
    memory = MemoryView(trace, step, units, by_version(findings, units, step))

with trace.lease(), st.container(horizontal=True, vertical_alignment="center"):
    mode = session.segments("as", MODES)
    if mode != "upkeep":
        memory.links(found := memory.filters())

left, right = st.columns(2, gap="medium")
with left:
    if mode == "upkeep":
        space_views.upkeep(trace, step)
    else:
        memory.ended_matches(found)
        (memory.map if mode == "map" else memory.listing)(found)

with right:
    if chosen := units.get(st.query_params.get("unit", "")):
        memory.history(chosen)
    elif "unit" in st.query_params:
        st.info("That unit is not in memory at this step. Move to a later one.")
    elif mode == "map" and "picked" in st.query_params:
        memory.listing(found, height=400)
    else:
        st.info(HINTS[mode], icon=":material/arrow_back:")
    if not chosen:
        st.markdown("**Growth**")
        chart(growth_figure(trace, step))
work.follow(trace.run)
