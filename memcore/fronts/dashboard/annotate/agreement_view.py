"""The Agreement view: how well reviewers agree, with downloads of their labels."""

import json
from collections.abc import Callable

import streamlit as st

from memcore.analysis.review import agreement, cases, exchange
from memcore.analysis.review.checker import Checker
from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.annotate import selection
from memcore.fronts.dashboard.components import show
from memcore.model.labels import Queue
from memcore.services.review.reviews import Review
from memcore.services.traces import TraceView
from memcore.services.workspace import gold_file

MOST_PAIRS = 10


def report(trace: TraceView, queue: Queue | None) -> None:
    """Shows agreement on one queue or, if `queue` is None, on all of the run's labels."""
    review = Review(trace, session.reviewer())
    with trace.lease():
        queued = review.reviewers(queue)
        seen = cases.by_key(review.cases())
        found = [case for key, case in seen.items() if not queue or key in queued]
        checker = Checker.of(trace, [case.item for case in found])
        left_behind = review.count_left_behind()
    sample = agreement.sample(queue, queued, seen) if queue else []
    downloads = st.container()
    disputed = sorted((case for case in found if case.is_disputed), key=lambda case: not case.is_open)
    with session.paged(disputed, "disagreement", "open ones first", pager_from=1) as shown:
        show(
            "agreement",
            run=trace.run,
            queue=queue,
            cases=found,
            alpha=agreement.alpha(found),
            pairs=agreement.pairs(found),
            most_pairs=MOST_PAIRS,
            estimates=agreement.estimates(queue, sample, checker) if queue else [],
            sample=sample,
            queued=len(queued),
            kinds=selection.KINDS,
            disputed=shown,
            left_behind=left_behind,
            can_change=session.can_change(),
        )
    with downloads:  # drawn last, because a click is lost while the page is still rendering
        _downloads(trace)


def _downloads(trace: TraceView) -> None:
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Labels as CSV": ("labels.csv", lambda: exchange.to_csv(Review(trace).history())),
        "Labels as JSONL": ("labels.jsonl", lambda: exchange.to_jsonl(Review(trace).history())),
        "Settled labels as gold": ("gold.json", lambda: json.dumps(gold_file(trace), ensure_ascii=False, indent=1)),
    }
    with st.container(horizontal=True):
        for words, (name, make) in files.items():
            st.download_button(words, make, name, icon=":material/download:", type="tertiary", on_click="ignore")
