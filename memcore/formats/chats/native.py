"""MemLens's own format: `{"id", "messages", "questions", "gold_memories"}`."""

from collections.abc import Collection

from memcore.formats.builder import Builder, read_role, role_of
from memcore.formats.document import Node
from memcore.formats.metadata import tags_of
from memcore.model.conversation import Conversation, Gold, GoldAnswer, GoldMemory, Message, Transcript


def recognises(node: Node) -> bool:
    return node.has("messages")


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "native")
    messages = node["messages"].items()
    everyone = {speaker for message in messages if (speaker := message.optional_text("speaker"))}
    for message in messages:
        read_message(message, builder, everyone)
    read_questions_and_gold(node, builder)
    return builder.build(node.optional_text("id") or default_id).tagged(tags_of(node))


def read_message(node: Node, builder: Builder, everyone: Collection[str] = ()) -> Message:
    speaker = node.optional_text("speaker")
    if node.optional_text("role"):
        role = read_role(node["role"])
    elif speaker:
        role = role_of(speaker, everyone)
    else:
        raise node.error('a message needs a "speaker" or a "role"')
    return builder.message(
        node,
        text=node["text"].text(),
        role=role,
        speaker=speaker,
        id=node.optional_text("id"),
        session=node.optional_text("session"),
        at=node.optional_moment("at", "timestamp", "created_at"),
        tags=tags_of(node),
    )


def read_questions_and_gold(node: Node, builder: Builder) -> None:
    for question in node.items("questions"):
        if isinstance(question.value, str):
            builder.question(question, text=question.text())
            continue
        id = builder.question(
            question,
            text=question["text"].text(),
            id=question.optional_text("id"),
            after=question.optional_text("after"),
        )
        # "gold": null means that the right response is to abstain.
        if "gold" in question.value:
            evidence = tuple(item.text() for item in question.items("evidence"))
            answer, category = question.optional_text("gold"), question.optional_text("category")
            builder.gold_answers.append(GoldAnswer(question=id, answer=answer, evidence=evidence, category=category))
    builder.gold_memories += [
        GoldMemory(
            text=memory["text"].text(),
            session=memory.optional_text("session"),
            replaces=tuple(item.text() for item in memory.items("replaces")),
            must_not_store=memory.flag("must_not_store"),
            category=memory.optional_text("category"),
            importance=memory.optional_number("importance"),
        )
        for memory in node.items("gold_memories")
    ]


def write(conversation: Conversation, gold: Gold) -> dict[str, object]:
    """The inverse of `read`."""
    answers = {
        each.question: {"gold": each.answer} | each.model_dump(include={"evidence", "category"}, exclude_defaults=True)
        for each in gold.answers
    }
    return {
        "id": conversation.id,
        "messages": [message.model_dump(mode="json", exclude_none=True) for message in conversation.messages],
        "questions": [question.model_dump() | answers.get(question.id, {}) for question in conversation.questions],
        "gold_memories": [memory.model_dump(exclude_defaults=True) for memory in gold.memories],
    }
