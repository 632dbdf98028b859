"""Builds a transcript, and makes the checks that all formats share."""

import re
from collections.abc import Collection
from datetime import datetime
from typing import Any

from memcore.formats.document import Node
from memcore.model.conversation import Conversation, Gold, GoldAnswer, GoldMemory, Message, Question, Role, Transcript
from memcore.model.tags import Tags
from memcore.model.text import plain_spaces

MAX_MESSAGE_CHARACTERS = 200_000
MAX_QUESTION_CHARACTERS = 2_000
MAX_NAME_CHARACTERS = 200
PREVIEW_CHARACTERS = 220

ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "agent", "ai", "bot", "model", "gpt", "chatgpt"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
    **dict.fromkeys(("tool", "function"), "tool"),
    "log": "log",
}
ASSISTANTS = re.compile(
    r"(?:ai|virtual|support)[ _-](?:agent|assistant)|chatbot|llm|meta ai|.+[ _-]bot|(?-i:.+Bot)|"
    r".+\((?:ai|bot|assistant)\)|"
    r"(?:(?:chat)?gpt|claude|gemini|bard|(?:github )?copilot|codex|grok|deepseek|llama|mistral|qwen|perplexity)"
    r"(?:[ -]?(?:\d.*|(?:ai|opus|sonnet|haiku|code|pro|flash)\b.*))?",
    re.IGNORECASE,
)
ALSO_HUMAN_NAMES = frozenset(["claude", "bard", "gemini", "mistral"])


def read_role(node: Node) -> Role:
    if (role := ROLES.get(node.text().strip().lower())) is None:
        raise node.error(f'"{node.text()[:40]}" is not a role. Use user, assistant, system or tool.')
    return role


def role_of(speaker: str, everyone: Collection[str] = ()) -> Role:
    """Guesses a role from a name: anyone is a person, except "Assistant", "GPT-4" and the like.

    "Claude" is a person only if `everyone` is a group of people with names. The preview shows the guess.
    """
    name = without_parentheses(speaker)
    if role := ROLES.get(name.lower()):
        return role
    if name.lower() in ALSO_HUMAN_NAMES and _is_a_group(everyone):
        return "user"
    return "assistant" if ASSISTANTS.fullmatch(name) or ASSISTANTS.fullmatch(speaker) else "user"


def without_parentheses(speaker: str) -> str:
    """Turns "Ines (guest)" into "Ines"."""
    return speaker.partition("(")[0].strip() or speaker


def _is_a_group(speakers: Collection[str]) -> bool:
    people = {without_parentheses(speaker).lower() for speaker in speakers if role_of(speaker) == "user"}
    return len(people) > 1 and people.isdisjoint(ROLES)


def day_of(at: datetime | None) -> str | None:
    """The session id to use in a format without sessions, where each day counts as one session."""
    return at.date().isoformat() if at else None


class Builder:
    """Collects one conversation. Each `node` is the place that an error should name."""

    def __init__(self, node: Node, format: str) -> None:
        self._node = node
        self._format = format
        self._messages: dict[str, Message] = {}
        self._questions: dict[str, Question] = {}
        self.gold_answers: list[GoldAnswer] = []
        self.gold_memories: list[GoldMemory] = []

    def message(
        self,
        node: Node,
        *,
        text: str,
        role: Role,
        speaker: str | None = None,
        id: str | None = None,
        session: str | None = None,
        at: datetime | None = None,
        tags: Tags = (),
    ) -> Message:
        id = id or f"m{len(self._messages) + 1}"
        speaker = plain_spaces(speaker or role.capitalize())
        if id in self._messages:
            raise node.error(f'the message id "{id}" is used twice')
        limit_length(node, "message", text, MAX_MESSAGE_CHARACTERS)
        limit_length(node, "speaker's name", speaker, MAX_NAME_CHARACTERS)
        text = text[:PREVIEW_CHARACTERS] if node.context.is_preview else text
        self._messages[id] = Message(
            id=id, speaker=speaker, role=role, text=text, session=session or "1", at=at, tags=tags
        )
        return self._messages[id]

    def question(self, node: Node, *, text: str, id: str | None = None, after: str | None = None) -> str:
        """Adds a question, by default after the last message so far, and returns its id."""
        id = id or f"q{len(self._questions) + 1}"
        after = after or next(reversed(self._messages), None)
        if id in self._questions:
            raise node.error(f'the question id "{id}" is used twice')
        if after is None:
            raise node.error("this question comes before any message")
        if after not in self._messages:
            raise node.error(f'"after" names the message "{after}", which is not in the conversation')
        if not text.strip():
            raise node.error("the question is empty")
        limit_length(node, "question", text, MAX_QUESTION_CHARACTERS)
        self._questions[id] = Question(id=id, text=text, after=after)
        return id

    def question_with_gold(self, node: Node, **gold: Any) -> None:
        """Adds the node's "question", with the fields of its `GoldAnswer`."""
        self.gold_answers.append(GoldAnswer(question=self.question(node, text=node["question"].text()), **gold))

    def has_message(self, id: str) -> bool:
        return id in self._messages

    @property
    def is_empty(self) -> bool:
        return not self._messages

    def build(self, id: str) -> Transcript:
        if not self._messages:
            raise self._node.error("the conversation has no messages")
        messages, questions = tuple(self._messages.values()), tuple(self._questions.values())
        conversation = Conversation(id=id, messages=messages, questions=questions)
        gold = Gold(answers=tuple(self.gold_answers), memories=tuple(self.gold_memories))
        return Transcript(conversation=conversation, gold=gold, format=self._format)


def limit_length(node: Node, what: str, text: str, limit: int) -> None:
    if len(text) > limit:
        raise node.error(f"the {what} has {len(text):,} characters; the limit is {limit:,}")
