"""Choosing among a run's calls, and showing one with what its step stored."""

from collections.abc import Callable, Sequence

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.calls import reading
from memcore.fronts.dashboard.components import show_styled
from memcore.fronts.html.findings import by_version
from memcore.model.calls import Call
from memcore.services import provenance
from memcore.services.traces import TraceView

FILTERS: dict[str, tuple[str, Callable[[Call], object]]] = {
    "chat": ("Chat", lambda call: call.task != "embed"),
    "embeddings": ("Embeddings", lambda call: call.task == "embed"),
    "all": ("All", lambda _: True),
    "failed": ("Failed", lambda call: call.failure),
}


def filtered(calls: Sequence[Call]) -> list[Call]:
    """Draws the filter. Embeddings are left out at first, since a system may make dozens for each chat call."""
    is_mixed = len({call.task == "embed" for call in calls}) > 1
    labels = {name: label for name, (label, _) in FILTERS.items() if is_mixed or name in ("all", "failed")}
    _, matches = FILTERS[session.segments("only", labels, resets=["page", "call", "unit"])]
    return list(filter(matches, calls))


def chosen(trace: TraceView, matching: Sequence[Call]) -> Call | None:
    """The call that the URL names, or that made the unit that it names, or else the first. Turns to its page."""
    id, ids = st.query_params.get("call"), [call.id for call in matching]
    if not id and "unit" in st.query_params and (unit := trace.units_by_id().get(st.query_params["unit"])):
        id = provenance.call_behind(trace, unit)
    if id in ids[session.PAGE_SIZE :] and "page" not in st.query_params:
        session.set_parameters(page=ids.index(id) // session.PAGE_SIZE + 1)
    return trace.call(id or next(iter(ids), ""))


def detail(trace: TraceView, call: Call) -> None:
    with trace.lease():
        is_writing = call.task in provenance.WRITING_TASKS
        stored = trace.units(call.last_step, first=call.first_step) if is_writing else []
        flags = by_version(trace.findings(), trace.units_by_id(), trace.run.steps) if stored else {}
    wanted = st.query_params.get("unit")
    reply = reading.Layout(stored, wanted).nodes(call.reply)
    show_styled(
        "call",
        "call",
        run=trace.run,
        call=call,
        stored=sorted(stored, key=lambda unit: unit.id != wanted),
        wanted=wanted,
        flags=flags,
        messages=reading.by_role(call.data),
        nodes=reading.Layout().nodes,
        reply=reply,
        is_in_reply=any(node.has_mark("source") for node in reply),
    )
