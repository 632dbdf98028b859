"""What erasing a person from a space would take, for someone to read before they confirm it."""

from dataclasses import dataclass
from itertools import groupby

from memcore.model.conversation import Message
from memcore.services.catalogue import Catalogue
from memcore.services.spaces import erasure
from memcore.services.workspace import Workspace, open_trace


@dataclass(frozen=True)
class Cut:
    speaker: str
    text: str
    spans: list[tuple[int, int]]
    """The start and end of each part of the text that would go."""


@dataclass(frozen=True)
class Preview:
    messages: list[Cut]
    memories: list[str]
    """The text of each version."""
    questions: int
    bookmarks: int
    forks: list[str]


def of_person(workspace: Workspace, run: str, name: str) -> Preview:
    trace = open_trace(workspace, run)
    redaction = erasure.of_person(trace, name)
    with trace.lease():
        whole, family = trace.snapshot(), Catalogue(workspace).family(trace.run)
    said = {step: item for step, item in sorted(redaction.script.items()) if isinstance(item, Message)}
    return Preview(
        messages=[_cut(whole.messages[step], after) for step, after in said.items()],
        memories=[whole.units[id].text for id in redaction.versions],
        questions=len(redaction.script) - len(said),
        bookmarks=len(redaction.bookmarks),
        forks=[each.id for each in family if each.fork],
    )


def _cut(before: Message, after: Message) -> Cut:
    spans, start = [], 0
    for is_erased, characters in groupby(after.text, lambda character: character == erasure.MASK):
        end = start + len(list(characters))
        if is_erased:
            spans.append((start, end))
        start = end
    return Cut(before.speaker, before.text, spans)
