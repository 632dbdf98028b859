"""Choosing among the memory systems that the server was started with. A visitor can name no other."""

from functools import cache

import streamlit as st

from memcore.fronts.dashboard import session
from memcore.fronts.dashboard.components import show
from memcore.fronts.http.access import served_workspace
from memcore.model.run import Run
from memcore.model.systems import System
from memcore.services.workspace import methods_of, permits_of

OURS = "MemLens's own pipeline"
HOW_TO_NAME_ONE = "To use Mem0, LangMem or a system of your own, start the server with it: `memlens --system mem0`."
BATCH_HELP = "The system is given this many messages at a time, and never more than a session."


def named() -> dict[str, System]:
    return permits_of(session.workspace()).named


def may_run(run: Run) -> bool:
    """Whether this server can make more steps of the run."""
    return not run.settings.system or permits_of(session.workspace()).allows(run.settings.system)


def show_why_not(run: Run) -> None:
    show("system_not_named", system=run.settings.system)


@cache
def methods(system: System) -> frozenset[str]:
    """Cached, since finding them out may mean starting the system's process."""
    return methods_of(served_workspace(), system)


def pick() -> System | None:
    """Draws the choice for a new run. Returns None for our own pipeline."""
    if not (systems := named()):
        st.caption(HOW_TO_NAME_ONE)
        return None
    titles = {"": OURS} | {id: system.title for id, system in systems.items()}
    with st.container(horizontal=True):
        chosen = st.selectbox("Memory system", titles, format_func=titles.__getitem__)
        return _with_batch(systems[chosen], None) if chosen else None


def pick_for_fork(run: Run) -> System:
    """Draws the choice, which starts at a system other than the run's own, if there is one."""
    systems, own = named(), run.settings.system
    others = [id for id in systems if not own or id != own.id]
    chosen = session.choice("system", systems) or next(iter(others or systems))
    with st.container(horizontal=True):
        st.selectbox(
            "Memory system", systems, format_func=lambda id: systems[id].title, **session.bound("system", chosen)
        )
        return _with_batch(systems[chosen], own.batch if own else None)


def _with_batch(system: System, before: int | None) -> System:
    # A field with a default cannot be emptied, so the earlier value is set as its state.
    st.session_state.setdefault(key := f"batch-{before}", before)
    batch = st.number_input("Messages per call", 1, value=None, placeholder="A session", help=BATCH_HELP, key=key)
    return system.model_copy(update={"batch": batch})
