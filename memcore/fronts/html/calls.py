"""The links from memories to the calls that wrote them."""

from collections.abc import Collection

from memcore.model.links import link
from memcore.model.units import Unit
from memcore.services.provenance import WRITING_TASKS
from memcore.services.traces import TraceView


def addresses(trace: TraceView, units: Collection[Unit]) -> dict[str, str]:
    """For each of these units that a recorded call may have written, the address that opens that call."""
    if not (units and trace.run.uses_endpoint):
        return {}
    steps = [unit.version.step for unit in units]
    calls = [call for call in trace.calls(min(steps), max(steps)) if call.task in WRITING_TASKS]
    return {
        unit.id: link("calls", run=trace.run.id, unit=unit.id)
        for unit in units
        if any(call.first_step <= unit.version.step <= call.last_step for call in calls)
    }
