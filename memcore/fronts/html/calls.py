"""A call to a large model as a person reads it, and the links from memories to their calls."""

import json
import re
from collections.abc import Collection, Iterable

from memcore.fronts.html.masking import masked
from memcore.fronts.html.segments import Segment, highlight
from memcore.model.links import link
from memcore.model.text import well_formed
from memcore.model.units import Unit
from memcore.services.provenance import WRITING_TASKS
from memcore.services.traces import TraceView

MOST_CHARACTERS = 50_000
FENCE = re.compile(r"\A```\w*\n(.*)\n```\Z", re.DOTALL)
TOOL_CALL = re.compile(r"^(\w+)\((\{.*\})\)$", re.MULTILINE)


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


def laid_out(reply: str) -> str:
    """A reply with its JSON indented, be that all of it or the arguments of its tool calls."""
    whole = _indented(FENCE.sub(r"\1", reply.strip()))
    return whole or TOOL_CALL.sub(lambda call: f"{call[1]}({_indented(call[2]) or call[2]})", reply)


def with_memories_marked(text: str, units: Iterable[Unit], chosen: str | None) -> list[Segment]:
    marks = []
    for unit in units:
        for wording in {unit.text, json.dumps(unit.text, ensure_ascii=False)[1:-1]} - {""}:
            kind = "source" if unit.id == chosen else "added"
            marks += [(*found.span(), kind) for found in re.finditer(re.escape(wording), text[:MOST_CHARACTERS])]
    shown = masked(text)  # before it is cut, since part of a secret may not look like one
    return highlight(shown[:MOST_CHARACTERS] + "…" * (len(shown) > MOST_CHARACTERS), marks)


def _indented(text: str) -> str | None:
    try:
        value = json.loads(text)
        return well_formed(json.dumps(value, indent=2, ensure_ascii=False)) if isinstance(value, dict | list) else None
    except (ValueError, RecursionError):
        return None
