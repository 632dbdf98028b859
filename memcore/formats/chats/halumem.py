"""HaluMem (Chen et al., 2025): one user per line, with memory points and questions for each session."""

import re

from memcore.formats.builder import Builder, read_role
from memcore.formats.document import Node
from memcore.model.conversation import GoldMemory, Transcript

PERSONA_NAME = re.compile(r"Name: ([^;]+);")


def recognises(node: Node) -> bool:
    return node.has("sessions") and any(map(node.has, ("uuid", "persona_info", "user_name")))


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "HaluMem")
    persona = PERSONA_NAME.search(node.optional_text("persona_info") or "")
    name = node.optional_text("user_name") or (persona[1] if persona else None)
    # Sessions count from 0, as they do in HaluMem's own verdict files.
    for number, session in enumerate(node["sessions"].items()):
        for position, turn in enumerate(session.items("dialogue")):
            role = read_role(turn["role"])
            builder.message(
                turn,
                text=turn["content"].text(),
                role=role,
                speaker=name if role == "user" else None,
                id=f"{number}:{position}",
                session=str(number),
                at=turn.optional_moment("timestamp"),
            )
        builder.gold_memories += [_gold_memory(point, str(number)) for point in session.items("memory_points")]
        for question in session.items("questions"):
            builder.question_with_gold(
                question,
                answer=question.optional_text("answer"),
                memories=tuple(item["memory_content"].text() for item in question.items("evidence")),
                category=question.optional_text("question_type"),
            )
    return builder.build(name or node.optional_text("uuid") or default_id)


def _gold_memory(point: Node, session: str) -> GoldMemory:
    return GoldMemory(
        text=point["memory_content"].text(),
        session=session,
        replaces=tuple(old.text() for old in point.items("original_memories") if point.flag("is_update")),
        must_not_store=point.optional_text("memory_source") == "interference",
        category=point.optional_text("memory_type"),
        importance=point.optional_number("importance"),
    )
