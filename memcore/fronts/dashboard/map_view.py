"""Drawing the map, and acting on a click or a lasso."""

from collections.abc import Callable
from typing import Any

import streamlit as st
from plotly.graph_objects import Figure

from memcore.fronts.dashboard import redraw, session
from memcore.fronts.dashboard.maps import Map
from memcore.fronts.dashboard.unit_filter import encode_picked
from memcore.services import mapping
from memcore.services.traces import TraceView

TOOLS = {"displayModeBar": True, "displaylogo": False, "scrollZoom": True}
BUTTONS = ["pan2d", "zoomIn2d", "zoomOut2d", "resetScale2d"]


def draw(trace: TraceView, step: int, figure: Callable[[Map], Figure], *, height: int, with_lasso: bool = True) -> None:
    """Draws the map. A click sets the URL parameter `unit`, and a lasso sets `picked`."""
    if not (found := mapping.at(trace, step)):
        st.info("Nothing is in memory at this step.")
        return
    units, placed = found
    # A new key after each choice, or Plotly would keep the rest dimmed.
    key = f"map-{st.session_state.setdefault('map_choices', 0)}"

    def choose() -> None:
        selection: Any = st.session_state[key]["selection"]
        ids = [units[_row(point)].id for point in selection["points"] if "customdata" in point]
        if selection["lasso"] and with_lasso:
            session.set_parameters(picked=encode_picked(set(ids), (unit.id for unit in units)), unit=None, page=None)
        elif ids:
            session.set_parameters(unit=ids[0])
        st.session_state["map_choices"] += 1

    drawn = figure(Map(units, placed.points)).update_layout(height=height)
    st.plotly_chart(
        drawn,
        key=key,
        on_select=choose,
        selection_mode=["points", "lasso"] if with_lasso else "points",
        config=TOOLS | {"modeBarButtons": [["lasso2d"] * with_lasso + BUTTONS]},
    )
    if placed.wants_refining and mapping.start_refining(trace):
        _await_refinement()


def _row(point: dict[str, Any]) -> int:
    data = point["customdata"]
    return int(data[0] if isinstance(data, list) else data)


@st.fragment(run_every=3)
def _await_refinement() -> None:
    redraw.when_idle("map", is_out_of_date=not mapping.is_refining())
    st.caption("This is a rough layout. A better one is being computed, which can take a few minutes.")
