"""Applies the user's choices after a preview: which chats to take, who is who, and whether to join the chats."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from memcore.model.conversation import Conversation, Gold, Message, Transcript
from memcore.model.errors import InputError
from memcore.model.history import History

NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


@dataclass(frozen=True)
class Cast:
    people: Collection[str] = ()
    assistants: Collection[str] = ()
    user: str | None = None
    """A name for the speaker whom the file only calls "User"."""

    def check(self, speakers: Collection[str]) -> None:
        for name in (*self.people, *self.assistants):
            if name not in speakers:
                raise InputError(f'Nobody is called "{name}". The speakers are: {", ".join(list(speakers)[:20])}.')

    def apply(self, message: Message) -> Message:
        name = message.speaker
        role = "user" if name in self.people else "assistant" if name in self.assistants else message.role
        name = self.user if self.user and name.lower() in ("user", "human") else name
        is_same = (name, role) == (message.speaker, message.role)
        return message if is_same else message.model_copy(update={"speaker": name, "role": role})

    def recast(self, transcript: Transcript) -> Transcript:
        messages = tuple(map(self.apply, transcript.conversation.messages))
        return transcript.model_copy(
            update={"conversation": transcript.conversation.model_copy(update={"messages": messages})}
        )

    def recast_history(self, history: History) -> History:
        entries = tuple(self.apply(entry) if isinstance(entry, Message) else entry for entry in history.entries)
        return history.model_copy(update={"entries": entries})


def pick(names: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """Returns the positions of the wanted names. Each is given as a name, a number, a range or part of a name."""
    chosen: set[int] = set()
    for each in wanted:
        found = [i for i, name in enumerate(names) if name == each]
        if not found and (numbers := NUMBERS.fullmatch(each)):
            found = [i for i in range(len(names)) if int(numbers[1]) <= i + 1 <= int(numbers[2] or numbers[1])]
        if not (found := found or [i for i, name in enumerate(names) if each.casefold() in name.casefold()]):
            raise InputError(f'Nothing matches "{each}". The preview lists what there is.')
        chosen.update(found)
    return sorted(chosen) if wanted else list(range(len(names)))


def as_sessions(transcripts: Sequence[Transcript], id: str) -> Transcript:
    """Joins chats into one conversation, in the order in which they began."""
    parts = [
        _prefixed(transcript, f"{number}/") for number, transcript in enumerate(sorted(transcripts, key=_start), 1)
    ]
    return Transcript(
        conversation=Conversation(
            id=id,
            messages=tuple(message for part in parts for message in part.conversation.messages),
            questions=tuple(question for part in parts for question in part.conversation.questions),
        ),
        gold=Gold(
            answers=tuple(answer for part in parts for answer in part.gold.answers),
            memories=tuple(memory for part in parts for memory in part.gold.memories),
        ),
        format=transcripts[0].format,
    )


def _start(transcript: Transcript) -> datetime:
    return next((m.at.replace(tzinfo=None) for m in transcript.conversation.messages if m.at), datetime.max)


def _prefixed(transcript: Transcript, prefix: str) -> Transcript:
    """Puts `prefix` before every id and session, so that they differ from those of other chats."""
    fields = transcript.model_dump()
    records = [*(fields["conversation"][name] for name in ("messages", "questions")), *fields["gold"].values()]
    for record in (record for some in records for record in some):
        record.update(
            {name: prefix + record[name] for name in ("id", "session", "after", "question") if record.get(name)}
        )
        if "evidence" in record:
            record["evidence"] = [prefix + id for id in record["evidence"]]
    for record, message in zip(fields["conversation"]["messages"], transcript.conversation.messages, strict=True):
        record["tags"] = message.tags
    return Transcript(**fields)
