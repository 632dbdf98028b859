"""Meeting transcripts in WebVTT and SRT. The speaker's name is in a voice tag or before a colon."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from memcore.formats.builder import Builder, role_of
from memcore.formats.chats import prefixes, speakers
from memcore.formats.context import Context
from memcore.formats.document import Node, line_nodes
from memcore.formats.sources import Source
from memcore.model.conversation import Transcript

TIME = r"(?:\d{1,4}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?"
TIMING = re.compile(rf"\s*{TIME}\s*-->\s*{TIME}(?:\s.*)?")
SIGNATURE = "WEBVTT"
NOT_A_CUE = re.compile(rf"\s*(?:{SIGNATURE}|NOTE|STYLE|REGION)\b")
VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>\s][^<>]*)>")
TAG = re.compile(rf"</?(?:[bciuv]|font|lang|ruby|rt)(?:[.\s][^<>]*)?>|<{TIME}>|\{{\\[^{{}}]*\}}", re.IGNORECASE)
WORD_TIME = re.compile(rf"<{TIME}>")
NEW_VOICE = re.compile(r"^(?:>>+|-(?!\d))\s*")
SOUND = re.compile(r"\[[^\[\]]*\]|♪.*")
SENTENCE_END = re.compile(r"""[.!?。！？]["”’')]*$""")
MAX_JOINED_CHARACTERS = 2_000
"""Limits a message's length, since automatic captions may have no full stops at all."""
UNNAMED = "Speaker"


@dataclass(frozen=True)
class _Line:
    node: Node
    speaker: str | None
    text: str


def recognises(source: Source) -> bool:
    first = prefixes.lines_of(source.opening.lstrip())[:2]
    return first[0].startswith(SIGNATURE) or any(map(TIMING.fullmatch, first))


def read(source: Source, context: Context) -> list[Transcript]:
    text = source.text()
    builder = Builder(Node(None, source.name, context=context), "WebVTT" if SIGNATURE in text[:100] else "SRT")
    cue_lines = _cue_lines(prefixes.lines_of(text), source.name, context)
    lines = list(_spoken(cue_lines, is_rolling=bool(WORD_TIME.search(text))))
    messages = _joined(lines if any(line.speaker for line in lines) else list(_with_prefixed_speakers(lines)))
    names = {message.speaker or UNNAMED for message in messages}
    roles = {name: role_of(name, names) for name in names}
    for message in messages:
        name = message.speaker or UNNAMED
        builder.message(message.node, text=message.text, role=roles[name], speaker=name)
    return [builder.build(source.stem)]


def _cue_lines(lines: Sequence[str], name: str, context: Context) -> Iterator[Node]:
    """The lines of the cues, without their numbers and times."""
    has_begun = False
    for is_filled, group in groupby(line_nodes(lines, name, context), key=lambda node: bool(node.value.strip())):
        block = list(group) if is_filled else []
        timings = {i for i, node in enumerate(block) if TIMING.fullmatch(node.value)}
        if block and not timings and (NOT_A_CUE.match(block[0].value) or not has_begun):
            block[0].skip("Headers, comments and styles", len(block) > 1 or block[0].value.strip() != SIGNATURE)
            continue
        for i, node in enumerate(block):
            is_identifier = i + 1 in timings and (i == 0 or node.value.strip().isdigit())
            if i in timings:
                has_begun = True
                node.skip("Times of cues, which have no date")
            elif "-->" in node.value and re.match(r"\s*\d+:\d", node.value):
                raise node.error("a cue's times should be written like 00:01:02.500 --> 00:01:04.000")
            elif has_begun and not is_identifier:
                yield node


def _spoken(cue_lines: Iterator[Node], *, is_rolling: bool) -> Iterator[_Line]:
    """In rolling captions each cue repeats the previous line, so the repeat is dropped."""
    previous = None
    for node in cue_lines:
        parts = [None, *VOICE.split(node.value)]
        for voice, marked in zip(parts[::2], parts[1::2], strict=True):
            text = NEW_VOICE.sub("", html.unescape(TAG.sub("", marked or "")).strip())
            if SOUND.fullmatch(text):
                node.skip("Sounds and music")
                text = ""
            if voice or (text and not (is_rolling and text == previous)):
                yield _Line(node, voice and " ".join(html.unescape(voice).split()), text)
                previous = text


def _with_prefixed_speakers(lines: Sequence[_Line]) -> Iterator[_Line]:
    """Finds speakers from "Name:" prefixes, for a file with no voice tags."""
    texts = [line.text for line in lines]
    found = [prefixes.read(text, number) for number, text in enumerate(texts)]
    names = speakers.among(list(filter(None, found)), texts)
    for line, prefix in zip(lines, found, strict=True):
        if prefix and prefix.name in names and not prefix.at:
            yield replace(line, speaker=prefix.name, text=prefix.words)
        else:
            line.node.skip(speakers.KEPT_AS_TEXT, bool(prefix))
            yield line


def _joined(lines: Sequence[_Line]) -> list[_Line]:
    """Joins lines up to the end of a sentence, since a cue ends wherever the screen is full."""
    messages: list[_Line] = []
    for line in lines:
        last = messages[-1] if messages else replace(line, speaker=None)
        speaker = line.speaker or last.speaker
        is_open = bool(messages) and not SENTENCE_END.search(last.text[-5:]) and len(last.text) < MAX_JOINED_CHARACTERS
        if is_open and speaker == last.speaker:
            messages[-1] = replace(last, text=f"{last.text} {line.text}".strip())
        else:
            line.node.skip(f'Unnamed speakers (taken as the last one named, or "{UNNAMED}")', not line.speaker)
            messages.append(replace(line, speaker=speaker))
    return [message for message in messages if message.text]
