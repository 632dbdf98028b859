"""The Agreement view: how well reviewers agree, with downloads of their labels."""

import json
from collections.abc import Callable

import streamlit as st

from memcore.analysis.review import agreement
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate import selection
from memcore.fronts.dashboard.annotate.subject import Subject, runs_shown
from memcore.fronts.dashboard.components import show
from memcore.model.labels import Queue
from memcore.services.review import label_files
from memcore.services.review.project_reviews import ProjectReview
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView
from memcore.services.workspace import gold_file

MOST_PAIRS = 10


def report(subject: Subject, queue: Queue | None) -> None:
    """Shows agreement on one queue or, if `queue` is None, on all the labels of the run or the project."""
    pool, catalogue = subject.pool, session.catalogue()
    with catalogue.lease():
        labelled = list(pool.labelled(queue).values())
        rate = pool.corrected_rate(queue) if isinstance(pool, ProjectReview) else None
        sampled = rate.queue if rate else queue
        if not sampled and isinstance(pool, ProjectReview):
            sampled = pool.newest_random_queue()
        sample = pool.sample(sampled) if sampled else None
        left_behind = pool.count_left_behind() if isinstance(pool, Review) else 0
    found = [each.case for each in labelled]
    downloads = st.container()
    disputed = sorted((each for each in labelled if each.case.is_disputed), key=lambda each: not each.case.is_open)
    with session.paged(disputed, "disagreement", "open ones first", pager_from=1) as shown:
        gaps = sample.first_gaps if sample else []
        runs = runs_shown([each.run for each in shown] + [gap.run for gap in gaps])
        show(
            "agreement",
            subject=subject,
            queue=queue,
            cases=found,
            users=len({each.user for each in labelled}),
            alpha=agreement.alpha(found),
            pairs=agreement.pairs(found),
            most_pairs=MOST_PAIRS,
            sample=sample,
            rate=rate,
            kinds=selection.KINDS,
            disputed=shown,
            runs=runs,
            left_behind=left_behind,
            can_change=session.can_change(),
        )
    with downloads:  # drawn last, because a click is lost while the page is still rendering
        _downloads(subject, queue)


def _downloads(subject: Subject, queue: Queue | None) -> None:
    source, pool, workspace = subject.source, subject.pool, session.workspace()

    def gold() -> str:
        if isinstance(source, TraceView):
            return json.dumps(next(pool.gold_files(queue), None) or gold_file(source), ensure_ascii=False, indent=1)
        return "".join(json.dumps(file, ensure_ascii=False) + "\n" for file in pool.gold_files(queue))

    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Labels as CSV": ("labels.csv", lambda: label_files.write(workspace, pool.history(queue), "csv")),
        "Labels as JSONL": ("labels.jsonl", lambda: label_files.write(workspace, pool.history(queue), "jsonl")),
        "Settled labels as gold": ("gold.json" if isinstance(source, TraceView) else "gold.jsonl", gold),
    }
    with st.container(horizontal=True):
        for words, (name, make) in files.items():
            st.download_button(words, make, name, icon=":material/download:", type="tertiary", on_click="ignore")
