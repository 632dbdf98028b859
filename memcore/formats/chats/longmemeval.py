"""LongMemEval (Wu et al., 2024): each record is one question, with a history of its own."""

from datetime import datetime

from memcore.formats.builder import Builder, read_role
from memcore.formats.document import Node
from memcore.model.conversation import Transcript


def recognises(node: Node) -> bool:
    return node.has("haystack_sessions")


def read(node: Node, default_id: str) -> Transcript:
    builder, id = Builder(node, "LongMemEval"), node.optional_text("question_id") or default_id
    sessions, times = node.items("haystack_sessions"), [time.moment() for time in node.items("haystack_dates")]
    if len(times) != len(sessions):
        raise node.error(f"there are {len(sessions)} sessions, and {len(times)} dates")
    evidence = []
    dated = sorted(zip(times, sessions, strict=True), key=lambda each: (each[0] or datetime.min).replace(tzinfo=None))
    for number, (at, session) in enumerate(dated, 1):
        for turn in session.items():
            role = read_role(turn["role"])
            said = builder.message(turn, text=turn["content"].text(), role=role, session=str(number), at=at)
            evidence += [said.id] * turn.flag("has_answer")
    # A question takes the date of the previous message, so an empty message is added to set that date.
    asked_at = node.optional_moment("question_date")
    if asked_at and not builder.is_empty and asked_at.date() != said.day:
        builder.message(node, text="", role="log", speaker="Log", session=said.session, at=asked_at)
    builder.question_with_gold(
        node,
        answer=None if id.endswith("_abs") else node.optional_text("answer"),  # "_abs" means "abstain"
        evidence=tuple(evidence),
        category=node.optional_text("question_type"),
    )
    return builder.build(id)
