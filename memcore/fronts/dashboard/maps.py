"""The map of a memory. Plotly treats text as markup, so all user text is escaped."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from memcore.analysis.layout import Points
from memcore.fronts.html.legend import KINDS, LOOKS, OUTCOME_OF_SEVERITY, STATUS_WORDS
from memcore.fronts.html.masking import masked
from memcore.model.answers import Answer
from memcore.model.dots import Dot
from memcore.model.findings import Finding
from memcore.model.text import format_day, shorten

COLOURINGS = {"person": "Person", "time": "Time", "status": "Status", "finding": "Finding"}
PEOPLE = ("#3585e0", "#d4780f", "#1f9d61", "#c44fae", "#a5703f", "#1aa3b0", "#a88a14")
SHAPES = ("circle", "square", "diamond", "triangle-up", "cross", "triangle-down", "x")
OVER_TIME = [[0, "#56b4e9"], [0.5, "#9763e6"], [1, "#e0484e"]]
STATUSES = {"live": "added", "merged": "merged", "superseded": "updated", "pruned": "removed"}
LINKS = {"merged": ("Merged into", "dot"), "superseded": ("Replaced by", "solid")}
"""A name and a dash for the line from a unit to its successor. Lines are grey, which leaves the colours to the dots."""
GREY, PALE = LOOKS["dropped"].colour, "#aab4c8"
FINDINGS = tuple(OUTCOME_OF_SEVERITY.values())
CROWDED_FROM = 200
WEBGL_FROM = 1_500
"""SVG is sharper, and needs no graphics card, but is slow with more points than this."""
CAPTION_CHARACTERS = 36
CAPTION_SIZE = (0.36, 0.045)
"""A caption's size, as fractions of the map's width and height."""
MOST_CAPTIONS = 14
OVER_DOTS: dict[str, object] = {"bgcolor": "rgba(60, 65, 80, 0.85)", "font": {"size": 11, "color": "white"}}
HOVER_LINE = re.compile(r".{1,70}(?: |$)|.{70}")
"""Wraps hover text many times faster than textwrap does."""
Group = tuple[str, str, str]
"""A name for the legend, a colour, and a shape for those who cannot tell the colours apart."""


@dataclass(frozen=True)
class Map:
    units: Sequence[Dot]
    """The units as of the step, oldest first. Each plotted point carries its index in this list."""
    points: Points
    """The positions for the whole run, so that the frame is the same at every step."""

    def of_memory(
        self, colouring: str, flags: Mapping[str, Sequence[Finding]], wanted: Collection[str], chosen: str | None
    ) -> go.Figure:
        """Draws every unit. Units that are not in `wanted` are faint."""
        figure = self._frame()
        self._links(figure, chosen)
        rows = [row for row, unit in enumerate(self.units) if unit.id in wanted]
        self._dots(figure, [row for row, unit in enumerate(self.units) if unit.id not in wanted], None)
        if colouring == "time":
            self._by_time(figure, rows)
        else:
            for (name, colour, shape), members in self._groups(colouring, flags, rows).items():
                self._dots(figure, members, name, color=colour, symbol=shape)
        for row in (row for row, unit in enumerate(self.units) if unit.id == chosen):
            ring = {"size": 22, "symbol": "circle-open", "color": LOOKS["asked"].colour, "line": {"width": 3}}
            self._dots(figure, [row], "Chosen", **ring)
        self._captions(figure, sorted(rows, key=lambda row: self.units[row].status != "live"))
        return figure

    def of_answer(self, answer: Answer) -> go.Figure:
        """The question has no vector in the trace. It is drawn among the units that it ranked highest."""
        figure, row_of = self._frame(), {unit.id: row for row, unit in enumerate(self.units)}
        found = [row_of[c.version] for c in answer.candidates if c.version in row_of]
        read = [row_of[c.version] for c in answer.candidates if c.version in row_of and c.fate == "in_context"]
        cited, seen = [row_of[id] for id in answer.cited], set(found)
        unseen = [row for row, unit in enumerate(self.units) if row not in seen and unit.status == "live"]
        self._dots(figure, unseen, None)
        self._dots(figure, sorted(seen - set(read)), "Found", color=GREY)
        uncited = [row for row in read if row not in cited]
        self._dots(figure, uncited, "In the context", color=LOOKS["merged"].colour, symbol="square")
        self._dots(figure, cited, "Cited", color=LOOKS["added"].colour, symbol="diamond", size=14)
        self._captions(figure, [*cited, *read])
        if best := found[:5]:
            x, y = np.average(self.points[best], axis=0, weights=0.6 ** np.arange(len(best)))
            colour = LOOKS["asked"].colour
            self._lines(figure, [((x, y), self.points[row]) for row in best], None, colour)
            star = {"symbol": "star", "size": 18, "color": colour}
            hover = {"hovertext": _hover(answer.question), "hoverinfo": "text"}
            self._add_trace(figure, np.array([(x, y)]), "Question", mode="markers", marker=star, **hover)
        return figure

    def _groups(
        self, colouring: str, flags: Mapping[str, Sequence[Finding]], rows: Sequence[int]
    ) -> dict[Group, list[int]]:
        people = Counter(unit.person for unit in self.units if unit.person)
        commonest = dict(people.most_common(len(PEOPLE)))
        named = zip((name for name in people if name in commonest), PEOPLE, SHAPES, strict=False)
        by_person = {name: (escape(shorten(name, 24), quote=False), colour, shape) for name, colour, shape in named}

        def group(unit: Dot) -> Group:
            if colouring == "status":
                shape = SHAPES[list(STATUSES).index(unit.status)]
                return STATUS_WORDS[unit.status], LOOKS[STATUSES[unit.status]].colour, shape
            if colouring == "person":
                return by_person.get(unit.person, ("Others", PALE, "pentagon"))
            if not (findings := flags.get(unit.id)):
                return "No finding", PALE, SHAPES[0]
            outcome = KINDS[findings[0].kind].outcome
            return LOOKS[outcome].word, LOOKS[outcome].colour, SHAPES[1 + FINDINGS.index(outcome)]

        groups = defaultdict(list)
        for row in rows:
            groups[group(self.units[row])].append(row)
        return groups

    def _by_time(self, figure: go.Figure, rows: Sequence[int]) -> None:
        versions = [self.units[row] for row in rows]
        ends = [*versions[:1], *versions[-1:]]
        words = [format_day(v.said_on) if v.said_on else f"Step {v.step}" for v in ends]
        bar = {"tickvals": [v.step for v in ends], "ticktext": words, "thickness": 10, "len": 0.5}
        self._dots(figure, rows, "", color=[v.step for v in versions], colorscale=OVER_TIME, colorbar=bar)

    def _links(self, figure: go.Figure, chosen: str | None) -> None:
        """Draws lines to successors. On a crowded map they would hide the dots, so only the chosen unit gets them."""
        row_of = {unit.id: row for row, unit in enumerate(self.units)}
        for status, (name, dash) in LINKS.items():
            ends = (unit for unit in self.units if unit.status == status)
            if len(self.points) >= WEBGL_FROM:
                ends = (end for end in ends if chosen in (end.id, end.successor))
            pairs = [self.points[[row_of[end.id], row_of[end.successor]]] for end in ends if end.successor in row_of]
            self._lines(figure, pairs, name, GREY, dash)

    def _captions(self, figure: go.Figure, rows: Sequence[int]) -> None:
        """Captions as many units as there is room for. Units that come earlier in `rows` have priority."""
        low = self.points.min(axis=0)
        shares = (self.points - low) / np.maximum(self.points.max(axis=0) - low, 1e-6)
        leftward = shares[:, 0] > 1 - CAPTION_SIZE[0]
        centres = shares + np.outer(np.where(leftward, -0.5, 0.5), (CAPTION_SIZE[0], 0))
        if len(self.points) < CROWDED_FROM:  # on a crowded map, every caption would cover some dot
            rows = [row for row in rows if not _covered(shares, centres[row]).any()]
        look = {"font": {"size": 12}} if len(self.points) < CROWDED_FROM else OVER_DOTS
        free, captions = np.array(rows, dtype=int), list[dict[str, object]]()
        while len(free) and len(captions) < MOST_CAPTIONS:
            x, y = self.points[row := free[0]].tolist()
            text = escape(shorten(masked(self.units[row].text), CAPTION_CHARACTERS), quote=False)
            side = {"xanchor": "right", "xshift": -7} if leftward[row] else {"xanchor": "left", "xshift": 7}
            captions.append({"x": x, "y": y, "text": text, "showarrow": False} | look | side)
            free = free[(np.abs(centres[free] - centres[row]) >= CAPTION_SIZE).any(axis=1)]
        figure.update_layout(annotations=captions)

    def _lines(
        self, figure: go.Figure, pairs: Sequence[Any], name: str | None, colour: str, dash: str = "solid"
    ) -> None:
        if pairs:
            path = np.array([[*pair, (np.nan, np.nan)] for pair in pairs], dtype=np.float32).reshape(-1, 2)
            line = {"color": colour, "width": 1.5, "dash": dash}
            self._add_trace(figure, path, name, mode="lines", line=line, opacity=0.6, hoverinfo="skip")

    def _dots(self, figure: go.Figure, rows: Sequence[int], name: str | None, **marker: object) -> None:
        """Draws the units at `rows`. If `name` is None, they are faint."""
        if rows:
            size = 11 if len(self.points) < CROWDED_FROM else 7 if len(self.points) < 5_000 else 4
            faint = {"color": GREY, "opacity": 0.3, "size": 0.75 * size}
            marker = (faint if name is None else {"opacity": 0.85, "size": size}) | marker
            texts = np.array([_hover(self.units[row].text) for row in rows], dtype=object)
            hover = {"customdata": np.array(rows), "hovertext": texts, "hoverinfo": "text"}
            self._add_trace(figure, self.points[list(rows)], name, mode="markers", marker=marker, **hover)

    def _add_trace(self, figure: go.Figure, points: Points, name: str | None, **style: object) -> None:
        scatter = go.Scattergl if len(self.points) >= WEBGL_FROM else go.Scatter
        figure.add_trace(scatter(x=points[:, 0], y=points[:, 1], name=name, showlegend=bool(name), **style))

    def _frame(self) -> go.Figure:
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        margin = np.maximum((high - low) / 16, 0.05)
        x, y = (
            {"range": [float(a), float(b)], "visible": False} for a, b in zip(low - margin, high + margin, strict=True)
        )
        legend = {"orientation": "h", "y": 1, "yanchor": "bottom", "itemsizing": "constant"}
        layout = {"xaxis": x, "yaxis": y, "legend": legend, "margin": {"l": 0, "r": 30, "t": 0, "b": 0}}
        behaviour = {"modebar": {"orientation": "v"}, "dragmode": "pan", "hovermode": "closest", "showlegend": True}
        return go.Figure(layout=layout | behaviour)


def _covered(dots: Points, caption: Points) -> NDArray[np.bool_]:
    """Which dots a caption would cover. The box is a little narrow, to leave out the caption's own dot."""
    return np.asarray((np.abs(dots - caption) < np.multiply(CAPTION_SIZE, (0.48, 0.5))).all(axis=1))


def _hover(text: str) -> str:
    text = masked(text)
    lines = [text] if len(text) <= 70 else HOVER_LINE.findall(shorten(text, 200))
    return "<br>".join(escape(line, quote=False) for line in lines)
