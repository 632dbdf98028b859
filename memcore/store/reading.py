"""Reading one run's trace."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import date, timedelta, timezone

from pydantic import TypeAdapter

from memcore.model.answers import Answer
from memcore.model.conversation import Conversation, Gold, GoldAnswer, GoldMemory, Message, Question
from memcore.model.events import Event, Making
from memcore.model.importance import EVENT_TYPES
from memcore.model.run import Run
from memcore.model.snapshot import Snapshot
from memcore.model.tags import from_json
from memcore.model.units import Brief, Unit
from memcore.store.database import Database
from memcore.store.rows import IN_LIST, Parsed, Row, as_list, select, tuples

EVENT: TypeAdapter[Event] = TypeAdapter(Event)
END = 2**31 - 1
"""A step past the last of any run."""
UNIT_AS_JSON = """concat(
    '{"version":{"unit":', to_json(v.unit), ',"number":', v.number, ',"step":', v.step,
    ',"parents":', to_json(v.parents), ',"fact":', v.fact,
    ',"tags":', coalesce(v.tags, '{}'),
    '},"ending":', if(e.version IS NULL, 'null', to_json(struct_pack(
        e.version, e.step, e.status, e.successor, e.valid_until, e.never_true
    ))), '}'
)"""
"""A `Unit`, from the row `v` of versions and the row `e` of endings."""


@dataclass(frozen=True)
class Trace:
    """One run's trace. Ranges of steps include both ends."""

    database: Database
    run: Run

    def script(self, first: int = 1, last: int = END) -> dict[int, Message | Question]:
        """The message or question at each step, in order."""
        rows = self._of_conversation("messages", "step BETWEEN ? AND ?", first, last)
        items: dict[int, Message | Question] = {row["step"]: message_from(row) for row in rows}
        rows = self._of_conversation("questions", "step BETWEEN ? AND ?", first, last)
        items |= {row["step"]: question_from(row) for row in rows}
        return dict(sorted(items.items()))

    def messages(self, ids: Collection[str]) -> dict[str, tuple[int, Message]]:
        """Messages by id, each with its step."""
        rows = self._of_conversation("messages", f"id {IN_LIST}", as_list(ids))
        return {row["id"]: (row["step"], message_from(row)) for row in rows}

    def day(self, step: int) -> date | None:
        """The date of the last message up to `step`."""
        query = "SELECT said_at::DATE FROM messages WHERE conversation = ? AND step <= ? ORDER BY step DESC LIMIT 1"
        return next((day for (day,) in tuples(self.database, query, self.run.conversation_key, step)), None)

    def gold(self) -> Gold:
        return Gold(
            answers=tuple(GoldAnswer(**row) for row in self._of_conversation("gold_answers")),
            memories=tuple(GoldMemory(**row) for row in self._of_conversation("gold_memories")),
        )

    def conversation(self) -> Conversation:
        return Conversation.of(self.run.conversation, self.script().values())

    def events(self, first: int = 1, last: int = END) -> dict[int, list[Event]]:
        query = "SELECT step, body FROM events WHERE run = ? AND step BETWEEN ? AND ? ORDER BY step, position"
        events = defaultdict(list)
        for row in select(self.database, query, self.run.id, first, last):
            events[row["step"]].append(EVENT.validate_json(row["body"]))
        return dict(events)

    def importance_events(
        self, first: int = 1, last: int = END, versions: Collection[str] = ()
    ) -> list[tuple[int, date | None, list[Event]]]:
        """The events that affect importance, by step and day. With `versions`, only the events that name them."""
        named = "|".join(f'"{re.escape(id)}"' for id in versions)
        query = f"""
            SELECT e.step, any_value(said_at)::DATE AS day, list(body ORDER BY position) AS bodies
            FROM (FROM events WHERE run = ? AND step BETWEEN ? AND ? AND type {IN_LIST} AND regexp_matches(body, ?)) e
            ASOF JOIN (SELECT step, said_at FROM messages WHERE conversation = ?) m ON e.step >= m.step
            GROUP BY e.step ORDER BY e.step
        """
        run = self.run
        rows = select(self.database, query, run.id, first, last, as_list(EVENT_TYPES), named, run.conversation_key)
        return [(row["step"], row["day"], list(map(EVENT.validate_json, row["bodies"]))) for row in rows]

    def decisions(self, versions: Collection[str]) -> dict[str, Making]:
        """For each of `versions`, the decision that made it."""
        query = """
            SELECT body FROM events
            WHERE run = $1 AND step IN (SELECT step FROM versions WHERE run = $1 AND list_contains($2, id))
        """
        events = (EVENT.validate_json(row["body"]) for row in select(self.database, query, self.run.id, list(versions)))
        return {event.version: event for event in events if isinstance(event, Making)}

    def units(self, step: int = END, first: int = 1) -> list[Unit]:
        """Every version made from `first` up to `step`, oldest first, as it stood then."""
        return list(self.units_by_id(step, first).values())

    def units_by_id(self, step: int = END, first: int = 1) -> Mapping[str, Unit]:
        query = f"""
            SELECT v.id, {UNIT_AS_JSON}
            FROM versions v
            LEFT JOIN (FROM endings WHERE run = $1 AND step <= $2) e ON e.version = v.id
            WHERE v.run = $1 AND v.step BETWEEN $3 AND $2 ORDER BY v.step, v.position
        """
        return Parsed(tuples(self.database, query, self.run.id, step, first), Unit)

    def briefs(self, step: int = END, person: str | None = None) -> list[Brief]:
        """A short record of each version, oldest first. With `person`, only the versions about that person."""
        query = """
            WITH ended AS (FROM endings WHERE run = $1 AND step <= $2)
            SELECT id, text, coalesce(own.status, 'live'), v.step, own.step, parent.status, foreign_id
            FROM versions v
            LEFT JOIN ended own ON own.version = v.id LEFT JOIN ended parent ON parent.version = v.parents[1]
            WHERE v.run = $1 AND v.step <= $2 AND ($3 IS NULL OR list_contains(fact ->> '$.people[*]', $3))
            ORDER BY v.step, v.position
        """
        return list(map(Brief._make, tuples(self.database, query, self.run.id, step, person)))

    def embedded_units(self, step: int, first: int = 1) -> list[tuple[Unit, bytes]]:
        query = "SELECT embedding FROM versions WHERE run = ? AND step BETWEEN ? AND ? ORDER BY step, position"
        with self.database.lease():
            embeddings = [row["embedding"] for row in select(self.database, query, self.run.id, first, step)]
            return list(zip(self.units(step, first), embeddings, strict=True))

    def last_messages(self, count: int) -> list[Message]:
        query = "FROM (FROM messages WHERE conversation = ? AND step <= ? ORDER BY step DESC LIMIT ?) ORDER BY step"
        return list(map(message_from, select(self.database, query, self.run.conversation_key, self.run.steps, count)))

    def vectors_by_text(self, since: int) -> dict[str, bytes]:
        query = "SELECT text, embedding FROM versions WHERE run = ? AND step > ? AND embedding <> ''"
        return {row["text"]: row["embedding"] for row in select(self.database, query, self.run.id, since)}

    def texts_without_vectors(self) -> list[str]:
        query = "SELECT text FROM versions WHERE run = ? AND embedding = '' ORDER BY step, position"
        return [row["text"] for row in select(self.database, query, self.run.id)]

    def answers(self, first: int = 1, last: int = END) -> Mapping[str, Answer]:
        """The answers by question id, in the order of asking."""
        query = "SELECT question, body FROM retrievals WHERE run = ? AND step BETWEEN ? AND ? ORDER BY step"
        return Parsed(tuples(self.database, query, self.run.id, first, last), Answer)

    def snapshot(self, step: int | None = None) -> Snapshot:
        """The whole run as it stood after `step`, by default the last. It takes a second on a long run."""
        step = self.run.steps if step is None else step
        with self.database.lease():
            return Snapshot(self.script(last=step), dict(self.units_by_id(step)), self.answers(), self.gold())

    def questions(self) -> dict[int, Question]:
        """The questions that have been answered, by step."""
        rows = self._of_conversation("questions", "step <= ?", self.run.steps)
        return {row["step"]: question_from(row) for row in rows}

    def _of_conversation(self, table: str, condition: str = "true", *values: object) -> list[Row]:
        query = f"SELECT * EXCLUDE (conversation) FROM {table} WHERE conversation = ? AND {condition} ORDER BY rowid"
        return select(self.database, query, self.run.conversation_key, *values)


def message_from(row: Row) -> Message:
    at, offset = row["said_at"], row["utc_offset_seconds"]
    if offset is not None:
        at = at.replace(tzinfo=timezone(timedelta(seconds=offset)))
    return Message(
        at=at, tags=from_json(row["tags"]), **{key: row[key] for key in ("id", "session", "speaker", "role", "text")}
    )


def question_from(row: Row) -> Question:
    return Question(id=row["id"], text=row["text"], after=row["after"], tags=from_json(row["tags"]))
