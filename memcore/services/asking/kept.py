"""Keeping, listing and removing questions. A run shares its own with its parent and with all their forks."""

from memcore.formats.builder import MAX_QUESTION_CHARACTERS
from memcore.model.errors import InputError
from memcore.model.kept import KeptQuestion
from memcore.model.record import digest
from memcore.model.text import well_formed
from memcore.services.traces import TraceView
from memcore.store import kept


def of_run(trace: TraceView) -> list[KeptQuestion]:
    """Newest first."""
    return kept.of_root(trace.database, trace.run.root)


def keep(trace: TraceView, step: int, text: str, expected: str = "") -> KeptQuestion:
    """Keeping the same question at the same step again only changes its expected answer."""
    text, expected = well_formed(text).strip(), well_formed(expected).strip()
    if not text or max(len(text), len(expected)) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"A question needs some text. It and its answer may have {MAX_QUESTION_CHARACTERS:,} characters."
        )
    if not 0 <= step <= trace.run.steps:
        raise InputError(f"Run {trace.run.id} has no step {step}: it has {trace.run.steps}.")
    question = KeptQuestion(id=digest(trace.run.root, str(step), text), step=step, text=text, expected=expected)
    kept.save(trace.database, trace.run.root, question)
    return question


def remove(trace: TraceView, id: str) -> None:
    kept.remove(trace.database, trace.run.root, id)
