"""What a page is showing. That state is kept only in the URL, so every view can be shared."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from urllib.parse import urlsplit

import streamlit as st

from memcore.fronts.dashboard.components import page_path, show, show_error
from memcore.fronts.dashboard.url import set_parameters as set_parameters
from memcore.fronts.html import masking
from memcore.fronts.html import units as unit_views
from memcore.fronts.html.masking import masked
from memcore.fronts.html.naming import run_labels
from memcore.fronts.http.access import served_workspace
from memcore.fronts.http.gate import REVIEWER, reviewer_in
from memcore.model.calls import Endpoint
from memcore.model.errors import InputError
from memcore.model.listing import Listing
from memcore.model.projects import DEFAULT_PROJECT
from memcore.model.run import Run
from memcore.model.text import format_day, plural
from memcore.model.units import Brief
from memcore.services.catalogue import Catalogue
from memcore.services.traces import TraceView
from memcore.services.workspace import Workspace, with_endpoint

PAGE_SIZE = 50
MOST_OPTIONS = 1_000
MOST_RUNS = 200
MOST_MATCHES = 10
Item = TypeVar("Item")


def mark_admitted() -> None:
    st.session_state["admitted"] = True


def workspace() -> Workspace:
    """Stops the page unless it was reached through `app.py`. A page script that is run alone has no sign-in check."""
    if not st.session_state.get("admitted"):
        st.error('Start MemLens with "memlens", or with "streamlit run app.py".')
        st.stop()
    return with_endpoint(served_workspace(), st.session_state.get("endpoint", Endpoint()))


def reviewer() -> str | None:
    return reviewer_in(st.context.headers.get(REVIEWER))


def can_change() -> bool:
    return not catalogue().read_only


def catalogue() -> Catalogue:
    return Catalogue(workspace())


def bound(name: str, value: object, *, resets: Sequence[str] = ()) -> dict[str, Any]:
    """Arguments for a widget that shows `value`, and writes a change to the URL parameter `name`."""
    key = f"url_{name}"
    st.session_state[key] = value

    def write() -> None:
        set_parameters(**dict.fromkeys(resets), **{name: st.session_state[key]})

    return {"key": key, "on_change": write}


def choice(name: str, options: Collection[str], default: str | None = None) -> str | None:
    value = st.query_params.get(name)
    return value if value in options else default


def warn_if_unknown(name: str, options: Collection[str], warning: str) -> None:
    """Warns if the URL parameter `name` is stale, for cases where a silent fallback would mislead."""
    if name in st.query_params and st.query_params[name] not in options:
        st.toast(warning, icon=":material/warning:", duration="long")


def segments(name: str, labels: Mapping[str, str], *, resets: Sequence[str] = ()) -> str:
    """Draws a switch for the URL parameter `name`. The first option is the default."""
    value = choice(name, labels) or next(iter(labels))
    options: dict[str, Any] = {"required": True, "label_visibility": "collapsed", **bound(name, value, resets=resets)}
    st.segmented_control(name.capitalize(), list(labels), format_func=labels.__getitem__, **options)
    return value


def dropdown(
    label: str, name: str, value: str | None, options: Mapping[str, str], *, resets: Sequence[str] = (), **look: Any
) -> None:
    """Draws a selectbox for the URL parameter `name`. It can be cleared only if it has a placeholder."""
    index, binding = None if look.get("placeholder") else 0, bound(name, value, resets=resets)
    st.selectbox(label, options, index, options.__getitem__, label_visibility="collapsed", **look, **binding)


def search_box(placeholder: str = "Search", *, resets: Sequence[str] = ("page",), **look: Any) -> str:
    """Draws a text field for the URL parameter "search", and returns its value."""
    words = st.query_params.get("search", "")
    binding = bound("search", words, resets=resets)
    st.text_input("Search", placeholder=placeholder, label_visibility="collapsed", **look, **binding)
    return words


def number(name: str, lowest: int, highest: int, default: int) -> int:
    try:
        return max(lowest, min(highest, int(st.query_params[name])))
    except (KeyError, ValueError):
        return default


def pick_run(*, include_empty: bool = False) -> TraceView:
    """Draws the run selector. If there is no run to show, it says what to do and stops the page."""
    runs, wanted = catalogue(), st.query_params.get("run")
    with runs.lease():
        # The navigation bar clears the URL, so the session carries the run from page to page.
        found = [
            run for run in runs.find([wanted or st.session_state.get("last_run", "")]) if run.steps or include_empty
        ]
        if not found and not wanted:
            found = runs.newest(1, first_of=st.session_state.get("last_project"), with_empty=include_empty)
        offered = runs.newest(MOST_RUNS, first_of=found[0].project, with_empty=include_empty) if found else []
    if not found:
        if wanted:
            show_error(InputError("The run in this link was deleted, has no steps yet, or is in another database."))
        st.page_link(page_path("runs"), label="Choose or add a conversation on Runs", icon=":material/arrow_forward:")
        st.stop()
    [run] = found
    st.session_state["last_run"] = run.id
    if run.project != DEFAULT_PROJECT:
        st.session_state["last_project"] = run.project
    if not wanted:
        set_parameters(run=run.id)
    _run_selector(run, offered)
    masking.include_secrets_of(trace := runs.open(run))
    return trace


def _run_selector(run: Run, offered: list[Run]) -> None:
    labels = run_labels(offered if any(other.id == run.id for other in offered) else [run, *offered])
    others = [name for name in st.query_params if name != "run"]
    if len(offered) < MOST_RUNS:
        dropdown("Run", "run", run.id, labels, resets=others)
        return
    with st.container(horizontal=True, gap="xsmall"):
        dropdown("Run", "run", run.id, labels, resets=others)
        with st.popover("Find", key=f"find-{run.id}", help=f"The list has only the newest {MOST_RUNS} runs."):
            words = st.text_input("Search all the runs", placeholder="A user, a project or a run's id", width=340)
            if words := words.strip():
                matches = catalogue().page(Listing(words=words, column="name"), 0, MOST_MATCHES + 1)
                page = urlsplit(st.context.url or "").path.rpartition("/")[2] or "replay"
                show("run_matches", labels=run_labels(matches), most=MOST_MATCHES, page=page, words=words)


def pick_run_and_step() -> tuple[TraceView, int]:
    run_column, step_column = st.columns([2, 5], gap="medium", vertical_alignment="center")
    with run_column:
        trace = pick_run()
    last = trace.run.steps
    step = number("step", 0, last, default=last)
    day = trace.day(step)
    with step_column, st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        st.slider("As of step", 0, last, label_visibility="collapsed", **bound("step", step, resets=["page"]))
        st.text(f"As of step {step:,} of {last:,}" + (f", {format_day(day)}" if day else ""), width=290)
    return trace, step


def pick_unit(units: Sequence[Brief], label: str) -> str | None:
    """A selectbox is slow with thousands of options, so a search then narrows them first."""
    texts = {unit.id: unit.text for unit in units}
    chosen, offered = choice("unit", texts), list(texts)
    if len(units) > MOST_OPTIONS:
        words = st.text_input("Words", placeholder=f"Search the {len(units):,} units", label_visibility="collapsed")
        offered = list(dict.fromkeys(filter(None, [chosen, *unit_views.select(units, words)[:MOST_OPTIONS]])))
    hint = "Type some of its words" if len(offered) == len(units) else "Then choose one"
    dropdown(label, "unit", chosen, {id: f"{masked(texts[id])} ({id})" for id in offered}, placeholder=hint)
    return chosen


@contextmanager
def paged(
    items: Sequence[Item], noun: str, order: str, *, pager_from: int = 0, **look: Any
) -> Iterator[Sequence[Item]]:
    """Yields the current page of `items`, inside a container. A pager follows, given at least `pager_from` items."""
    box = st.container(**look)
    shown = page_of(items, noun, order) if len(items) >= pager_from else items
    with box:
        yield shown


def page_of(items: Sequence[Item], noun: str, order: str, size: int = PAGE_SIZE) -> Sequence[Item]:
    """Draws a count of `items` and their pager, and returns those on the current page."""
    first = pager(len(items), noun, order, size)
    return items[first : first + size]


def pager(count: int, noun: str, order: str, size: int = PAGE_SIZE) -> int:
    """Draws a count and its pager, and returns the position of the current page's first item."""
    pages = max(1, math.ceil(count / size))
    page = number("page", 1, pages, default=1)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"{plural(count, noun)}, {order}")
        if pages > 1:
            # Not through `bound`: this widget always has a default, and Streamlit warns if its state is set too.
            key = f"page-{page}-of-{pages}"
            st.pagination(pages, default=page, key=key, on_change=lambda: set_parameters(page=st.session_state[key]))
    return (page - 1) * size
