"""Stores another system's histories in a project. A user's later log adds only its new entries to their run."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memcore.formats.systems import lists
from memcore.formats.systems.owners import DEFAULT_SYSTEM, ONLY_DIALOGUE
from memcore.memory.external.assembly import Assembler
from memcore.model.conversation import Message, Question
from memcore.model.history import Entry, History, Lookup, Operation
from memcore.model.record import digest
from memcore.model.run import Run
from memcore.model.snapshot import Snapshot
from memcore.services.importing.appending import Batch, digest_of, run_id
from memcore.services.projects import repeats
from memcore.store import catalogue, growing
from memcore.store.database import Database
from memcore.store.imports import StoredUsers

UNNAMED_SYSTEMS = {DEFAULT_SYSTEM, ONLY_DIALOGUE, lists.LISTED.name}
Memory = tuple[str | None, str]
"""A memory's id in its store, and its text."""


def to_extend(runs: Sequence[Run], system: str) -> Run | None:
    """The newest of a user's runs that this system's records can go on from."""

    def is_the_same(other: str) -> bool:
        return other.casefold() == system.casefold() or not UNNAMED_SYSTEMS.isdisjoint((other, system))

    return next((run for run in runs if run.origin and not run.is_driven and is_the_same(run.origin.system)), None)


def lists_everything(database: Database, project: str, histories: Sequence[History]) -> bool:
    """Whether listings show their users' whole memory, so that what they lack was deleted.

    A listing may also hold only what is new. It counts as whole if it repeats at least half of the live memories.
    """
    listed = {history.name: history for history in histories if history.is_listing}
    live = StoredUsers(database, project).live_memories(listed) if listed else {}
    missing = sum(len(_compare(own, _operations(listed[user]))[1]) for user, own in live.items())
    return 2 * missing <= sum(map(len, live.values()))


@dataclass
class ProjectWriter:
    database: Database
    project: str
    skipped: tuple[str, ...]
    is_whole: bool
    """See `lists_everything`."""
    unlisted: int = 0
    """How many memories were ended because a listing no longer has them."""

    def store(self, histories: Sequence[History]) -> list[str]:
        """Returns the id of each history's run."""
        with self.database.transaction():
            of_users = catalogue.runs_of_users(self.database, self.project, (each.name for each in histories))
            found = {
                (each.name, each.system): run
                for each in histories
                if (run := to_extend(of_users[each.name], each.system))
            }
            stored = growing.snapshots(self.database, found.values())
            logged = growing.digests(self.database, stored)
            batch, ids = Batch(self.project, self.skipped), list[str]()
            for history in histories:
                run = found.get((history.name, history.system))
                if run and run.id not in ids and self._extend(batch, run, stored[run.id], logged.get(run.id), history):
                    ids.append(run.id)
                else:
                    ids.append(id := digest(self.project, run_id(history)))
                    batch.create(id, history, can_grow=True)
            batch.write(self.database)
        return ids

    def _extend(self, batch: Batch, run: Run, stored: Snapshot, logged: list[str] | None, history: History) -> bool:
        """Returns False if the history is not the stored one, grown."""
        old, messages = [each for each in stored.messages.values() if each.role != "log"], history.messages
        if (said := repeats.of_messages(old, messages)).is_rewrite:
            return False
        records = [entry for entry in history.entries if not isinstance(entry, Message)]
        gone: list[Memory] = []
        if history.is_listing:
            live = [(u.version.fact.foreign_id, u.text) for u in stored.units.values() if not u.ending]
            repeated, gone = _compare(live, _operations(history))
        elif messages and not said.places:
            repeated = set()  # a new dialogue's changes are new, even if they are worded like old ones
        elif logged is None:
            repeated = set(range(_count_stored(stored, records)))
        else:
            done = repeats.find(logged, list(map(digest_of, records)), [bool(each.at) for each in records])
            if done.is_rewrite:
                return False
            repeated = set(done.places)
        skip = {id(messages[place]) for place in said.places} | {id(records[place]) for place in repeated}
        entries: list[Entry] = [entry for entry in history.entries if id(entry) not in skip]
        if self.is_whole:
            entries += [Operation(action="delete", id=own_id, previous=text) for own_id, text in gone]
            self.unlisted += len(gone)
        if entries:
            renamed = {messages[place].id: old[position].id for place, position in said.places.items()}
            new = history.model_copy(update={"entries": tuple(entries), "gold": history.gold.without(stored.gold)})
            batch.extend(run, Assembler(stored, renamed), new)
        return True


def _operations(listing: History) -> list[Operation]:
    return [entry for entry in listing.entries if isinstance(entry, Operation)]


def _compare(live: Sequence[Memory], listed: Sequence[Operation]) -> tuple[set[int], list[Memory]]:
    """Returns the positions of the listed memories that are live as they are, and the live ones that are not listed.

    Memories match by their ids, or by their texts where either has no id.
    """
    left, same = Counter(live), set()
    text_of = {id: text for id, text in live if id}
    ids_of: dict[str, list[str | None]] = {}
    for id, text in live:
        ids_of.setdefault(text, []).append(id)
    for position, each in enumerate(listed):
        text = each.text or ""
        ids = (each.id, None) if each.id else ids_of.get(text, ())
        if match := next(((id, text) for id in ids if left[id, text] > 0), None):
            left[match] -= 1
            same.add(position)
        elif each.id in text_of:
            left[each.id, text_of[each.id]] = 0  # it is listed, in other words
    return same, list(left.elements())


def _count_stored(stored: Snapshot, records: Sequence[Operation | Lookup]) -> int:
    """How many of a log's first records a run shows the effects of. It serves runs that have no digests."""
    texts = {unit.text for unit in stored.units.values()}
    ended = {name for u in stored.units.values() if u.ending for name in (u.text, u.version.fact.foreign_id)} - {None}
    asked = Counter(item.text for item in stored.script.values() if isinstance(item, Question))
    for count, record in enumerate(records):
        if isinstance(record, Lookup):
            asked[record.query] -= 1
            is_stored = asked[record.query] >= 0
        elif record.action in ("delete", "expire"):
            is_stored = (record.id or record.previous or record.text) in ended
        else:
            is_stored = not record.text or record.action == "note" or record.text in texts
        if not is_stored:
            return count
    return len(records)
