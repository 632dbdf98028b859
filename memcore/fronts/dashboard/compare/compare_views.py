"""The views of the Compare page."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from memcore.analysis.compare import memories, sweeps
from memcore.analysis.compare.comparison import Comparison
from memcore.analysis.compare.sweeps import Point
from memcore.fronts.dashboard import llm_form, session, work
from memcore.fronts.dashboard.compare import kept_answers
from memcore.fronts.dashboard.components import chart, show, show_link
from memcore.fronts.html.legend import LOOKS, SCORE_TITLES
from memcore.fronts.html.naming import run_labels
from memcore.model.run import Run
from memcore.services.traces import TraceView
from memcore.services.workspace import start_fork

PICKER_WIDTH = 310
ONLY = {"all": "All", "both": "Worded differently", "first": "Only before", "second": "Only after"}
SWEPT = {
    "gate": "The gate is the lowest score, from 0 to 1, that a fact needs to be stored. A higher one stores less.",
    "budget": "The budget is how many tokens of memory an answer may read.",
}
AGAINST_GOLD = ("answer_correct", "recall")
WITHOUT_GOLD = ("answering_flagged", "extraction_flagged")


def pick_runs(*, with_base: bool) -> tuple[TraceView, Run | None]:
    """Draws the pickers in the order of the columns. The run after is picked first, since the other depends on it."""
    before = st.container(horizontal=True, vertical_alignment="center", width="content") if with_base else None
    if before:
        st.text("After")
    with st.container(width=PICKER_WIDTH):
        trace = session.pick_run(include_empty=True)
    if not before:
        return trace, None
    with before:
        return trace, _pick_base(trace.run)


def _pick_base(run: Run) -> Run | None:
    """Draws the choice of a run to compare with. The default is the parent, or the newest run of the conversation."""
    with (catalogue := session.catalogue()).lease():
        near = [*catalogue.family(run)[::-1], *catalogue.named(run.conversation)[::-1][: session.MOST_RUNS]]
        near += catalogue.find([st.query_params.get("base", "")])
        near += catalogue.newest(session.MOST_RUNS, first_of=run.project)
    runs = list({other.id: other for other in near}.values())
    others, labels = {other.id: other for other in runs if other.id != run.id}, run_labels(runs)
    session.warn_if_unknown("base", others, "The run to compare with is gone, so another is shown.")
    related = [id for id, other in others.items() if other.is_kin_to(run)]
    related += [id for id, other in others.items() if other.conversation == run.conversation]
    chosen = session.choice("base", others, default=run.parent if run.parent in others else next(iter(related), None))
    st.text("Before")
    names = {id: labels[id] for id in others}
    session.dropdown(
        "Before", "base", chosen, names, resets=["judge", "page"], placeholder="Choose a run", width=PICKER_WIDTH
    )
    return others.get(chosen or "")


def nothing_to_compare(run: Run) -> None:
    st.info("Choose another run of the same dialogue, or make one by changing something in this one.")
    if session.can_change():
        show_link("Fork this run →", "fork", run=run.id)


def summary(comparison: Comparison) -> None:
    first, second = comparison.sides
    if unaudited := [side.run for side in comparison.sides if not side.run.audited and not comparison.judge]:
        work.offer_audit(unaudited[0])
    elif old := [side.run for side in comparison.sides if side.run.has_an_old_audit]:
        differ = "The two runs were audited by different versions of the local judge, which cannot be compared."
        work.offer_audit(old[0], differ if first.run.judge_version != second.run.judge_version else None)
    if comparison.judges[1:]:
        st.selectbox("Judge", comparison.judges, width=300, **session.bound("judge", comparison.judge))
    comparison, asking = kept_answers.begin(comparison)
    shared: dict[str, Any] = {"comparison": comparison, "first": first.run, "second": second.run}
    divergence = comparison.divergence and [
        memories.outcomes(side.whole)[step] for side, step in zip(comparison.sides, comparison.divergence, strict=True)
    ]
    names = run_labels([first.run, second.run])
    view = st.query_params.to_dict()
    show("comparison", names=names, divergence=divergence, is_asking=bool(asking), view=view, **shared)
    left, right = st.columns([5, 4], gap="large")
    answers = session.paged(comparison.answers, "answer", "broken ones first", pager_from=session.PAGE_SIZE + 1)
    kept_box = left.container() if asking or comparison.kept else None
    with left, answers as shown:
        show("compared_answers", shown=shown, has_kept=bool(kept_box), **shared)
    with right:
        show("compared_scores", **shared)
    if kept_box:
        with kept_box:
            if asking:
                kept_answers.finish(asking)
            show("kept_answers", **shared)


def units(comparison: Comparison) -> None:
    only = session.segments("only", ONLY, resets=["page"])
    differences = [each for each in comparison.units if only in ("all", each.side)]
    order = "among the units that are live at the end"
    with session.paged(differences, "difference", order, height=640, border=False) as shown:
        show("compared_units", shown=shown, first=comparison.sides[0].run, second=comparison.sides[1].run)


def sweep(trace: TraceView) -> None:
    run = trace.run
    with st.container(horizontal=True, vertical_alignment="center"):
        setting = session.segments("setting", {name: name.capitalize() for name in sweeps.USUAL_VALUES})
        usual = " ".join(map(str, sweeps.USUAL_VALUES[setting]))
        values = st.text_input("Values", usual, key=f"values-{setting}", label_visibility="collapsed", width=300)
        if st.button("Sweep", type="primary", icon=":material/play_arrow:", disabled=not session.can_change()):
            workspace, wanted = session.workspace(), sweeps.variants(trace, setting, values.replace(",", " ").split())
            work.finish(workspace, [run, *(start_fork(workspace, run.id, None, None, each) for each in wanted)])
    st.caption(f"{SWEPT[setting]} Each value makes a fork, which is audited. A chart then plots quality against size.")
    llm_form.connection(run)
    work.show_jobs()
    if (points := sweeps.points(trace, setting))[1:]:
        plot, table = st.columns([3, 2], gap="large")
        with plot:
            chart(_sweep_figure(points, setting))
        with table:
            show("sweep", run=run, points=points, setting=setting, qualities=_qualities(points))


def _qualities(points: Sequence[Point]) -> list[str]:
    """The scores to show: those against gold, if there is any."""
    shared = set.intersection(*(set(point.scores) for point in points))
    return [name for name in AGAINST_GOLD if name in shared] or [name for name in WITHOUT_GOLD if name in shared]


def _sweep_figure(points: Sequence[Point], setting: str) -> go.Figure:
    by_memory = setting == "gate"
    sizes = [point.memory_tokens if by_memory else point.context_tokens or 0 for point in points]
    figure = go.Figure()
    for name, look in zip(_qualities(points), ("asked", "added"), strict=False):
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
