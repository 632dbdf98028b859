"""A run in outline: who is in it, and at which steps things happen."""

from memcore.model.events import Noted
from memcore.store.reading import Trace
from memcore.store.rows import tuples


def people(trace: Trace) -> list[str]:
    """Everyone whom a version is about, in order of first appearance."""
    query = """
        SELECT name FROM (SELECT step, unnest(fact ->> '$.people[*]') AS name FROM versions WHERE run = ?)
        GROUP BY name ORDER BY min(step), name
    """
    return [name for (name,) in tuples(trace.database, query, trace.run.id)]


def event_steps(trace: Trace) -> dict[str, list[int]]:
    """For each type of event, its steps in order, with one entry for each event."""
    query = "SELECT type, list(step ORDER BY step) FROM events WHERE run = ? GROUP BY type"
    return dict(tuples(trace.database, query, trace.run.id))


def inexact_rebuilds(trace: Trace) -> dict[int, Noted]:
    """By step, the notes that another system was rebuilt before that step, and not exactly."""
    query = "SELECT step, body FROM events WHERE run = ? AND type = 'noted' ORDER BY step"
    notes = ((step, Noted.model_validate_json(body)) for step, body in tuples(trace.database, query, trace.run.id))
    return {step: note for step, note in notes if note.differs_at}


def last_message_step(trace: Trace, step: int) -> int:
    """The step of the last message at or before `step`."""
    query = "SELECT coalesce(max(step), 1) FROM messages WHERE conversation = ? AND step <= ?"
    return int(tuples(trace.database, query, trace.run.conversation_key, step)[0][0])
