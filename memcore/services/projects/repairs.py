"""A project's repairs: listing them by state, exporting them, and the evidence for a page of them."""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple, get_args

from memcore.formats import delimited
from memcore.model.kinds import KINDS
from memcore.model.labels import Item, Label
from memcore.model.projects import Scope
from memcore.model.repairs import Change, Repair, State
from memcore.services.projects import reviewed
from memcore.services.projects.project import Project
from memcore.services.projects.reviewed import Reviewed
from memcore.services.workspace import database_of
from memcore.store import labels, queues, repaired, repairs
from memcore.store.repairs import Proposal

COLUMNS = ("user", "id", "action", "text", "was", "reason", "confirmed_by", "project", "run", "version", "kind")
MOST_QUOTES = 2


def confirmed(project: Project) -> list[Repair]:
    """The repairs that people have confirmed, and that the store still needs as far as its logs show."""
    return Repairs(project).to_export()


class Quote(NamedTuple):
    step: int
    speaker: str
    text: str
    spans: list[tuple[int, int]]


@dataclass(frozen=True)
class Explained:
    repair: Repair
    item: Item
    """What a decision on it labels."""
    words: Sequence[tuple[int, int]]
    """The memory's faulty words."""
    quotes: list[Quote]
    labels: Sequence[Label]
    applied_at: datetime | None
    """When `memlens repair` made it in the store, in UTC."""


class Repairs:
    def __init__(self, project: Project, *, blind: bool = False, reviewer: str | None = None) -> None:
        """With `blind`, the labels that a blind queue hides from the reviewer count for nothing."""
        self._scope, self._database = project.scope, database_of(project.workspace)
        with self._database.lease():
            hidden = queues.hidden_from(self._database, reviewer) if blind else set()
            every = reviewed.of_project(self._database, self._scope, hidden)
            self._labelled = {each.place for each in every}
            self._doomed = {each.place for each in every if each.repair.state == "confirmed"}
            self._reviewed = {each.place: each for each in self._in_scope(self._with_findings(every))}

    def page(self, state: State, start: int, most: int) -> tuple[list[Repair], dict[State, int]]:
        """Some of the repairs in a state, and the number in each. What people have looked at comes first."""
        own, counts = self._in(state), self.counts()
        shown = own[start : start + most]
        proposed, total = self._proposed(max(0, start - len(own)), most - len(shown) if state == "review" else 0)
        return shown + proposed, counts | {"review": counts["review"] + total}

    def counts(self) -> dict[State, int]:
        """The number in each state, without the findings that nobody has looked at."""
        found = Counter(each.repair.state for each in self._reviewed.values())
        return {state: found[state] for state in get_args(State)}

    def to_export(self, *, unreviewed: bool = False) -> list[Repair]:
        if not unreviewed:
            return self._in("confirmed")
        flagged = [each for each in self._in("review") if each.finding or each.is_back]
        return self._in("confirmed") + flagged + self._proposed(0, None)[0]

    def explain(self, shown: Sequence[Repair]) -> list[Explained]:
        """The evidence is a reviewer's if they gave any, or else the finding's, or else the memory's sources."""
        places = [each.memory.place for each in shown]
        with self._database.lease():
            items, spans = labels.items_of_versions(self._database, places), repairs.sources(self._database, places)
            grounds = repairs.grounds(self._database, [(each.memory.run, each.finding or "") for each in shown])
            explained, times = [], repaired.times(self._database, self._scope.project)
            for each, place in zip(shown, places, strict=True):
                own = self._reviewed.get(place, Reviewed(each))
                finding, label = grounds.get((each.memory.run, each.finding or "")), own.deciding
                found = finding.words if finding and finding.version == each.memory.version else []
                spans[place] = list((label and label.evidence) or (finding and finding.evidence) or spans[place])
                words, change = (label and label.words) or found, Change(each.memory.user, each.memory.id, each.text)
                explained.append(Explained(each, items[place], words, [], own.labels, times.get(change)))
            cited = [(run, span) for (run, _), of_one in spans.items() for span in of_one[-MOST_QUOTES:]]
            said = repairs.messages(self._database, [(run, span.message) for run, span in cited])
        for one, (run, version) in zip(explained, places, strict=True):
            by_message: dict[str, list[tuple[int, int]]] = {}
            for span in spans[run, version][-MOST_QUOTES:]:
                by_message.setdefault(span.message, []).append((span.start, span.end))
            one.quotes.extend(Quote(*said[run, id], marks) for id, marks in by_message.items() if (run, id) in said)
        return explained

    def _in(self, state: State) -> list[Repair]:
        found = (each.repair for each in self._reviewed.values() if each.repair.state == state)
        return sorted(found, key=lambda each: (not each.is_back, each.memory.user, each.memory.step))

    def _proposed(self, start: int, most: int | None) -> tuple[list[Repair], int]:
        found, total = repairs.proposals(
            self._database, self._scope, self._doomed, self._labelled, among=False, start=start, most=most
        )
        name = self._scope.project
        return [Repair(name, p.memory, "review", None, p.kind, p.reason, finding=p.finding) for p in found], total

    def _with_findings(self, every: list[Reviewed]) -> list[Reviewed]:
        if not every:
            return []
        whole = Scope(project=self._scope.project, user=self._scope.user)
        found, _ = repairs.proposals(self._database, whole, (), self._labelled, among=True)
        of_place = {each.memory.place: each for each in found}
        return [_joined(each, of_place[each.place]) if each.place in of_place else each for each in every]

    def _in_scope(self, every: list[Reviewed]) -> list[Reviewed]:
        scope = self._scope
        if every and (scope.tag or scope.since or scope.until):
            places = repairs.tagged_and_dated(self._database, scope, [each.place for each in every])
            every = [each for each in every if each.place in places]
        if scope.kind:
            every = [each for each in every if each.repair.kind == scope.kind]
        if scope.severity:
            every = [each for each in every if each.repair.kind and KINDS[each.repair.kind].severity == scope.severity]
        return every


