"""A query's result as a table with links, and as a quick chart."""

import html
import json
from collections.abc import Iterator
from typing import Any, NamedTuple

import plotly.graph_objects as go

from memcore.fronts.html.legend import LOOKS
from memcore.fronts.html.masking import masked
from memcore.model.links import link
from memcore.model.sql import Table

ROWS_SHOWN, MOST_BARS = 200, 40
LINKS = {
    "run": ("replay", "run"),
    **dict.fromkeys(("step", "from_step", "until_step", "first_step"), ("replay", "step")),
    **dict.fromkeys(("version", "successor"), ("memory", "unit")),
}
"""For a column's name: the page that it opens, and as which parameter."""


class Cell(NamedTuple):
    text: str
    address: str | None
    is_number: bool


def cells(table: Table) -> Iterator[list[Cell]]:
    """The cells to show. An id becomes a link only if its row also has a `run` column."""
    for row in table.rows[:ROWS_SHOWN]:
        run = dict(zip(table.columns, row, strict=True)).get("run")
        yield [
            Cell(_text(value), _address(name, value, run), _is_number(value))
            for name, value in zip(table.columns, row, strict=True)
        ]


def figure(table: Table) -> go.Figure | None:
    """Plots the second column against the first, if that makes sense."""
    if len(table.columns) < 2 or len(table.rows) < 2 or table.columns[0] == "run":
        return None
    xs, ys = zip(*(row[:2] for row in table.rows), strict=True)
    if not all(map(_is_number, ys)):
        return None
    style = {"marker_color": LOOKS["merged"].colour}
    if all(map(_is_number, xs)):
        trace = go.Scatter(x=xs, y=ys, mode="markers", **style)
    else:  # escaped, since Plotly reads links and tags in a label
        labels = [html.escape(masked(_text(value))[:40], quote=False) for value in xs[:MOST_BARS]]
        trace = go.Bar(x=labels, y=ys[:MOST_BARS], **style)
    titles = [html.escape(name, quote=False) for name in table.columns]
    margin = {"l": 0, "r": 0, "t": 10, "b": 0}
    return go.Figure(trace).update_layout(height=240, margin=margin, xaxis_title=titles[0], yaxis_title=titles[1])


def _address(column: str, value: Any, run: Any) -> str | None:
    if not run or value is None or column not in LINKS:
        return None
    page, parameter = LINKS[column]
    return link(page, **{"run": run, parameter: value})


def _text(value: Any) -> str:
    if isinstance(value, list | dict):
        return json.dumps(value, ensure_ascii=False)
    return "" if value is None else str(round(value, 4) if isinstance(value, float) else value)


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)
