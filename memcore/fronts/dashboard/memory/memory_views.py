"""The two halves of the Memory page: the units, and the one that is chosen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from memcore.analysis.audit import lineage
from memcore.fronts.dashboard import map_view, session, space_views
from memcore.fronts.dashboard.components import chart, show, show_link
from memcore.fronts.dashboard.maps import COLOURINGS, Map
from memcore.fronts.dashboard.memory.charts import importance_figure
from memcore.fronts.dashboard.unit_filter import UnitFilter
from memcore.fronts.html import calls
from memcore.fronts.html import findings as finding_views
from memcore.fronts.html import units as unit_views
from memcore.fronts.html.legend import STATUS_WORDS
from memcore.model.findings import Finding
from memcore.model.importance import Importance
from memcore.model.units import Unit
from memcore.services import provenance
from memcore.services.traces import TraceView

STATUSES = {"live": STATUS_WORDS["live"], "flagged": "Flagged", **STATUS_WORDS, "all": "All"}
HEIGHT = 540
MOST_ENDED_SHOWN = 3


@dataclass(frozen=True)
class MemoryView:
    trace: TraceView
    step: int
    units: Mapping[str, Unit]
    flags: Mapping[str, Sequence[Finding]]

    def filters(self) -> list[str]:
        """Draws the filters, and returns the ids of the units that match."""
        search, people = session.search_box(), {name: name for name in self.trace.people()}
        status, person = session.choice("status", STATUSES, default="live"), session.choice("person", people)
        session.dropdown("Person", "person", person, people, resets=["page"], placeholder="Anyone", width=170)
        session.dropdown("Status", "status", status, STATUSES, resets=["page"], width=150)
        chosen = UnitFilter(status or "live", person, st.query_params.get("picked"))
        return unit_views.select(chosen.apply(self.trace, self.step, self.units, self.flags), search)

    def links(self, found: Sequence[str]) -> None:
        view = st.query_params.to_dict()
        if found and session.can_change():
            filters = {name: view[name] for name in ("search", "person", "status", "step", "picked") if name in view}
            address = {"run": self.trace.run.id, "view": "queues", "items": "unit,update", "status": "live"} | filters
            show_link("Annotate these →", "annotate", **address)
        if "picked" in view:
            show_link("Clear the selection", "memory", **view | {"picked": None})

    def ended_matches(self, found: Sequence[str]) -> None:
        """A search of the live units says so if a replaced or removed fact matches, since it may be the one wanted."""
        view = st.query_params.to_dict()
        if not view.get("search", "").strip() or session.choice("status", STATUSES, default="live") != "live":
            return
        chosen = UnitFilter("all", session.choice("person", self.trace.people()), view.get("picked"))
        units = chosen.apply(self.trace, self.step, self.units, self.flags)
        if ids := unit_views.select([u for u in units if u.status in ("superseded", "pruned")], view["search"]):
            shown = [self.units[id] for id in ids[:MOST_ENDED_SHOWN]]
            show("ended_matches", shown=shown, count=len(ids), has_live=bool(found), view=view)

    def listing(self, found: Sequence[str], height: int = HEIGHT) -> None:
        view = st.query_params.to_dict()
        with session.paged(found, "unit", "in the lasso" if "picked" in view else "newest first", height=height) as ids:
            shown = [self.units[id] for id in ids]
            show("unit_list", run=self.trace.run, shown=shown, flags=self.flags, chosen=view.get("unit"), view=view)

    def map(self, found: Sequence[str]) -> None:
        colouring, chosen = session.segments("colour", COLOURINGS), st.query_params.get("unit")
        figure = partial(Map.of_memory, colouring=colouring, flags=self.flags, wanted=set(found), chosen=chosen)
        map_view.draw(self.trace, self.step, figure, height=HEIGHT - 40)

    def history(self, unit: Unit) -> None:
        trace, run = self.trace, self.trace.run
        with trace.lease():
            entries = unit_views.history(trace, unit, self.units)
            made_by = calls.addresses(trace, [entry.unit for entry in entries])
            faults = finding_views.show_all(trace, self.flags.get(unit.id, []), self.units)
            reach = provenance.reach(trace, trace.units_by_id(), unit.id) if faults else None
            events = trace.importance_events(last=self.step, versions=lineage.merged_into(self.units, [unit.id]))
            standing = Importance(events).standing(unit.id)
            today = trace.day(unit.ending.step if unit.ending else self.step)
        if session.can_change() and (self.step == run.steps or not run.space):
            is_newest = unit == unit_views.versions_of(unit, self.units)[-1]
            space_views.unit_actions(run, unit, standing.pinned, is_newest)
        details: dict[str, Any] = {"entries": entries, "findings": faults, "reach": reach, "made_by": made_by}
        show("unit_history", run=run, unit=unit, units=self.units, view=st.query_params.to_dict(), **details)
        if today and standing.days and run.as_of(unit.version.step).can_consolidate:
            st.markdown("**Importance** fades with time, and returns when the fact is said again or used.")
            chart(importance_figure(unit, standing, run.as_of(self.step).settings, today))
