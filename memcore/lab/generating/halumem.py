"""A generated history in HaluMem's format."""

import uuid
from collections import defaultdict
from typing import Any

from memcore.lab.generating import questions
from memcore.model.conversation import GoldMemory, Message, Transcript
from memcore.model.text import MONTHS

UNKNOWN = "Unknown"
"""HaluMem's answers are always text."""
DIFFICULTY = {questions.RECALL: "easy", questions.BOUNDARY: "easy"}


def write(transcript: Transcript) -> dict[str, object]:
    conversation, gold = transcript.conversation, transcript.gold
    said: dict[str, list[Message]] = defaultdict(list)
    for message in conversation.messages:
        said[message.session].append(message)
    sessions = {name: _session(messages) for name, messages in said.items()}
    for memory in gold.memories:
        session = sessions[memory.session or ""]
        session["memory_points"].append(_point(memory, len(session["memory_points"]) + 1, session["end_time"]))
    ending_with = {messages[-1].id: sessions[name] for name, messages in said.items()}
    types = {memory.text: memory.category for memory in gold.memories}
    for question, answer in zip(conversation.questions, gold.answers, strict=True):
        ending_with[question.after]["questions"].append(
            {
                "question": question.text,
                "answer": answer.answer or UNKNOWN,
                "evidence": [{"memory_content": text, "memory_type": types[text]} for text in answer.memories],
                "difficulty": DIFFICULTY.get(answer.category or "", "medium"),
                "question_type": answer.category,
            }
        )
    return {
        "uuid": str(uuid.uuid5(uuid.NAMESPACE_OID, conversation.id)),
        "persona_info": f"Name: {conversation.messages[0].speaker};",
        "sessions": list(sessions.values()),
    }


def _session(messages: list[Message]) -> dict[str, Any]:
    dialogue = [
        {"role": message.role, "content": message.text, "timestamp": _timestamp(message), "dialogue_turn": place // 2}
        for place, message in enumerate(messages)
    ]
    times = {"start_time": _timestamp(messages[0]), "end_time": _timestamp(messages[-1])}
    return times | {"memory_points": [], "dialogue": dialogue, "questions": []}


def _point(memory: GoldMemory, index: int, timestamp: str) -> dict[str, object]:
    return {
        "index": index,
        "memory_content": memory.text,
        "memory_type": memory.category,
        "is_update": str(bool(memory.replaces)),
        "original_memories": memory.replaces,
        "timestamp": timestamp,
        "importance": memory.importance,
        "memory_source": "interference" if memory.must_not_store else "primary",
    }


def _timestamp(message: Message) -> str | None:
    return f"{MONTHS[message.at.month - 1][:3]} {message.at:%d, %Y, %H:%M:%S}" if message.at else None
