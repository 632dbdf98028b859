"""Reads data/training. Its README gives the format."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from memcore.analysis.audit.examples import History, LabelledMemory
from memcore.inference.weights import LABELS
from memcore.model.conversation import Message, Role
from memcore.model.errors import InputError
from memcore.model.record import digest
from memcore.paths import APP_ROOT

FOLDER = APP_ROOT / "data" / "training"
HARD = FOLDER / "hard"
ENGLISH = "en"
MESSAGE = re.compile(r"m(?P<number>\d+) s(?P<session>\d+) (?P<speaker>[^:]+): (?P<text>.+)")
MEMORY = re.compile(r"- (?P<label>\w+) (?P<sources>m\d+(?:,m\d+)*)(?:>m(?P<end>\d+)(?:,m\d+)*)? \| (?P<text>.+)")
MARKED = re.compile(r"\[\[(.+?)\]\]")
ROLES: dict[str, Role] = {"A": "assistant", "T": "tool", "S": "system"}
LABEL_NAMES = {"ok": "supported", "wrong_detail": "contradicted", "stale": "stale"} | {
    label: label for label in LABELS["support"]
}
KEPT_ASIDE, KEPT_ASIDE_IN_OTHER_LANGUAGES = 0.08, 0.22
UNNAMED = 0.3
"""The share of histories in which the speaker is renamed "User", as in most real logs."""


@dataclass(frozen=True)
class Written:
    history: History
    language: str

    @property
    def is_kept_aside(self) -> bool:
        """Whether the history is held out for setting thresholds and measuring. No adapter is trained on it."""
        share = KEPT_ASIDE if self.language == ENGLISH else KEPT_ASIDE_IN_OTHER_LANGUAGES
        return chance("aside", self.history.name) < share


def kept_aside() -> list[Written]:
    return [each for folder in (FOLDER, HARD) for each in read_folder(folder) if each.is_kept_aside]


def read_folder(folder: Path) -> list[Written]:
    return [written for file in sorted(folder.glob("*.txt")) for written in read(file)]


def read(file: Path) -> Iterator[Written]:
    for block in re.split(r"^# ", file.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]:
        header, *lines = filter(None, block.splitlines())
        person, _, language = header.partition(" | ")[2].partition(" | ")
        messages: list[Message] = []
        memories = []
        for line in lines:
            if (found := MESSAGE.fullmatch(line)) and int(found["number"]) == len(messages) + 1:
                messages.append(_message(found, person))
            elif (found := MEMORY.fullmatch(line)) and _is_in_order(found, len(messages)):
                memories.append(_memory(found))
            else:
                raise InputError(f'{file}, in "{header}": this line cannot be read: {line}')
        yield Written(_perhaps_unnamed(History(header, messages, memories), person), language or ENGLISH)


def _message(found: re.Match[str], person: str) -> Message:
    speaker, role = found["speaker"], ROLES.get(found["speaker"], "user")
    return Message(
        id=f"m{found['number']}",
        session=found["session"],
        speaker=person if speaker == "U" else role if speaker in ROLES else speaker,
        role=role,
        text=found["text"].replace("\\n", "\n"),
    )


def _is_in_order(memory: re.Match[str], messages: int) -> bool:
    cited = map(int, re.findall(r"\d+", f"{memory['sources']} {memory['end']}"))
    is_stale = memory["label"] == "stale"
    return memory["label"] in LABEL_NAMES and is_stale == bool(memory["end"]) and max(cited) <= messages


def _memory(found: re.Match[str]) -> LabelledMemory:
    marked = MARKED.search(found["text"])
    return LabelledMemory(
        text=MARKED.sub(r"\1", found["text"]),
        label=LABEL_NAMES[found["label"]],
        sources=tuple(map(int, re.findall(r"\d+", found["sources"]))),
        ended_at=int(found["end"]) if found["end"] else None,
        words=((marked.start(), marked.start() + len(marked[1])),) if marked else (),
    )


def _perhaps_unnamed(history: History, person: str) -> History:
    """Renames the speaker "User" in some histories. Memories keep the name: a system often knows it from elsewhere."""
    if chance("unnamed", history.name) >= UNNAMED:
        return history
    messages = [m.model_copy(update={"speaker": "User"}) if m.speaker == person else m for m in history.messages]
    return replace(history, messages=messages)


def chance(*seed: str) -> float:
    """A number from 0 to 1 that depends only on `seed`, so adding histories never moves one across the split."""
    return int(digest(*seed), 16) / 16**12
