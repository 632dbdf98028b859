"""The chart of memory's growth."""

import plotly.graph_objects as go

from memcore.fronts.html.legend import LOOKS
from memcore.services.traces import TraceView

MOST_POINTS = 1000


def growth_figure(trace: TraceView, step: int) -> go.Figure:
    """Plots tokens said and tokens kept. It shows no user text, since Plotly would render links in that."""
    steps, said, kept = zip(*trace.growth(MOST_POINTS), strict=True)
    figure = go.Figure()
    for name, tokens, look in (("Said", said, LOOKS["dropped"]), ("In memory", kept, LOOKS["added"])):
        line = {"color": look.colour, "shape": "hv", "width": 2}
        figure.add_scatter(x=steps, y=tokens, name=name, mode="lines", fill="tozeroy", line=line)
    figure.add_vline(x=step, line={"dash": "dot", "color": LOOKS["asked"].colour, "width": 2})
    return figure.update_layout(
        height=210,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        hovermode="x unified",
        legend={"orientation": "h", "x": 0.01, "y": 1, "yanchor": "top", "bgcolor": "rgba(0,0,0,0)"},
        xaxis={"title": "Step", "fixedrange": True},
        yaxis={"title": "Tokens", "fixedrange": True},
    )
