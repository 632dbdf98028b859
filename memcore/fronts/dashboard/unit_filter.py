"""The filters on units that Memory and Annotate share."""

from collections.abc import Collection
from dataclasses import dataclass

from memcore.fronts.dashboard import picking
from memcore.model.units import Brief
from memcore.services.traces import TraceView


@dataclass(frozen=True)
class UnitFilter:
    status: str = "all"
    """A unit's status, "flagged" or "all"."""
    person: str | None = None
    picked: str | None = None
    """Versions from a lasso on the map, encoded."""

    def apply(self, trace: TraceView, step: int, versions: Collection[str], flagged: Collection[str]) -> list[Brief]:
        """`versions` are the ids of all that were made by `step`, oldest first."""
        picked = versions if self.picked is None else picking.decode(self.picked, versions)
        return [
            unit
            for unit in trace.briefs(step, self.person)
            if unit.id in picked
            and (self.status in ("all", unit.status) or (self.status == "flagged" and unit.id in flagged))
        ]
