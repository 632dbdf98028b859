"""What is known of each memory that may lie behind a reply."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from memcore.model.answers import Answer
from memcore.model.conversation import Message
from memcore.model.findings import Finding
from memcore.model.run import Run
from memcore.model.units import Unit
from memcore.services.blaming.search import Lead
from memcore.services.traces import TraceView
from memcore.services.workspace import Workspace, database_of
from memcore.store import blame, catalogue


class Returned(NamedTuple):
    """A recorded search or question that returned the memory."""

    step: int
    question: str
    answer: str
    is_cited: bool
    place: int


@dataclass(frozen=True)
class Suspect:
    trace: TraceView
    unit: Unit
    lead: Lead
    units: frozenset[str]
    """The ids of its unit, and of those that were merged into it."""
    messages: Mapping[str, tuple[int, Message]]
    """The messages that it came from, by id, each with its step."""
    successor: Unit | None
    findings: list[Finding]
    returned: list[Returned]
    """The search that relied on it most comes first."""

    @property
    def run(self) -> Run:
        return self.trace.run

    @property
    def said(self) -> list[str]:
        spans = (span for span in self.unit.sources if span.message in self.messages)
        return list(dict.fromkeys(self.messages[span.message][1].text[span.start : span.end] for span in spans))

    @property
    def last_live_step(self) -> int:
        ending = self.unit.ending
        return max(self.unit.version.step, ending.step - 1) if ending else self.run.steps


def explain(workspace: Workspace, leads: Sequence[Lead], most: int) -> list[Suspect]:
    """The first `most` units, each by its version that fits best. Any that were erased meanwhile are left out."""
    found: dict[tuple[str, str], Suspect] = {}
    with (database := database_of(workspace)).lease():
        runs = catalogue.find_runs(database, list({lead.run for lead in leads}))
        records = {run.id: _Records(TraceView(database, run)) for run in runs}
        for lead in leads:
            if len(found) == most:
                break
            unit = records[lead.run].merged_form(lead.version) if lead.run in records else None
            if unit and (key := (lead.run, unit.version.unit)) not in found:
                found[key] = records[lead.run].suspect(unit, lead)
    return list(found.values())


class _Records:
    """One run's units and findings, which are read at most once."""

    def __init__(self, trace: TraceView) -> None:
        self._trace = trace

    @cached_property
    def _units(self) -> Mapping[str, Unit]:
        return self._trace.units_by_id()

    @cached_property
    def _findings(self) -> list[Finding]:
        return [finding for finding in self._trace.findings() if finding.version and not finding.question]

    def merged_form(self, version: str) -> Unit | None:
        """A version that was merged lives on in the fuller one, which is the one to try without, and to repair."""
        unit = self._units.get(version)
        while unit and unit.status == "merged" and (fuller := self._successor(unit)):
            unit = fuller
        return unit

    def suspect(self, unit: Unit, lead: Lead) -> Suspect:
        versions = self._with_parts(unit)
        searches = blame.searches_naming(self._trace.database, self._trace.run.id, versions)
        returned = [each for step, answer in searches if (each := _returned(step, answer, unit, versions))]
        return Suspect(
            trace=self._trace,
            unit=unit,
            lead=lead,
            units=frozenset(self._units[id].version.unit for id in versions),
            messages=self._trace.messages({span.message for span in unit.sources}),
            successor=self._successor(unit),
            findings=[finding for finding in self._findings if finding.version in versions],
            returned=sorted(returned, key=lambda each: (not each.is_cited, each.place, -each.step)),
        )

    def _successor(self, unit: Unit) -> Unit | None:
        return self._units.get(unit.ending.successor or "") if unit.ending else None

    def _with_parts(self, unit: Unit) -> set[str]:
        versions, waiting = set(), [unit]
        while waiting:
            versions.add((each := waiting.pop()).id)
            parents = (self._units[id] for id in each.version.parents if id in self._units and id not in versions)
            waiting += [parent for parent in parents if parent.status == "merged"]
        return versions


def _returned(step: int, answer: Answer, unit: Unit, versions: set[str]) -> Returned | None:
    """Another system may go on returning a memory after deleting it, and that result is matched to no version."""
    read = answer.read & versions
    places = [place for place, candidate in enumerate(answer.candidates) if candidate.version in read]
    if unit.ending and unit.ending.step <= step:
        for place, result in enumerate(answer.unmatched):
            if result.text == unit.text or (not result.text and result.id and result.id == unit.foreign_id):
                places.append(place)
    if not places and not read:
        return None
    return Returned(step, answer.question, answer.text, not versions.isdisjoint(answer.cited), min(places, default=0))
