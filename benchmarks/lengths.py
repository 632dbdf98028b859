"""Draws answer accuracy against the length of a generated history, as graded by the local judge.

python -m benchmarks.lengths FOLDER PICTURE.png

This is a stress test: our pipeline's rules were written with the generator's wording in view. FOLDER is where
benchmarks.speed keeps its runs. The shortest histories have few questions, so several seeds are pooled.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean

import plotly.graph_objects as go

from benchmarks.fixtures import Fixtures
from memcore.analysis.audit import grading
from memcore.analysis.audit.judge import Judge
from memcore.services.workspace import open_trace
from tests.browser.harness import chromium

SEEDS = {10_000: 5, 100_000: 1, 1_000_000: 1}
ALL = "All"


def accuracy(fixtures: Fixtures, tokens: int) -> dict[str, float]:
    marks = defaultdict(list)
    for seed in range(SEEDS[tokens]):
        trace = open_trace(fixtures.long_runs, fixtures.replayed(tokens, seed).id)
        answers, golds = trace.answers(), trace.gold().answers
        attempts = [grading.Attempt.of(answers[gold.question], gold) for gold in golds]
        for gold, grade in zip(golds, grading.grade(attempts, Judge()), strict=True):
            for kind in (ALL, gold.category):
                marks[kind].append(grade.verdict == "correct")
    return {kind: round(fmean(some), 3) for kind, some in sorted(marks.items())}


def plot(figures: dict[int, dict[str, float]], to: str) -> None:
    layout = {"template": "plotly_white", "width": 760, "height": 340, "margin": {"l": 60, "r": 0, "t": 10, "b": 50}}
    figure = go.Figure(layout=layout)
    for kind in next(iter(figures.values())):
        line = {"color": "black", "width": 4} if kind == ALL else {"width": 1.5}
        figure.add_scatter(x=list(figures), y=[each[kind] for each in figures.values()], name=kind, line=line)
    figure.update_xaxes(type="log", title="Tokens of history", tickvals=list(figures), tickformat=",")
    figure.update_yaxes(title="Answers correct", tickformat=".0%", range=[0, 1])
    with chromium() as browser, browser.new_page() as page:
        page.set_content(figure.to_html(config={"staticPlot": True}))
        page.locator(".js-plotly-plot").screenshot(path=to)


def main(folder: str, picture: str) -> None:
    figures = {tokens: accuracy(Fixtures(Path(folder)), tokens) for tokens in SEEDS}
    print(json.dumps(figures))
    plot(figures, picture)


if __name__ == "__main__":
    main(*sys.argv[1:])
