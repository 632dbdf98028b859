"""The scorecards and charts of the Errors page. The charts show no user text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import get_args

import plotly.graph_objects as go

from memcore.analysis.audit import lineage
from memcore.analysis.audit.scores import Score
from memcore.fronts.html.legend import CAUSES, KINDS, LOOKS
from memcore.model.findings import Finding, Source, Stage
from memcore.model.kinds import Kind
from memcore.model.units import Unit
from memcore.services.traces import TraceView

STAGES: tuple[Stage, ...] = get_args(Stage)
MOST_POINTS = 300
RATES: dict[Source, dict[str, tuple[str, tuple[str, ...]]]] = {
    "check": {
        "Extraction: memories flagged": ("support", ("flagged",)),
        "Updating: versions flagged": ("upkeep", ("flagged",)),
        "Answering: answers flagged": ("grounding", ("flagged",)),
    },
    "gold": {
        "Extraction: gold not fully stored": ("integrity", ("none", "partial")),
        "Updating: updates not correct": ("update", ("hallucination", "omission", "other")),
        "Answering: answers not correct": ("answer", ("hallucination", "omission")),
    },
}
Node = tuple[str, str]
"""A label, and the outcome whose colour it takes."""
EXTRACTED_WELL, KEPT_WELL = ("Extracted correctly", "added"), ("Updated correctly", "added")


@dataclass(frozen=True)
class Card:
    stage: Stage
    scores: dict[str, Score]
    kinds: list[tuple[Kind, int]]


def scorecards(scores: Sequence[Score], findings: Sequence[Finding]) -> list[Card]:
    return [
        Card(
            stage,
            {score.name: score for score in scores if score.stage == stage and score.category is None},
            Counter(finding.kind for finding in findings if finding.stage == stage).most_common(),
        )
        for stage in STAGES
    ]


def by_category(scores: Sequence[Score]) -> list[dict[str, dict[str, Score]]]:
    """Two tables, of memory types and of question types. Each has a row of scores by name for each type."""
    tables: dict[bool, dict[str, dict[str, Score]]] = {False: {}, True: {}}
    for score in scores:
        if score.category:
            tables[score.stage == "answering"].setdefault(score.category, {})[score.name] = score
    return [table for table in tables.values() if table]


def flow_figure(findings: Sequence[Finding], trace: TraceView, source: Source) -> go.Figure | None:
    """Traces each finding of the checks forward to the answers or, against gold, each wrong answer to its cause."""
    if source == "gold":
        paths = [_path_of_answer(finding) for finding in findings if finding.cause]
    else:
        units, last_used = trace.units_by_id(), trace.last_used()
        paths = [
            _path_of_fault(finding, units, last_used)
            for finding in findings
            if finding.kind != "tainted_answer" and not finding.is_note
        ]
    if not paths:
        return None
    links = Counter(link for path in paths for link in pairwise(enumerate(path)))
    counts = Counter(node for path in paths for node in enumerate(path))
    nodes = list(counts)
    sankey = go.Sankey(
        node={
            "label": [f"{label} ({counts[column, (label, outcome)]})" for column, (label, outcome) in nodes],
            "color": [LOOKS[outcome].colour for _, (_, outcome) in nodes],
            "pad": 16,
            "thickness": 14,
            "line": {"width": 0},
            "hoverinfo": "skip",
        },
        link={
            "source": [nodes.index(start) for start, _ in links],
            "target": [nodes.index(end) for _, end in links],
            "value": list(links.values()),
            "color": "rgba(134, 140, 153, 0.22)",
        },
        valueformat="d",
        textfont={"size": 13, "shadow": "none"},
    )
    figure = go.Figure(sankey)
    for x, stage, anchor in zip((0, 0.5, 1), STAGES, ("left", "center", "right"), strict=True):
        figure.add_annotation(
            text=f"<b>{stage.capitalize()}</b>", x=x, y=1, xanchor=anchor, yanchor="bottom", yshift=6, showarrow=False
        )
    return figure.update_layout(height=360, margin={"l": 4, "r": 4, "t": 30, "b": 12})


def _path_of_fault(finding: Finding, units: Mapping[str, Unit], last_used: Mapping[str, int]) -> list[Node]:
    own = (KINDS[finding.kind].label.capitalize(), KINDS[finding.kind].outcome)
    if finding.stage == "answering":
        return [EXTRACTED_WELL, KEPT_WELL, own]
    if finding.version is None:
        return [own, ("Not in memory", "dropped"), ("In no answer", "dropped")]
    carriers = lineage.carriers(units, finding.version)
    is_used = any(last_used.get(unit.id, 0) >= finding.step for unit in carriers)
    end = ("Used by an answer", "hallucinated") if is_used else ("In no answer", "dropped")
    if finding.stage == "updating":
        return [EXTRACTED_WELL, own, end]
    is_live = units[finding.version].status == "live"
    fate = ("Merged into another", "merged") if carriers[1:] else ("Still live" if is_live else "Replaced", "updated")
    return [own, fate, end]


def _path_of_answer(finding: Finding) -> list[Node]:
    assert finding.cause
    cause = CAUSES[finding.cause]
    own = (cause.label, "omitted")
    if cause.stage == "extraction":
        return [own, ("Not in memory as said", "dropped"), ("Could not be answered", "dropped")]
    if cause.stage == "updating":
        return [EXTRACTED_WELL, own, ("Could not be answered", "dropped")]
    return [EXTRACTED_WELL, KEPT_WELL, own]


def rates_figure(verdicts: Sequence[tuple[str, int, str]], source: Source) -> go.Figure:
    """At each step, the share of the items so far that went wrong. Each verdict is (measure, step, verdict)."""
    figure = go.Figure()
    for (name, (measure, bad)), outcome in zip(RATES[source].items(), ("added", "updated", "asked"), strict=True):
        items = [(step, verdict) for of, step, verdict in verdicts if of == measure]
        wrong = accumulate(int(verdict in bad) for _, verdict in items)
        shares = {step: count / seen for seen, ((step, _), count) in enumerate(zip(items, wrong, strict=True), 1)}
        if points := list(shares.items())[:: -(len(shares) // MOST_POINTS + 1)]:
            steps, values = zip(*reversed(points), strict=True)
            line = {"color": LOOKS[outcome].colour, "width": 2}
            figure.add_scatter(x=steps, y=values, name=name, mode="lines" if len(steps) > 1 else "markers", line=line)
    return figure.update_layout(
        height=360,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        hovermode="x unified",
        showlegend=True,
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        xaxis={"title": "Step", "fixedrange": True},
        yaxis={"tickformat": ".0%", "rangemode": "tozero", "fixedrange": True},
    )
