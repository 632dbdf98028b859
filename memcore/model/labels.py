"""What people say about a run: the items that can be labelled, the labels, and queues of items to label."""

import unicodedata
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from memcore.model.findings import Words
from memcore.model.kinds import KINDS, Kind
from memcore.model.projects import Scope
from memcore.model.record import Record
from memcore.model.units import Span

ItemKind = Literal["unit", "update", "answer", "message", "gold"]
"""A "message" is labelled for what memory left out of it. A "gold" item is a question's gold answer."""
Verdict = Literal["correct", "hallucination", "partial", "omission", "other", "wrong", "unsure", "withdrawn"]

VERDICTS: dict[ItemKind, tuple[Verdict, ...]] = {
    "unit": ("correct", "hallucination", "partial"),
    "update": ("correct", "hallucination", "omission", "other"),
    "answer": ("correct", "hallucination", "omission"),
    "message": ("correct", "omission"),
    "gold": ("correct", "wrong"),
}
"""The first three are HaluMem's. A label may also be "unsure", or "withdrawn" to cancel its author's last label."""
FAULTS: dict[ItemKind, dict[Kind, Verdict]] = {
    "unit": {kind: about.verdict for kind, about in KINDS.items() if about.verdict},
    "update": {
        "bad_merge": "hallucination",
        "conflict": "hallucination",
        "stale": "omission",
        "wrongly_retired": "other",
        "duplicate": "other",
    },
    "answer": {
        "unsupported_answer": "hallucination",
        "tainted_answer": "hallucination",
        "needless_abstention": "omission",
        "leaked": "other",
        "returned_after_deletion": "other",
    },
    "message": {},
    "gold": {},
}
"""The kinds of finding that a reviewer can choose, each with the verdict that it implies."""

MAX_TEXT, MAX_PARTS, MAX_REVIEWERS = 5_000, 50, 20
MAX_DRAWN = 1_000
"""The most items in a project's queue. Each may be another user's, whose whole run is hashed to get its key."""
MAX_QUEUE_NAME = 100
Name = Annotated[str, StringConstraints(min_length=1, max_length=100)]
Order = Literal["risk", "uncertainty", "random"]


class Item(Record):
    """Something in a run that can be labelled."""

    key: str
    """A hash of the item's text and all the dialogue up to it. Labels refer to this key, so runs can share them."""
    kind: ItemKind
    ref: str
    """The id of its version, question or message in this run."""
    step: int
    text: str
    before: str
    """What an update replaced, or the question of an answer."""

    @property
    def address(self) -> str:
        return f"{self.kind}:{self.ref}"


class Opinion(Record):
    """The part of a label that a reviewer chooses."""

    verdict: Verdict
    fault: Kind | None = None
    words: Words = Field(default=(), max_length=MAX_PARTS)
    """The item's wrong words. For a message, these are the words that memory left out."""
    evidence: tuple[Span, ...] = Field(default=(), max_length=MAX_PARTS)
    correction: str = Field(default="", max_length=MAX_TEXT)
    note: str = Field(default="", max_length=MAX_TEXT)
    tags: tuple[Name, ...] = Field(default=(), max_length=MAX_PARTS)
    decision: bool = False
    """Whether this is the team's final decision on the item, which overrides the reviewers' own labels."""

    def opinion(self) -> dict[str, object]:
        return self.model_dump(include=set(Opinion.model_fields))


class Label(Opinion):
    """A label is never edited. Its author's next label on the same item replaces it."""

    id: Name
    item: Name
    """The item's key."""
    kind: ItemKind
    author: Name
    created_at: datetime
    conversation: str
    run: str
    ref: str
    text: str
    """The last four fields say where the label was given and to what, so that an exported label stands alone."""

    @field_validator("created_at")
    @classmethod
    def _in_utc(cls, moment: datetime) -> datetime:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)

    @model_validator(mode="after")
    def _fits_its_item(self) -> Self:
        if self.verdict not in (*VERDICTS[self.kind], *FAULTS[self.kind].values(), "unsure", "withdrawn"):
            raise ValueError(f'"{self.verdict}" is not a verdict on this kind of item')
        if self.fault and FAULTS[self.kind].get(self.fault) != self.verdict:
            raise ValueError(f'"{self.fault}" does not go with the verdict "{self.verdict}"')
        if not all(0 <= start < end <= len(self.text) for start, end in self.words):
            raise ValueError("the selected words lie outside the text")
        return self

    @property
    def slot(self) -> tuple[str, str, bool]:
        """A later label with the same slot replaces this one."""
        return self.item, folded(self.author), self.decision

    def is_by(self, reviewer: str | None) -> bool:
        return reviewer is not None and folded(self.author) == folded(reviewer)


def folded(name: str) -> str:
    """What all spellings of a reviewer's name share, whatever their case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFC", unicodedata.normalize("NFD", name).casefold()).split())


def standing(history: Sequence[Label]) -> list[Label]:
    """The labels that have been neither replaced nor withdrawn. Both lists are oldest first."""
    last = {label.slot: label.id for label in history}
    ids = set(last.values())
    return [label for label in history if label.id in ids and label.verdict != "withdrawn"]


class Sampling(Record):
    """How a queue is sampled from the items that match a filter, and how it is reviewed."""

    order: Order = "risk"
    size: int | None = Field(default=None, ge=1)
    seed: int = 0
    reviewers: int = Field(default=1, ge=1, le=MAX_REVIEWERS)
    """How many reviewers must label each item."""
    blind: bool = False


class Queue(Record):
    id: str
    run: str
    """It is empty for a project's queue."""
    scope: Scope | None = None
    """The part of a project that a project's queue was drawn from."""
    name: str
    by_findings: bool
    """Whether the filter used the audit's findings. If so, the queue cannot be used to measure the audit."""
    population: int
    sampling: Sampling
    author: str
    created_at: datetime
