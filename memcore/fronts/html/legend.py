"""One word, icon and colour for each outcome, the same on every page."""

from dataclasses import dataclass
from typing import NamedTuple

from memcore.language.answers import is_unknown
from memcore.model import kinds
from memcore.model.events import Combined, Event, Merged, Pruned, Removed, Restored, Superseded
from memcore.model.findings import Cause, Finding, Stage
from memcore.model.kinds import Kind, Severity
from memcore.model.labels import ItemKind, Order, Verdict


@dataclass(frozen=True)
class Look:
    word: str
    icon: str
    """The name of a Material symbol, from the font that Streamlit serves."""
    colour: str
    """A mid-tone, which is readable in both the light and the dark theme."""


LOOKS = {
    "added": Look("Added", "add_circle", "#1f9d61"),
    "merged": Look("Merged", "merge", "#3585e0"),
    "updated": Look("Updated", "autorenew", "#d4780f"),
    "dropped": Look("Dropped", "block", "#868c99"),
    "removed": Look("Removed", "delete", "#a5703f"),
    "asked": Look("Question", "help", "#9763e6"),
    "failed": Look("Failed", "error", "#e0484e"),
    "unsafe": Look("Unsafe", "gpp_bad", "#e8622c"),
    "outdated": Look("Outdated", "history", "#1899a8"),
    "note": Look("Note", "sticky_note_2", "#868c99"),
    "hallucinated": Look("Hallucinated", "report", "#e0484e"),
    "omitted": Look("Omitted", "visibility_off", "#c44fae"),
    "doubtful": Look("Doubtful", "warning", "#a88a14"),
}

STATUS_WORDS = {"live": "Live", "superseded": "Superseded", "merged": "Merged", "pruned": "Removed"}
"""The status "pruned" also covers units that were deleted or forgotten."""

OUTCOME_OF_EVENT = {
    "added": "added",
    "merged": "merged",
    "superseded": "updated",
    "dropped": "dropped",
    "removed": "removed",
    "combined": "merged",
    "pruned": "removed",
    "restored": "added",
    "answered": "asked",
    "failed": "failed",
}


class KindLook(NamedTuple):
    outcome: str
    label: str


OUTCOME_OF_SEVERITY: dict[Severity, str] = {
    "unsafe": "unsafe",
    "false": "hallucinated",
    "outdated": "outdated",
    "missing": "omitted",
    "note": "note",
}
KINDS: dict[Kind, KindLook] = {
    kind: KindLook(OUTCOME_OF_SEVERITY[about.severity], about.label) for kind, about in kinds.KINDS.items()
}


class CauseLook(NamedTuple):
    stage: Stage
    label: str
    meaning: str


CAUSES: dict[Cause, CauseLook] = {
    "never_said": CauseLook("extraction", "Never said", "The right answer was not found in the dialogue."),
    "gated_out": CauseLook("extraction", "Gated out", "It was said, and those words were not stored."),
    "distorted": CauseLook("extraction", "Distorted in extraction", "What was stored is not what was said."),
    "lost_in_merge": CauseLook("updating", "Lost in a merge", "It was stored, and a merge spoiled it."),
    "wrongly_superseded": CauseLook("updating", "Wrongly superseded", "It was stored, and retired while still true."),
    "pruned": CauseLook("updating", "Pruned", "It was stored, and then pruned or deleted."),
    "not_updated": CauseLook("updating", "Not updated", "An older fact stayed live, and the answer came from it."),
    "not_retrieved": CauseLook("answering", "Not retrieved", "It was in memory, and the search missed it."),
    "cut_by_budget": CauseLook("answering", "Cut by the budget", "It was found, and did not fit in the context."),
    "misread": CauseLook("answering", "Misread", "It was in the context, and the answerer did not give it."),
}
NO_ANSWER = "The dialogue does not answer this question, so no answer should be given."


