"""The Memory page's charts: one unit's importance over the conversation's time, and memory's growth."""

from datetime import date, timedelta

import plotly.graph_objects as go

from memcore.fronts.html.legend import LOOKS
from memcore.model.importance import Standing, worth
from memcore.model.run import Settings
from memcore.model.units import Unit
from memcore.services.traces import TraceView

IMPORTANCE_POINTS = 80
GROWTH_POINTS = 1000


def importance_figure(unit: Unit, standing: Standing, settings: Settings, today: date) -> go.Figure:
    """The curve continues past today, showing what happens if the unit is not used again."""
    first, fresh = standing.days[0], worth(unit.version.fact, standing)
    span = min(max((today - first).days * 5 // 4, settings.half_life), (date.max - first).days)
    days_before_use = (day - timedelta(1) for day in standing.days[1:])
    days = sorted(
        {
            today,
            *standing.days,
            *days_before_use,
            *(first + timedelta(span * i // IMPORTANCE_POINTS) for i in range(IMPORTANCE_POINTS + 1)),
        }
    )
    figure, colour = go.Figure(), LOOKS["added"].colour
    for name, some, dash in (
        ("So far", [d for d in days if d <= today], "solid"),
        ("If not used", [d for d in days if d >= today], "dot"),
    ):
        values = [fresh * standing.kept(day, settings.half_life) for day in some]
        figure.add_scatter(x=some, y=values, name=name, mode="lines", line={"color": colour, "dash": dash})
    heights, marker = [fresh] * len(standing.days), {"color": colour, "size": 8}
    figure.add_scatter(x=standing.days, y=heights, name="Said or used", mode="markers", marker=marker, cliponaxis=False)
    if settings.consolidation:
        line = {"color": LOOKS["removed"].colour, "dash": "dash", "width": 1}
        note = "Pruned below this, unless lasting"
        figure.add_hline(y=settings.prune_below, line=line, annotation_text=note, annotation_position="bottom left")
    return figure.update_layout(
        height=210,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        xaxis={"fixedrange": True},
        yaxis={"range": [0, 1.05], "fixedrange": True, "hoverformat": ".2f"},
    )


def growth_figure(trace: TraceView, step: int) -> go.Figure:
    """Plots tokens said and tokens kept. It shows no user text, since Plotly would render links in that."""
    steps, said, kept = zip(*trace.growth(GROWTH_POINTS), strict=True)
    figure = go.Figure()
    for name, tokens, look in (("Said", said, LOOKS["dropped"]), ("In memory", kept, LOOKS["added"])):
        line = {"color": look.colour, "shape": "hv", "width": 2}
        figure.add_scatter(x=steps, y=tokens, name=name, mode="lines", fill="tozeroy", line=line)
    figure.add_vline(x=step, line={"dash": "dot", "color": LOOKS["asked"].colour, "width": 2})
    return figure.update_layout(
        height=210,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        hovermode="x unified",
        legend={"orientation": "h", "y": 1.02, "yanchor": "bottom"},
        xaxis={"title": "Step", "fixedrange": True},
        yaxis={"title": "Tokens", "fixedrange": True},
    )
