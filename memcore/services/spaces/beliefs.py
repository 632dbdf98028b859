"""Explains a unit of any run from the trace alone: its versions, their sources and their findings."""

from memcore.analysis.audit import lineage
from memcore.model.errors import InputError
from memcore.model.importance import Importance
from memcore.model.record import Record
from memcore.model.units import Status
from memcore.services.spaces.results import Quote, quotes
from memcore.store import audits
from memcore.store.reading import Trace


class Stage(Record):
    unit: str
    text: str
    step: int
    status: Status
    decision: str
    reason: str
    sources: list[Quote]


class Belief(Record):
    unit: str
    text: str
    status: Status
    importance: float
    pinned: bool
    history: list[Stage]
    """Each version of the unit, oldest first."""
    findings: list[str]
    foreign_id: str | None = None
    """Its id in the system that it was imported from."""


def explain(trace: Trace, id: str) -> Belief:
    """`id` names a version, such as "u3.2", or a unit, such as "u3", which stands for its newest version."""
    with trace.database.lease():
        units = trace.units_by_id()
        versions = [units[each] for each in units if each.partition(".")[0] == id.partition(".")[0]]
        if not (chosen := units.get(id) if "." in id else next(reversed(versions), None)):
            raise InputError(f'There is no unit "{id}". An id looks like u3.2, and recall gives them.')
        decisions = trace.decisions([unit.id for unit in versions])
        messages = trace.messages({span.message for unit in versions for span in unit.sources})
        importance, day = Importance(trace.importance_events()), trace.day(trace.run.steps)
        findings, ancestors = audits.findings(trace.database, trace.run.id), lineage.merged_into(units, [chosen.id])
    return Belief(
        unit=chosen.id,
        foreign_id=chosen.foreign_id,
        text=chosen.text,
        status=chosen.status,
        importance=round(importance.of(chosen, day, trace.run.settings.half_life), 2),
        pinned=importance.standing(chosen.id).pinned,
        history=[
            Stage(
                unit=unit.id,
                text=unit.text,
                step=unit.version.step,
                status=unit.status,
                decision=made.type if (made := decisions.get(unit.id)) else "merged",
                reason=made.reason if made else "It went straight into a stored unit.",
                sources=quotes(unit.sources, messages),
            )
            for unit in versions
        ],
        findings=[f"{f.kind}: {f.reason}" for f in findings if f.version in ancestors and not f.question],
    )
