"""Looking up the few rows of a trace that a version, a message or an answer rests on."""

from collections.abc import Collection

from memcore.model.answers import Answer
from memcore.model.conversation import Message
from memcore.model.units import Fact
from memcore.store.reading import Trace, message_from
from memcore.store.rows import IN_LIST, as_list, select, tuples


def messages_near(trace: Trace, steps: Collection[int], reach: int) -> dict[int, Message]:
    """Returns the messages within `reach` steps of any of `steps`, in order."""
    wanted = {str(near) for step in steps for near in range(step - reach, step + reach + 1)}
    query = f"FROM messages WHERE conversation = ? AND step::VARCHAR {IN_LIST} ORDER BY rowid"
    rows = select(trace.database, query, trace.run.conversation_key, as_list(wanted))
    return {row["step"]: message_from(row) for row in rows}


def last_write_before(trace: Trace, step: int) -> int:
    """The step at which another system last changed its memory, or 0."""
    query = "SELECT coalesce(max(step), 0) AS step FROM events WHERE run = ? AND step < ? AND type <> 'answered'"
    return int(select(trace.database, query, trace.run.id, step)[0]["step"])


def facts(trace: Trace, versions: Collection[str]) -> dict[str, Fact]:
    query = f"SELECT id, fact FROM versions WHERE run = ? AND id {IN_LIST}"
    rows = select(trace.database, query, trace.run.id, as_list(versions))
    return {row["id"]: Fact.model_validate_json(row["fact"]) for row in rows}


def made_at(trace: Trace, steps: Collection[int]) -> dict[int, list[str]]:
    """The texts of the versions that each of these steps made."""
    query = f"""
        SELECT step, list(text ORDER BY position) AS texts FROM versions
        WHERE run = ? AND step::VARCHAR {IN_LIST} GROUP BY step
    """
    return {row["step"]: row["texts"] for row in select(trace.database, query, trace.run.id, as_list(map(str, steps)))}


def answers_to(trace: Trace, questions: Collection[str]) -> dict[str, Answer]:
    query = f"SELECT question, body FROM retrievals WHERE run = ? AND question {IN_LIST}"
    rows = select(trace.database, query, trace.run.id, as_list(questions))
    return {row["question"]: Answer.model_validate_json(row["body"]) for row in rows}


def said_after(trace: Trace, step: int) -> list[tuple[int, str, str, str]]:
    """The step, id, speaker and text of what people said after `step`."""
    query = """
        SELECT step, id, speaker, text FROM messages
        WHERE conversation = ? AND step > ? AND step <= ? AND role = 'user' AND text <> '' ORDER BY rowid
    """
    return tuples(trace.database, query, trace.run.conversation_key, step, trace.run.steps)


def embedded_from(trace: Trace, step: int) -> list[tuple[str, str | None, bytes]]:
    """The id, last source message and embedding of each version that was made from `step` on."""
    query = """
        SELECT id, fact ->> '$.sources[#-1].message', embedding FROM versions
        WHERE run = ? AND step >= ? AND embedding <> '' ORDER BY step, position
    """
    return tuples(trace.database, query, trace.run.id, step)
