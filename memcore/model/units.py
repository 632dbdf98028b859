"""Facts, and the versions of units that hold them."""

from datetime import date, datetime
from typing import Literal, NamedTuple

from pydantic import Field

from memcore.model.history import in_order
from memcore.model.record import Record
from memcore.model.tags import StoredTags

Status = Literal["live", "merged", "superseded", "pruned"]
FIRST_SOURCES, LAST_SOURCES = 10, 20
"""A fact that is often repeated keeps only its first and last sources. Its parent versions still have the rest."""


class Span(Record):
    """Words in a message, in code points: `text[start:end]`."""

    message: str
    start: int
    end: int

    def overlap(self, other: "Span") -> int:
        """How many characters they share."""
        return max(0, min(self.end, other.end) - max(self.start, other.start)) * (self.message == other.message)


class Period(Record):
    """A range of dates, both ends included. The label is no more exact than the speaker was."""

    start: date
    end: date
    label: str

    def overlaps(self, other: "Period") -> bool:
        return self.start <= other.end and other.start <= self.end

    def includes(self, day: date) -> bool:
        return self.start <= day <= self.end


class Rewrite(Record):
    """Words that were replaced so that a fact stands alone."""

    kind: Literal["pronoun", "date", "filler"]
    before: str
    after: str


class Fact(Record):
    """One self-contained statement, with the names and dates that it is indexed by."""

    text: str
    sources: tuple[Span, ...]
    speaker: str
    said_on: date | None = None
    said_at: datetime | None = None
    """Orders two facts of one day, or from two time zones."""
    rewrites: tuple[Rewrite, ...] = ()
    people: tuple[str, ...] = ()
    entities: tuple[str, ...] = ()
    places: tuple[str, ...] = ()
    aliases: tuple[tuple[str, str], ...] = ()
    """Two names for one person: ("Noor's sister", "Dalia")."""
    prompt: str | None = None
    """The question that the speaker was answering. It is searched along with the text."""
    period: Period | None = None
    """When the thing happened or will happen, if the speaker said."""
    attribute: str | None = None
    """The attribute that the fact sets, if it can have only one value at a time: "runa: employer"."""
    state: float | None = None
    """The probability that the fact is a state, which may change, and not an event. None if it was not estimated."""
    flaw: Literal["unquoted", "example"] | None = None
    """Set if a large model quoted words that are not in the dialogue, or copied the prompt's example."""
    foreign_id: str | None = None
    """The fact's id in the system that it was imported from."""
    inferred: bool = False
    """Whether the imported system recorded no sources, so that `sources` were found by matching text."""
    is_instruction: bool = Field(default_factory=lambda fact: "gave the instruction" in fact.get("text", ""))
    """Whether it is a standing order to the assistant. Release 0.1.0 recorded that only in the text."""

    @property
    def valid_from(self) -> date | None:
        return self.period.start if self.period else self.said_on

    def was_said_before(self, other: "Fact") -> bool:
        """False if that is not known."""
        if self.said_at and other.said_at:
            return in_order(self.said_at) < in_order(other.said_at)
        return bool(self.said_on and other.said_on and self.said_on < other.said_on)

    def joined(self, other: "Fact", text: str) -> "Fact":
        """Combines two facts into one that is worded as `text` and has the sources and names of both."""
        lists = ("sources", "rewrites", "people", "entities", "places", "aliases")
        both = {name: tuple(dict.fromkeys(getattr(self, name) + getattr(other, name))) for name in lists}
        both["sources"] = both["sources"][:FIRST_SOURCES] + both["sources"][FIRST_SOURCES:][-LAST_SOURCES:]
        either = {name: getattr(self, name) or getattr(other, name) for name in ("period", "is_instruction")}
        later = self if other.was_said_before(self) else other
        return self.model_copy(
            update=both | either | {"text": text, "said_on": later.said_on, "said_at": later.said_at}
        )


class Version(Record):
    """One state of a unit. It is never changed: events end it, and a new version follows."""

    unit: str
    number: int
    step: int
    fact: Fact
    parents: tuple[str, ...] = ()
    tags: StoredTags = ()

    @property
    def id(self) -> str:
        return f"{self.unit}.{self.number}"


class Ending(Record):
    """How a version stopped being live."""

    version: str
    step: int
    status: Status
    successor: str | None
    valid_until: date | None = None
    """The day on which the fact stopped holding in the world."""
    never_true: bool = False


class Unit(Record):
    """A version of a unit, as it stands at some step of a run."""

    version: Version
    ending: Ending | None = None

    @property
    def id(self) -> str:
        return self.version.id

    @property
    def text(self) -> str:
        return self.version.fact.text

    @property
    def foreign_id(self) -> str | None:
        return self.version.fact.foreign_id

    @property
    def sources(self) -> tuple[Span, ...]:
        return self.version.fact.sources

    @property
    def status(self) -> Status:
        return self.ending.status if self.ending else "live"

    @property
    def is_history(self) -> bool:
        """Whether the fact was true once, and so can answer a question about the past."""
        return self.ending is not None and self.ending.status == "superseded" and not self.ending.never_true

    @property
    def has_a_lifetime(self) -> bool:
        """Whether it is known to be one of the values that something takes in turn, such as a home."""
        return bool(self.version.fact.attribute) or self.is_history or len(self.version.parents) == 1

    def is_live_at(self, step: int) -> bool:
        return self.version.step <= step and not (self.ending and self.ending.step <= step)

    def held_during(self, period: Period) -> bool:
        """Whether, as far as is known, the fact was true at some time in `period`."""
        until = self.ending.valid_until if self.ending else None
        return (self.version.fact.valid_from or date.min) <= period.end and period.start < (until or date.max)

    def concerns(self, period: Period) -> bool:
        """Whether the fact held, happened or was said at some time in `period`."""
        fact = self.version.fact
        if self.has_a_lifetime:
            return self.held_during(period)
        said_then = fact.said_on is not None and period.includes(fact.said_on)
        return said_then or (fact.period is not None and fact.period.overlaps(period))


class Brief(NamedTuple):
    """The few fields of a version that are needed to list or filter thousands of them."""

    id: str
    text: str
    status: Status
    step: int
    until: int | None
    parent_status: Status | None
    foreign_id: str | None