def cause_of(finding: Finding) -> CauseLook | None:
    if finding.cause == "misread" and finding.kind == "unsupported_answer":
        return CAUSES["misread"]._replace(meaning="The answerer went beyond its context.")
    if finding.cause == "misread" and finding.source == "gold" and is_unknown(finding.gold):
        return CAUSES["misread"]._replace(meaning="The answerer took something else in its context for an answer.")
    return CAUSES[finding.cause] if finding.cause else None


VERDICTS: dict[Verdict, KindLook] = {
    "correct": KindLook("added", "correct"),
    "hallucination": KindLook("hallucinated", "hallucination"),
    "partial": KindLook("updated", "partly right"),
    "omission": KindLook("omitted", "omission"),
    "other": KindLook("doubtful", "other fault"),
    "wrong": KindLook("hallucinated", "wrong"),
    "unsure": KindLook("dropped", "unsure"),
}


class ItemLook(NamedTuple):
    noun: str
    question: str
    """What the reviewer is asked."""
    before: str = ""
    """What to call the text that goes before the item's own."""


ITEMS: dict[ItemKind, ItemLook] = {
    "unit": ItemLook("memory", "Does the dialogue support this memory?"),
    "update": ItemLook("update", "Was this the right change to memory?", "Was"),
    "answer": ItemLook("answer", "Is this the right answer?", "Asked"),
    "message": ItemLook("message", "Did memory leave something out? Select the words."),
    "gold": ItemLook("gold answer", "Is this gold answer right?", "Asked"),
}
SEARCH = ItemLook("search", "Did the search return the right memories?", "Asked")
"""For an answer of which only the search's results were recorded."""


ORDERS: dict[Order, str] = {"risk": "Riskiest first", "uncertainty": "Least certain first", "random": "Random sample"}


class ScoreLook(NamedTuple):
    label: str
    meaning: str


SCORES = {
    "recall": ScoreLook("Recall", "Gold memories that are fully stored."),
    "weighted_recall": ScoreLook("Weighted", "Recall by importance, with half for what is partly stored."),
    "false_memory_resistance": ScoreLook("Resistance", "False claims that were kept out of memory."),
    "accuracy": ScoreLook("Accuracy", "Memories that the dialogue or the gold supports."),
    "target_precision": ScoreLook("Precision", "Accuracy among memories that are about what the gold is about."),
    "f1": ScoreLook("F1", "The harmonic mean of precision and recall."),
    **{
        f"{item}_{verdict}": ScoreLook(verdict.capitalize(), meaning)
        for item in ("update", "answer")
        for verdict, meaning in {
            "correct": "It has what the gold has.",
            "hallucination": "It has something wrong in it.",
            "omission": "It is missing, or lacks part of the gold.",
            "other": "It failed in some other way.",
        }.items()
    },
}


SCORE_TITLES = {
    "live_flagged": "Live memories flagged",
    "extraction_flagged": "Memories flagged",
    "updating_flagged": "Versions flagged",
    "answering_flagged": "Answers flagged",
    "recall": "Recall",
    "weighted_recall": "Weighted recall",
    "false_memory_resistance": "False claims kept out",
    "accuracy": "Accuracy",
    "target_precision": "Precision",
    "f1": "F1",
    **{
        f"{item}_{verdict}": f"{item.capitalize()}s {words}"
        for item in ("update", "answer")
        for verdict, words in {
            "correct": "correct",
            "hallucination": "hallucinated",
            "omission": "omitted",
            "other": "with other faults",
        }.items()
    },
}
"""Full titles, for places that show a score without its stage."""


def detail(event: Event) -> str:
    """Which kind of merge or update it was."""
    match event:
        case Merged(repeat=True):
            return "a repeat"
        case Superseded(correction=True) | Removed(correction=True):
            return "a correction"
        case Superseded(neighbours=()):  # an imported update, which may be a change or a correction
            return ""
        case Combined():
            return "a summary" if event.summary else "near-duplicates"
        case Pruned():
            return "pruned"
        case Restored():
            return "restored"
        case Removed():
            return "no longer true" if event.expired else "deleted"
        case Superseded():
            return "an older fact" if event.version == event.old else "a change"
        case _:
            return ""
