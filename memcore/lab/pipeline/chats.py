"""Reads data/training/chats. The README of data/training gives the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from memcore.inference.tagger import Sort
from memcore.lab.judge import histories
from memcore.model.conversation import Message
from memcore.model.errors import InputError
from memcore.model.units import Span

FOLDER = histories.FOLDER / "chats"
MARK = re.compile(r"«(?P<letter>\w)(?::(?P<key>[\w-]+))?(?:>(?P<ends>[\w,-]+))?»")
SORT_OF: dict[str, Sort] = {
    "s": "state",
    "e": "statement",
    "c": "change",
    "x": "correction",
    "i": "instruction",
    "r": "request",
    "q": "question",
    "t": "small_talk",
    "k": "code",
    "m": "metadata",
    "n": "recall",
    "p": "pasted",
    "f": "role_play",
}
KEPT_ASIDE = 0.12


@dataclass(frozen=True)
class Mark:
    span: Span
    sort: Sort
    key: str | None = None
    ends: tuple[str, ...] = ()
    """The keys of the earlier facts that these words end."""


@dataclass
class Chat:
    name: str
    messages: list[Message] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)

    def marks_at(self, span: Span) -> list[Mark]:
        """The marks that share at least half of their words, or half of the span's, with it."""
        size = span.end - span.start
        return [m for m in self.marks if 2 * m.span.overlap(span) >= min(size, m.span.end - m.span.start) > 0]

    @property
    def is_kept_aside(self) -> bool:
        """Whether the chat is for measuring, so that no model is trained on it."""
        return histories.chance("aside", self.name) < KEPT_ASIDE


def read_all() -> list[Chat]:
    return [chat for file in sorted(FOLDER.glob("*.txt")) for chat in read(file)]


def read(file: Path) -> Iterator[Chat]:
    for block in re.split(r"^# ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        header, *lines = filter(None, block.splitlines())
        chat, user, session = Chat(header), header.partition("|")[2].strip(), 1
        for line in lines:
            if line == "--":
                session += 1
                continue
            speaker, _, marked = line.replace("\\n", "\n").partition(": ")
            text, id = MARK.sub("", marked), f"m{len(chat.messages) + 1}"
            if speaker == "A":
                message = Message(id=id, session=str(session), speaker="assistant", role="assistant", text=text)
            elif MARK.match(marked) and "«" not in text:
                name = user if speaker == "U" else speaker
                message = Message(id=id, session=str(session), speaker=name, role="user", text=text)
                chat.marks += _marks(marked, id)
            else:
                raise InputError(f'{file}, in "{header}": this line cannot be read: {line}')
            chat.messages.append(message)
        yield chat


def _marks(marked: str, message: str) -> Iterator[Mark]:
    found, start = list(MARK.finditer(marked)), 0
    for mark, following in zip(found, [*found[1:], None], strict=True):
        end = start + len(marked[mark.end() : following.start() if following else None])
        ends = tuple(mark["ends"].split(",")) if mark["ends"] else ()
        yield Mark(Span(message=message, start=start, end=end), SORT_OF[mark["letter"]], mark["key"], ends)
        start = end
