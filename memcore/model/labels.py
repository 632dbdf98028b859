"""What people say about a run: the items that can be labelled, the labels, and queues of items to label."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from memcore.model.findings import Words
from memcore.model.kinds import KINDS, Kind
from memcore.model.record import Record
from memcore.model.units import Span

ItemKind = Literal["unit", "update", "answer", "message", "gold"]
"""A message is labelled for what memory left out of it, and gold is a question's gold answer."""
Verdict = Literal["correct", "hallucination", "partial", "omission", "other", "wrong", "unsure", "withdrawn"]

VERDICTS: dict[ItemKind, tuple[Verdict, ...]] = {
    "unit": ("correct", "hallucination", "partial"),
    "update": ("correct", "hallucination", "omission", "other"),
    "answer": ("correct", "hallucination", "omission"),
    "message": ("correct", "omission"),
    "gold": ("correct", "wrong"),
}
"""The first three are HaluMem's. Any label may also be "unsure", or withdraw its author's last."""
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
    },
    "message": {},
    "gold": {},
}
"""The kinds of finding that a reviewer can name, each with the verdict that it amounts to."""

MAX_TEXT, MAX_PARTS, MAX_REVIEWERS = 5_000, 50, 20
Name = Annotated[str, StringConstraints(min_length=1, max_length=100)]
Order = Literal["risk", "uncertainty", "random"]


class Item(Record):
    """Something in a run that can be labelled."""

    key: str
    """A hash of its words and of all the dialogue up to it. Labels hang on this, and so are shared between runs."""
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
    """The item's wrong words or, of a message, those that memory lacks."""
    evidence: tuple[Span, ...] = Field(default=(), max_length=MAX_PARTS)
    correction: str = Field(default="", max_length=MAX_TEXT)
    note: str = Field(default="", max_length=MAX_TEXT)
    tags: tuple[Name, ...] = Field(default=(), max_length=MAX_PARTS)
    decision: bool = False
    """Whether it settles the item for the team, in place of the reviewers' own labels."""

    def opinion(self) -> dict[str, object]:
        return self.model_dump(include=set(Opinion.model_fields))


class Label(Opinion):
    """It is never changed: its author's next label on the item takes its place."""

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
    """These four say where it was given and to what, for those who read it apart from its database."""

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


class Sampling(Record):
    """How a queue is drawn from the items that a filter lets through, and how it is worked."""

    order: Order = "risk"
    size: int | None = Field(default=None, ge=1)
    seed: int = 0
    reviewers: int = Field(default=1, ge=1, le=MAX_REVIEWERS)
    """How many must label each item."""
    blind: bool = False


class Queue(Record):
    id: str
    run: str
    name: str
    """Its filter, in words."""
    by_findings: bool
    """Whether that filter used the audit, so that the queue cannot be used to measure the audit."""
    population: int
    sampling: Sampling
    author: str
    created_at: datetime
