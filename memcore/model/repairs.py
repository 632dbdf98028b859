"""What to delete or rewrite in the real store. Repairs are derived from labels and findings, and never stored."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from memcore.model.kinds import KINDS, Kind
from memcore.model.labels import FAULTS, ItemKind, Label, Opinion, Verdict

State = Literal["review", "confirmed", "applied", "returned", "rejected"]
"""A "confirmed" repair is still to do. It is "applied" once a later log shows it, and "returned" if it was undone."""
DELETE_TAG = "delete"
"""An update's verdicts cannot say that its result should go for any other reason, so a reviewer's tag does."""


class Stored(NamedTuple):
    """A version of one user's memory."""

    user: str
    run: str
    version: str
    id: str | None
    """The store's own id, if it gave one."""
    text: str
    step: int
    is_merged: bool
    """Whether it was made by a merge, and so is labelled as an update."""
    until: int | None = None
    """The step that ended it."""
    next_log: int | None = None
    """The step from which the run's entries came in a later log than this one. None if it is not made from logs."""

    @property
    def place(self) -> tuple[str, str]:
        return self.run, self.version

    @property
    def unit(self) -> str:
        return self.version.partition(".")[0]

    @property
    def item_kind(self) -> ItemKind:
        return "update" if self.is_merged else "unit"


class Change(NamedTuple):
    """A repair as the store sees it, whichever run it was confirmed in."""

    user: str
    id: str | None
    text: str | None


@dataclass(frozen=True)
class Repair:
    project: str
    memory: Stored
    state: State
    text: str | None
    """The new text, or None to delete the memory."""
    kind: Kind | None
    reason: str
    confirmed_by: tuple[str, ...] = ()
    """Who confirmed it, or who rejected it."""
    finding: str | None = None
    outcome: str = ""
    """What later logs showed, in a sentence."""
    now: Stored | None = None
    """The live memory that took its place, or that says it again."""
    is_back: bool = False
    """Whether this memory says again what an earlier repair removed."""

    @property
    def action(self) -> Literal["delete", "update"]:
        return "delete" if self.text is None else "update"

    def acceptance(self) -> Opinion:
        """The label that confirms it."""
        faults = FAULTS[self.memory.item_kind]
        is_false = self.kind is not None and KINDS[self.kind].severity == "false"
        verdict: Verdict = "hallucination" if is_false else "other"
        fault = self.kind if self.kind in faults and faults[self.kind] != "omission" else None
        opinion = Opinion(verdict=faults[fault] if fault else verdict, fault=fault, decision=True)
        needs_tag = self.memory.is_merged and not _faults_an_update(opinion)
        return opinion.model_copy(update={"correction": self.text or "", "tags": (DELETE_TAG,) * needs_tag})


def correction(label: Label) -> str | None:
    return label.correction if label.correction.strip() not in ("", label.text.strip()) else None


def asks_for_repair(label: Label) -> bool:
    """Whether a label on a memory, or on the update that made it, says to rewrite it or to delete it."""
    if correction(label):
        return True
    if label.kind == "update":
        return _faults_an_update(label)
    if label.verdict == "partial":  # deleting a memory that is partly right takes more than that verdict
        return bool(label.fault) or label.decision
    return label.verdict in ("hallucination", "other")


def _faults_an_update(opinion: Opinion) -> bool:
    """An update that left something out, or retired the wrong memory, may still have written a true one."""
    is_tagged = opinion.verdict == "other" and DELETE_TAG in opinion.tags
    return opinion.verdict == "hallucination" or opinion.fault == "duplicate" or is_tagged
