"""What some files hold, as it is shown before anything is stored."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import get_args

from memcore.model.conversation import Gold, Message, Role
from memcore.model.history import Entry, Lookup, Operation
from memcore.model.record import Record
from memcore.model.text import plural
from memcore.services.importing.survey import Contents


class Speaker(Record):
    name: str
    roles: list[Role]
    messages: int


class Part(Record):
    """A conversation, or one user's memory."""

    number: int
    name: str
    format: str
    system: str | None = None
    messages: int
    questions: int
    changes: int = 0
    has_gold: bool
    first_day: date | None
    last_day: date | None


class Summary(Record):
    parts: list[Part]
    speakers: list[Speaker]
    verdicts: dict[str, int]
    """The number of verdicts from each judge."""
    labels: int
    exported: list[tuple[str, int, int]]
    """For each exported run: its conversation, its messages and its labels."""
    skipped: tuple[str, ...]
    warnings: list[str]


def summarize(contents: Contents) -> Summary:
    parts = []
    for number, transcript in enumerate(contents.transcripts, 1):
        chat = transcript.conversation
        parts.append(_part(number, chat.id, transcript.format, chat.messages, len(chat.questions), transcript.gold))
    for number, history in enumerate(contents.histories, 1):
        part = _part(number, history.name, history.format, history.entries, 0, history.gold)
        parts.append(part.model_copy(update={"system": history.system}))
    verdicts: Counter[str] = Counter()
    for each in contents.verdicts:
        verdicts[each.judge] += len(each.records)
    cast = speakers(contents.messages)
    warnings = [*contents.notes, *_warnings(parts, cast)]
    return Summary(
        parts=parts,
        speakers=cast,
        verdicts=verdicts,
        labels=len(contents.labels),
        exported=[(each.conversation, each.count("messages"), each.count("labels")) for each in contents.bundles],
        skipped=contents.skipped,
        warnings=warnings,
    )


def speakers(messages: Sequence[Message]) -> list[Speaker]:
    """Lists the speakers, starting with the one who has the most messages."""
    roles = Counter((message.speaker, message.role) for message in messages)
    counts = Counter(message.speaker for message in messages)
    return [
        Speaker(name=name, roles=[role for role in get_args(Role) if (name, role) in roles], messages=count)
        for name, count in counts.most_common()
    ]


def _part(number: int, name: str, format: str, entries: Sequence[Entry], questions: int, gold: Gold) -> Part:
    days = [entry.at.date() for entry in entries if entry.at]
    return Part(
        number=number,
        name=name,
        format=format,
        messages=sum(isinstance(entry, Message) for entry in entries),
        questions=questions + sum(isinstance(entry, Lookup) for entry in entries),
        changes=sum(isinstance(entry, Operation) for entry in entries),
        has_gold=bool(gold.answers or gold.memories),
        first_day=min(days, default=None),
        last_day=max(days, default=None),
    )


def _warnings(parts: Sequence[Part], cast: Sequence[Speaker]) -> Iterator[str]:
    for speaker in cast:
        if "user" in speaker.roles and "assistant" in speaker.roles:
            yield (
                f"{speaker.name} is a person in some places and an assistant in others. "
                "Choose one role, since an assistant's words do not count as facts."
            )
    if undated := sum(bool(part.messages and not part.first_day) for part in parts):
        yield f'There are no times in {plural(undated, "conversation")}, so "yesterday" cannot become a date.'
    if silent := sum(bool(part.system and not part.messages) for part in parts):
        whose = f" for {plural(silent, 'user')}" * (silent < len(parts))
        yield (
            f"There is no dialogue{whose}, so memories can be checked only against each other. A transcript would help."
        )
