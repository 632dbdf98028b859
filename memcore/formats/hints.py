"""What a user can say about a file that MemLens does not recognise, or mistakes for something else."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from memcore.formats.context import listed
from memcore.model.errors import InputError

Kind = Literal["chat", "memories"]
MEANINGS: dict[Kind, tuple[str, ...]] = {
    "chat": ("text", "speaker", "role", "at", "conversation", "user", "session", "id", "prompt", "response"),
    "memories": ("memory", "user", "at", "id"),
}


@dataclass(frozen=True)
class Hint:
    kind: Kind | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    """Maps a meaning, such as "speaker", to the path of its field."""

    @property
    def is_memories(self) -> bool:
        return self.kind == "memories" or "memory" in self.fields

    @property
    def is_chat(self) -> bool:
        return not self.is_memories and bool(self.kind or self.fields)


NO_HINT = Hint()


class UnknownFieldsError(InputError):
    def __init__(self, place: str, fields: Sequence[str]) -> None:
        has = f"Its fields are: {listed(fields)}." if fields else "It has no fields."
        super().__init__(f"{place}: found no messages with a speaker and a text, and no memories. {has}")
