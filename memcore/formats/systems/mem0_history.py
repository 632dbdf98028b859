"""Mem0's `history.db`, from its Python or its TypeScript build."""

from memcore.formats.sqlite import Tables
from memcore.formats.systems.log import Logs
from memcore.formats.systems.mem0 import SYSTEM, action_of
from memcore.model.history import History, in_order

TABLES = ("history", "memory_history", "messages")


def recognises(tables: Tables) -> bool:
    return "history" in tables or "memory_history" in tables


def read(tables: Tables, stem: str) -> list[History]:
    logs, rows = Logs("Mem0 history.db"), tables.get("history") or tables.get("memory_history", [])
    for message in tables.get("messages", []):
        message.skip("Messages, of which Mem0 keeps only the last few")
    timed = [(row.optional_moment("updated_at", "created_at"), row) for row in rows]
    for at, row in sorted(timed, key=lambda each: in_order(each[0])):
        logs.of(row, SYSTEM, stem).change(
            row,
            action=action_of(row["event" if row.has("event") else "action"]),
            id=row.optional_text("memory_id"),
            text=row.optional_text("new_memory", "new_value"),
            previous=row.optional_text("old_memory", "previous_value"),
            at=at,
        )
    return logs.histories()
