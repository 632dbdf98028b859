"""One word, icon and colour for each outcome, the same on every page."""

from dataclasses import dataclass

from memcore.model.events import DropReason, Event, Merged, Superseded


@dataclass(frozen=True)
class Look:
    word: str
    icon: str
    """The name of a Material symbol, from the font that Streamlit serves."""
    colour: str
    """Of middling lightness, to be read on light and on dark."""


LOOKS = {
    "added": Look("Added", "add_circle", "#1f9d61"),
    "merged": Look("Merged", "merge", "#3585e0"),
    "updated": Look("Updated", "autorenew", "#d4780f"),
    "dropped": Look("Dropped", "block", "#868c99"),
    "asked": Look("Question", "help", "#9763e6"),
    "failed": Look("Failed", "error", "#e0484e"),
}

OUTCOME_OF_EVENT = {
    "added": "added",
    "merged": "merged",
    "superseded": "updated",
    "dropped": "dropped",
    "answered": "asked",
    "extraction_failed": "failed",
}

DROP_REASONS: dict[DropReason, str] = {
    "assistant": "The assistant said it, and that is not a fact about the user.",
    "system": "A system prompt is not a fact about the user.",
    "tool": "A tool's output is not a fact about the user.",
    "question": "A question states no fact.",
    "small_talk": "Small talk.",
    "below_gate": "It scored below the gate.",
}


def detail(event: Event) -> str:
    """Which kind of merge or update it was."""
    match event:
        case Merged(repeat=True):
            return "a repeat"
        case Superseded(correction=True):
            return "a correction"
        case Superseded():
            return "older news" if event.version == event.old else "a change"
        case _:
            return ""
