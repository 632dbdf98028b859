"""The repairs that follow from people's labels, in every state."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from memcore.analysis.review import cases, outcomes
from memcore.analysis.review.cases import Case
from memcore.model.kinds import KINDS
from memcore.model.labels import Label, standing
from memcore.model.projects import Scope
from memcore.model.repairs import Repair, State, Stored, asks_for_repair, correction
from memcore.store import labels, queues, repairs
from memcore.store.database import Database
from memcore.store.repairs import LabelledRun, Place

VERDICT_REASONS = {
    "hallucination": "Labelled a hallucination.",
    "partial": "Labelled partly right.",
    "correct": "Labelled correct.",
}


@dataclass(frozen=True)
class Reviewed:
    repair: Repair
    labels: Sequence[Label] = ()
    """The current labels on the memory."""
    deciding: Label | None = None

    @property
    def place(self) -> Place:
        return self.repair.memory.place


def of_project(database: Database, scope: Scope, hidden: Collection[str] = ()) -> list[Reviewed]:
    """Of the scope, only its project and user count. The labels on the items in `hidden` are ignored."""
    if not repairs.has_labels(database):
        return []
    runs = repairs.labelled_runs(database, scope)
    labelled, newest = _cases(database, runs, hidden), {run: about.newest for run, about in runs.items()}
    age = {run: position for position, run in enumerate(newest)}
    memories = sorted(repairs.versions_at(database, labelled), key=lambda memory: age[memory.run])
    found = [each for memory in memories if (each := _read(scope.project, memory, labelled[memory.place]))]
    moved = {newest[each.run] for each in memories if each.until or each.run != newest[each.run]}
    versions: dict[str, list[Stored]] = defaultdict(list)
    for version in repairs.versions_of(database, moved):
        versions[version.run].append(version)
    latest: dict[Place, Reviewed] = {}
    for each in found:  # oldest run first, so what was said in a newer one wins
        run = newest[each.repair.memory.run]
        if now := _as_of_now(each, run, versions[run]):
            latest[now.place] = now
    return _with_returns(latest)


def _cases(database: Database, runs: Mapping[str, LabelledRun], hidden: Collection[str]) -> dict[Place, list[Case]]:
    """Memories with the same dialogue and text share a key. A repair needs a label that was given for its own memory.

    Otherwise, confirming one user's repair would delete another's memory, and deleting a duplicate would take its twin.
    """
    items = [(run, item) for run, item in labels.items_in(database, runs) if item.kind in cases.OF_VERSIONS]
    keys = {item.key for _, item in items} - set(hidden)
    wanted, copies = queues.reviewers_wanted(database, keys), Counter((run, item.key) for run, item in items)
    given: dict[tuple[str, str], list[Label]] = defaultdict(list)
    for label in labels.history_of(database, keys):
        given[label.conversation, label.item].append(label)
    by_place = defaultdict(list)
    for run, item in items:
        own = given[runs[run].user, item.key]
        if copies[run, item.key] > 1:
            own = [label for label in own if (label.run, label.ref) == (run, item.ref)]
        if current := standing(own):
            by_place[run, item.ref].append(Case(item, current, wanted=wanted.get(item.key, 1)))
    return by_place


def _read(project: str, memory: Stored, found: Sequence[Case]) -> Reviewed | None:
    """A memory can be labelled itself, and so can the update that made it."""
    every = [label for case in found for label in case.labels]

    def reviewed(state: State, label: Label, reason: str, by: Sequence[Label] = ()) -> Reviewed:
        authors = tuple(sorted({each.author for each in by}))
        return Reviewed(Repair(project, memory, state, correction(label), label.fault, reason, authors), every, label)

    def speaks_of_it(label: Label) -> bool:
        return asks_for_repair(label) or (label.verdict == "correct" and label.kind == memory.item_kind)

    settled = [(label, case) for case in found if (label := case.settled) and speaks_of_it(label)]
    if settled:
        label, case = max(settled, key=lambda pair: (pair[0].decision, pair[0].created_at))
        if not asks_for_repair(label):
            return reviewed("rejected", label, _reason(label), case.consensus)
        return reviewed("confirmed", label, _reason(label), case.consensus) if _was_live(memory, label) else None
    for case in found:
        doubts = [each for each in case.labels if asks_for_repair(each) or each.verdict in ("partial", "unsure")]
        if doubts and not case.decision:
            label = max(doubts, key=lambda each: (bool(correction(each)), bool(each.fault)))
            return reviewed("review", label, _why_it_waits(case))
    return None


def _was_live(memory: Stored, label: Label) -> bool:
    """A label on a version that its own log had already ended is about history, and asks for nothing."""
    if memory.until is None:
        return True
    return label.decision if memory.next_log is None else memory.until >= memory.next_log


def _reason(label: Label) -> str:
    fault = label.fault and (KINDS[label.fault].meaning or f"Labelled {KINDS[label.fault].label}.")
    return label.note or fault or VERDICT_REASONS.get(label.verdict, "Labelled faulty.")


def _why_it_waits(case: Case) -> str:
    if case.is_disputed:
        return "Reviewers disagree."
    if not case.votes:
        return "A reviewer was unsure."
    return "Labelled partly right, with no correction." if case.is_finished else "It waits for another reviewer."


def _as_of_now(each: Reviewed, run: str, versions: Sequence[Stored]) -> Reviewed | None:
    """`run` is the user's newest, and `versions` are its versions."""
    repair = each.repair
    if repair.memory.run != run and (same := outcomes.in_newer_run(repair.memory, versions)):
        repair = replace(repair, memory=same)
    if repair.memory.run == run and repair.memory.until is None:
        return replace(each, repair=repair)
    return replace(each, repair=outcomes.follow(repair, versions)) if repair.state == "confirmed" else None


def _with_returns(latest: dict[Place, Reviewed]) -> list[Reviewed]:
    """Offers each memory that came back for review, unless someone has decided on it since."""
    for each in list(latest.values()):
        repair = each.repair
        if repair.state == "returned" and repair.now:
            place = repair.now.place
            again = Repair(repair.project, repair.now, "review", repair.text, repair.kind, repair.reason)
            own = latest.get(place, Reviewed(again))
            latest[place] = replace(own, repair=replace(own.repair, is_back=True))
    return list(latest.values())
