"""LoCoMo (Maharana et al., 2024), in its current layout and its first, flat one."""

import re

from memcore.formats.builder import Builder
from memcore.formats.document import Node
from memcore.model.conversation import GoldMemory, Transcript

CATEGORIES = {"1": "multi-hop", "2": "temporal", "3": "open-domain", "4": "single-hop", "5": "trap"}
SESSION = re.compile(r"session_(\d{1,6})")
# Evidence is written untidily: "D8:6; D9:17", "D:11:26", "D30:05".
TURN_ID = re.compile(r"D:?0*(\d+):0*(\d+)")


def recognises(node: Node) -> bool:
    return node.has("speaker_a") or (node.has("conversation") and node["conversation"].has("speaker_a"))


def read(node: Node, default_id: str) -> Transcript:
    builder = Builder(node, "LoCoMo")
    dialogue = node.get("conversation") or node
    numbers = [found[1] for key in dialogue.fields() if (found := SESSION.fullmatch(key))]
    for number in sorted(numbers, key=int):
        _read_session(dialogue, number, builder)
        observed = (node.get("observation") or node).get(f"session_{number}_observation")
        builder.gold_memories += [
            GoldMemory(text=fact.text(), session=number)
            for by_speaker in (observed.fields().values() if observed else ())
            for observation in by_speaker.items()
            for fact in observation.items()[:1]
        ]
    for question in node.items("qa"):
        _read_question(question, builder)
    return builder.build(node.optional_text("sample_id") or default_id)


def _read_session(dialogue: Node, number: str, builder: Builder) -> None:
    at = dialogue.optional_moment(f"session_{number}_date_time")
    for turn in dialogue.items(f"session_{number}"):
        photo = f" [photo: {caption}]" if (caption := turn.optional_text("blip_caption")) else ""
        builder.message(
            turn,
            text=turn["text"].text() + photo,
            role="user",
            speaker=turn["speaker"].text(),
            id=turn.optional_text("dia_id"),
            session=number,
            at=at,
        )


def _read_question(node: Node, builder: Builder) -> None:
    cited = " ".join(item.text() for item in node.items("evidence"))
    turns = (f"D{session}:{turn}" for session, turn in TURN_ID.findall(cited))
    category = node.optional_text("category")
    builder.question_with_gold(
        node,
        answer=node.optional_text("answer"),
        evidence=tuple(filter(builder.has_message, turns)),
        category=CATEGORIES.get(category or "", category),
    )