def _joined(each: Reviewed, proposal: Proposal) -> Reviewed:
    """The finding gives the reason, unless a reviewer gave another."""
    repair, label = replace(each.repair, finding=proposal.finding), each.deciding
    if repair.kind in (None, proposal.kind):
        reason = f"{repair.reason} {proposal.reason}" if repair.state == "review" and label else proposal.reason
        repair = replace(repair, kind=proposal.kind, reason=repair.reason if label and label.note else reason)
    return replace(each, repair=repair)


def progress(project: Project) -> str | None:
    """What has become of the confirmed repairs, or None if there are none."""
    with (database := database_of(project.workspace)).lease():
        counts = Counter(each.repair.state for each in reviewed.of_project(database, project.scope))
    applied, returned, pending = counts["applied"], counts["returned"], counts["confirmed"]
    if not applied + returned + pending:
        return None
    return f"Repairs: {applied:,} took effect, {returned:,} came back, {pending:,} still to do"


def to_jsonl(found: Iterable[Repair]) -> bytes:
    lines = (json.dumps(dict(zip(COLUMNS, _row(each), strict=True)), ensure_ascii=False) for each in found)
    return "".join(f"{line}\n" for line in lines).encode()


def to_csv(found: Iterable[Repair]) -> bytes:
    def cell(value: object) -> object:
        return "; ".join(value) if isinstance(value, tuple) else value or ""

    return delimited.write(COLUMNS, (list(map(cell, _row(each))) for each in found))


def _row(repair: Repair) -> tuple[object, ...]:
    memory = repair.memory
    change = (memory.user, memory.id, repair.action, repair.text, memory.text, repair.reason, repair.confirmed_by)
    return *change, repair.project, memory.run, memory.version, repair.kind
