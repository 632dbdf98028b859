"""The chart of a sweep."""

from collections.abc import Sequence

import plotly.graph_objects as go

from memcore.analysis.compare.sweeps import Point
from memcore.fronts.html.legend import LOOKS, SCORE_TITLES

AGAINST_GOLD = ("answer_correct", "recall")
WITHOUT_GOLD = ("answering_flagged", "extraction_flagged")


def qualities(points: Sequence[Point]) -> list[str]:
    """The scores to show: those against gold, if there is any."""
    shared = set.intersection(*(set(point.scores) for point in points))
    return [name for name in AGAINST_GOLD if name in shared] or [name for name in WITHOUT_GOLD if name in shared]


def sweep_figure(points: Sequence[Point], setting: str) -> go.Figure:
    by_memory = setting == "gate"
    sizes = [point.memory_tokens if by_memory else point.context_tokens or 0 for point in points]
    figure = go.Figure()
    for name, look in zip(qualities(points), ("asked", "added"), strict=False):
        values = [point.scores[name] for point in points]
        together: dict[tuple[int, float], list[str]] = {}  # several values may land on the same point
        for place, point in zip(zip(sizes, values, strict=True), points, strict=True):
            together.setdefault(place, []).append(f"{point.value:g}")
        figure.add_scatter(
            x=[size for size, _ in together],
            y=[value for _, value in together],
            text=[", ".join(labels) for labels in together.values()],
            name=SCORE_TITLES[name],
            mode="lines+markers+text",
            textposition="top center",
            cliponaxis=False,
            marker={"size": 10, "color": LOOKS[look].colour},
            hovertemplate=f"{setting} %{{text}}: %{{y:.1%}} with %{{x:,}} tokens",
        )
    return figure.update_layout(
        height=520,
        margin={"l": 0, "r": 30, "t": 30, "b": 0},
        showlegend=True,
        legend={"orientation": "h", "y": 1.1},
        xaxis={"title": "Tokens in memory" if by_memory else "Tokens that an answer reads", "rangemode": "tozero"},
        yaxis={"tickformat": ".0%", "rangemode": "tozero"},
    )
