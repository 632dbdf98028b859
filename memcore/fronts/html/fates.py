"""What became of a sentence on its way to an answer, in words, with the change that may fix it."""

from collections.abc import Mapping
from dataclasses import dataclass

from memcore.fronts.html import forking, masking
from memcore.fronts.html.answers import why_not
from memcore.fronts.html.segments import Segment, highlight
from memcore.model.answers import Answer
from memcore.model.edits import Edit
from memcore.model.events import DROP_REASONS
from memcore.model.findings import Finding
from memcore.model.run import Run
from memcore.model.units import Unit
from memcore.services.asking.explanation import Said

AROUND = 80
"""How many characters of the message to show on each side of the sentence."""
FIXES = {
    "gated_out": "Store these words",
    "distorted": "Correct the unit",
    "lost_in_merge": "Undo the merge",
    "wrongly_superseded": "Keep both",
    "pruned": "Pin it",
    "not_updated": "Replace the older fact",
    "cut_by_budget": "Double the budget",
}


@dataclass(frozen=True)
class Fate:
    outcome: str
    """A key of `legend.LOOKS`."""
    title: str
    reason: str
    successor: Unit | None = None


@dataclass(frozen=True)
class Fix:
    words: str
    address: str


def describe(said: Said, run: Run, answer: Answer, step: int, units: Mapping[str, Unit]) -> Fate:
    if said.cause is None:
        return Fate("asked", "Said only later", f"It comes after step {step}, so memory could not have had it.")
    if not (unit := said.unit):
        return _not_stored(said, run.as_of(said.step), step)
    if said.cause == "distorted":
        return Fate("hallucinated", "Changed when stored", "The unit does not say what these words say.")
    if said.cause == "lost_in_merge":
        return Fate("merged", "Lost in a merge", f"It was stored, and a merge at step {unit.version.step} left it out.")
    if said.cause == "not_updated":
        return Fate("outdated", "An older fact stayed", "The answer came from a unit that this should have replaced.")
    explanation = why_not(unit, answer, step, run.settings.budget)
    if (ending := unit.ending) and ending.step <= step and unit.id not in answer.read:
        if ending.status == "pruned":
            return Fate("removed", "Stored, then removed", f"It was pruned or deleted at step {ending.step}.")
        return Fate("updated", "Stored, then replaced", explanation.reason, units.get(ending.successor or ""))
    is_merged = len(unit.version.parents) > 1
    title = f"{'Merged into a fuller unit' if is_merged else 'Stored'}. {explanation.stage}"
    return Fate("omitted" if said.cause != "misread" else "merged" if is_merged else "added", title, explanation.reason)


def _not_stored(said: Said, then: Run, step: int) -> Fate:
    if said.cause == "misread":
        return Fate("added", "In the context", f"{then.system} gave these words to the model that answers.")
    if drop := said.drop:
        reason = (
            "The gate, which picks what is worth storing, turned it down."
            if drop.reason == "below_gate"
            else DROP_REASONS[drop.reason]
        )
        return Fate("dropped", "Dropped", reason)
    if said.stored_at and said.stored_at > step:
        return Fate("asked", "Not stored yet", f"{then.system} stored it only at step {said.stored_at}.")
    if said.failure:
        return Fate("failed", "Not stored", "A call failed at this step.")
    return Fate("omitted", "Never stored", f"{then.system} made no memory that says this, and does not record why.")


def fix(said: Said, run: Run, step: int, units: Mapping[str, Unit]) -> Fix | None:
    """The same change that Errors offers for this cause. Failing that, the nearest one that the run allows."""
    if said.cause in (None, "misread") or (not said.unit and not said.drop and (said.stored_at or 0) > step):
        return None
    if not said.unit and said.drop and said.drop.reason == "secret":
        return None
    miss = Finding(source="check", judge="", stage="answering", kind="missing_answer", step=step, risk=1, reason="")
    related = (said.unit.id,) if said.unit else ()
    miss = miss.model_copy(update={"cause": said.cause, "evidence": (said.sentence,), "related": related})
    if said.cause in FIXES and (address := forking.fix_address(run, miss, units, said.lost_words)):
        return Fix(FIXES[said.cause], address)
    if said.unit and said.unit.is_live_at(step):
        edit, words = Edit(action="correct_unit", target=said.unit.id), "Reword the unit"
    else:
        edit, words = Edit(action="edit_message", target=said.message.id), "Reword the message"
    return Fix(words, forking.address(run.id, edit))


def excerpt(said: Said) -> list[Segment]:
    """The sentence, marked, with a little of its message around it."""
    text, span = masking.masked(said.message.text), said.sentence  # first, since a secret that is cut looks like none
    start = text.rfind(" ", 0, max(0, span.start - AROUND)) + 1
    end = text.find(" ", span.end + AROUND)
    end = len(text) if end < 0 else end
    segments = highlight(text[start:end], [(span.start - start, span.end - start, "source")])
    gap = Segment(" … ", "")
    return [*[gap] * (start > 0), *segments, *[gap] * (end < len(text))]
