"""Claude-Mem's database: a run for each project, with the user's prompts and the facts of its observations."""

import json

from memcore.formats.document import Node
from memcore.formats.sqlite import Tables
from memcore.formats.systems.log import Logs
from memcore.model.history import History, in_order

TABLES = ("observations", "user_prompts", "sdk_sessions", "session_summaries")
SESSION = ("content_session_id", "claude_session_id")
"""Older versions use the second name."""


def recognises(tables: Tables) -> bool:
    return "observations" in tables and "sdk_sessions" in tables


def read(tables: Tables, stem: str) -> list[History]:
    logs, projects = Logs("Claude-Mem database"), dict[str, str | None]()
    for session in tables["sdk_sessions"]:
        ids = (session.optional_text(*SESSION), session.optional_text("memory_session_id"))
        projects |= dict.fromkeys(filter(None, ids), session.optional_text("project"))
    timed = [
        (row.optional_moment("created_at"), row) for row in tables.get("user_prompts", []) + tables["observations"]
    ]
    for at, row in sorted(timed, key=lambda each: in_order(each[0])):
        session_id = row.optional_text(*SESSION, "memory_session_id") or ""
        log = logs.of(row, "Claude-Mem", row.optional_text("project") or projects.get(session_id) or stem)
        if row.has("prompt_text"):
            log.message(row, text=row["prompt_text"].text(), role="user", session=session_id, at=at)
        for text in () if row.has("prompt_text") else _facts(row):
            log.change(row, action="add", text=text, at=at)
    for summary in tables.get("session_summaries", []):
        summary.skip("Summaries of sessions")
    for _, row in timed[:1]:
        row.context.note("Claude-Mem learns from tools' output, which it does not keep. Such facts will be flagged.")
    return logs.histories()


def _facts(observation: Node) -> list[str]:
    """If an observation lists no facts, its whole text is one memory."""
    try:
        listed = observation.holding(json.loads(observation.optional_text("facts") or "[]"))
    except (ValueError, RecursionError):
        raise observation.error('"facts" is not a JSON list') from None
    facts = [fact.text() for fact in listed.items()]
    return facts or list(filter(None, [observation.optional_text("narrative", "text", "title")]))
