"""Message content in the style of model APIs: text, or blocks of which only some are the speaker's words."""

import json
import re
from datetime import datetime
from enum import Enum

from memcore.formats.builder import Builder
from memcore.formats.document import Node
from memcore.model.conversation import Role
from memcore.model.text import well_formed


class Kind(Enum):
    """Each value is what the preview calls such blocks when they are left out."""

    WORDS = "Words"
    REASONING = "Reasoning"
    CALL = "Tool calls"
    RESULT = "Tool results"
    ATTACHMENT = "Attachments"


# Each new tool brings new types, such as "web_search_tool_result" and "computer_call", but the endings stay the same.
TYPES = {
    Kind.RESULT: re.compile(r"(?:result|response|output)$", re.IGNORECASE),
    Kind.CALL: re.compile(r"(?:use|call|call_chunk|executable_?code)$", re.IGNORECASE),
    Kind.REASONING: re.compile(r"think|thought|reasoning", re.IGNORECASE),
    Kind.ATTACHMENT: re.compile(r"^text-plain$"),  # LangChain's attached file, which has a "text" too
    Kind.WORDS: re.compile(r"text$", re.IGNORECASE),
}


def kind_of(block: Node) -> Kind:
    if not isinstance(block.value, dict):
        return Kind.WORDS
    if block.value.get("thought") is True or block.value.get("isThought") is True:
        return Kind.REASONING
    named = (kind for kind, pattern in TYPES.items() if pattern.search(_type(block)))
    return next(named, Kind.WORDS if block.has("text") or block.has("refusal") else Kind.ATTACHMENT)


def of(content: Node | None) -> list[Node]:
    if content is None:
        return []
    blocks = content.items() if isinstance(content.value, list) else [content]
    return [block for block in blocks if block.value is not None]


def words(blocks: list[Node], marks_attachments: bool = False) -> list[str]:
    """Returns the speaker's text, optionally with a mark such as "[image]" per attachment.

    Reports the rest as skipped.
    """
    texts = []
    for block in blocks:
        if (kind := kind_of(block)) is Kind.WORDS:
            texts.append(_text(block))
            continue
        block.skip(kind.value)
        if kind is Kind.ATTACHMENT and marks_attachments:
            texts.append(f"[{_type(block) or block['type'].text()}]")
    return texts


def add(
    builder: Builder,
    message: Node,
    blocks: list[Node],
    *,
    role: Role,
    id: str,
    speaker: str | None = None,
    session: str | None = None,
    at: datetime | None = None,
) -> None:
    """Adds a message's text. APIs put tool results in the user's turn; here each becomes a tool message."""
    results = [block for block in blocks if kind_of(block) is Kind.RESULT]
    texts = words([block for block in blocks if kind_of(block) is not Kind.RESULT], marks_attachments=True)
    for number, result in enumerate(results, 1):
        own_id = f"{id}.{number}" if texts or number < len(results) else id
        builder.message(result, text=_result(result), role="tool", id=own_id, session=session, at=at)
    if texts or not blocks:
        builder.message(message, text="\n".join(texts), role=role, speaker=speaker, id=id, session=session, at=at)


def add_instructions(builder: Builder, content: Node | None) -> None:
    """Adds a system prompt that is given outside the list of messages."""
    if content and (text := "\n".join(words(of(content)))).strip():
        builder.message(content, text=text, role="system", id="system")


def _type(block: Node) -> str:
    """Gemini's and Bedrock's blocks have no "type", so the name of the field that is set serves as one."""
    fields = sorted(block.fields(), key=lambda key: key.startswith("thought"))  # any block can have a thoughtSignature
    return block.optional_text("type") or ("text" if block.has("text") else next(iter(fields), ""))


def _text(block: Node) -> str:
    if not isinstance(block.value, dict):
        return block.text()
    text = block.get("text", "refusal", "content") or block.holding("")
    return (text["value"] if text.has("value") else text).text()  # the Assistants API wraps it once more


def _result(block: Node) -> str:
    body = block if block.has("type") else block[_type(block)]
    output = body.get("content", "output", "response", "result") if isinstance(body.value, dict) else body
    return _output_text(output) if output else ""


def _output_text(output: Node) -> str:
    """A tool's output may be text, blocks or any JSON."""
    is_blocks = isinstance(output.value, list) and all(part.has("type") or part.has("text") for part in output.items())
    if is_blocks or isinstance(output.value, str):
        return "\n".join(words(of(output), marks_attachments=True))
    return well_formed(json.dumps(output.value, ensure_ascii=False))
