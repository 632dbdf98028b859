"""What consolidation would do, at any step of any run of ours."""

from datetime import date

from memcore.memory.builtin.local.consolidator import LocalConsolidator
from memcore.memory.builtin.pipeline import consolidation
from memcore.memory.builtin.pipeline.memory import Memory
from memcore.memory.builtin.system import memory_at
from memcore.model.run import Settings
from memcore.services.spaces import results
from memcore.services.spaces.results import Change, Consolidation
from memcore.store.reading import Trace


def consolidation_at(trace: Trace, step: int) -> Consolidation:
    return consolidation_of(memory_at(trace, step), trace.run.as_of(step).settings, trace.day(step))


def consolidation_of(memory: Memory, settings: Settings, day: date | None) -> Consolidation:
    plan = consolidation.plan(memory, LocalConsolidator(), settings, day)
    merges = [
        Change(action="merged", text=g.text, was=tuple(u.text for u in g.parts), reason=g.reason) for g in plan.groups
    ]
    changes = [*merges, *results.changes(plan.prunes, memory.text_of)]
    return Consolidation(live_before=plan.weighing.live, live_after=plan.live_after, changes=changes)
