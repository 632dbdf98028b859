"""The list of repairs, and its downloads."""

from collections.abc import Callable, Iterable
from typing import cast

import streamlit as st

from memcore.fronts.dashboard import components, session
from memcore.fronts.html import legend, masking
from memcore.fronts.html.markup import render
from memcore.fronts.html.segments import Segment, highlight
from memcore.language import secrets
from memcore.model.labels import Opinion
from memcore.model.repairs import Repair, State
from memcore.services.projects import repairs
from memcore.services.projects.project import Project
from memcore.services.projects.repairs import Explained, Quote, Repairs

VIEWS: dict[State, str] = {
    "review": "To review",
    "confirmed": "Confirmed",
    "applied": "Applied",
    "returned": "Came back",
    "rejected": "Rejected",
}
AROUND = 90
"""How many characters of a message are shown on each side of the evidence."""


def listing(project: Project) -> None:
    reviewer, view = session.reviewer(), cast(State, session.choice("view", VIEWS, "review"))
    start = session.number("start", 0, 10**9, default=0)
    with session.catalogue().lease():
        found = Repairs(project, blind=True, reviewer=reviewer)
        shown, counts = found.page(view, start, session.PAGE_SIZE)
        if start and not shown:  # others have reviewed the rest since the link was made
            shown, counts = found.page(view, start := 0, session.PAGE_SIZE)
        explained = found.explain(shown)
    _mask_secrets_of(shown)
    can_decide = session.can_change() and view in ("review", "confirmed", "rejected")
    html = render(
        "repairs",
        rows=[_row(each, reviewer) for each in explained],
        scope=project.scope.model_dump(mode="json", exclude_none=True),
        views=VIEWS,
        view=view,
        counts=counts,
        start=start,
        wanted=st.query_params.get("memory"),
        size=session.PAGE_SIZE,
        reviewer=reviewer,
        can_decide=can_decide,
    )
    components.repairs(html, project.name, reviewer if session.can_change() else None)


def downloads(project: Project) -> None:
    """The file is made on a click, so it has the decisions that were saved since the page was drawn."""
    reviewer = session.reviewer()

    def button(label: str, suffix: str, write: Callable[[Iterable[Repair]], bytes]) -> None:
        st.download_button(
            label,
            lambda: write(Repairs(project, blind=True, reviewer=reviewer).to_export()),
            f"repairs.{suffix}",
            on_click="ignore",
            icon=":material/download:",
        )

    button("Confirmed as JSONL", "jsonl", repairs.to_jsonl)
    button("CSV", "csv", repairs.to_csv)


def _mask_secrets_of(shown: Iterable[Repair]) -> None:
    """A memory may reveal that a word in the dialogue is a password."""
    for text in (each.memory.text for each in shown):
        masking.include_secrets(text[start:end] for start, end, _ in secrets.find(text))


def _row(explained: Explained, reviewer: str | None) -> dict[str, object]:
    repair, memory = explained.repair, explained.repair.memory
    own = (each for each in explained.labels if each.decision and each.is_by(reviewer))
    standing = next((label for label in own if label.item == explained.item.key), None)
    outcome = legend.KINDS[repair.kind].outcome if repair.kind else "doubtful"
    return {
        "repair": repair,
        "outcome": outcome,
        "applied_at": explained.applied_at,
        "was": highlight(memory.text, ((*words, f"fault {outcome}") for words in explained.words)),
        "quotes": [(quote, _excerpt(quote)) for quote in explained.quotes],
        "labels": explained.labels if repair.state == "review" else (),
        "decisions": {
            "run": memory.run,
            "address": explained.item.address,
            "key": explained.item.key,
            "accept": repair.acceptance().opinion(),
            "undo": (standing or Opinion(verdict="withdrawn", decision=True)).opinion(),
        },
    }


def _excerpt(quote: Quote) -> list[Segment]:
    """The text is masked whole, since a secret that was cut short might no longer look like one."""
    text, windows = masking.masked(quote.text), list[list[int]]()
    for start, end in sorted(quote.spans):
        first, last = max(0, start - AROUND), min(end, start + 3 * AROUND) + AROUND
        if windows and first <= windows[-1][1]:
            windows[-1][1] = max(windows[-1][1], last)
        else:
            windows.append([first, last])
    segments = [Segment("…" * (windows[0][0] > 0))]
    for first, last in windows:
        marks = [(max(0, start - first), max(0, end - first), "source") for start, end in quote.spans]
        segments += [*highlight(text[first:last], marks), Segment("…" * (last < len(text)))]
    return segments
