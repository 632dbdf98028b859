"""Where a version came from, and where its words went."""

from collections.abc import Mapping
from dataclasses import dataclass

from memcore.analysis.audit import lineage
from memcore.language import words
from memcore.model.answers import Answer
from memcore.model.conversation import Message
from memcore.model.units import Unit
from memcore.store import calls, evidence, outline, usage
from memcore.store.reading import Trace

MOST_OF_A_CALL = 6
WRITING_TASKS = ("chat", "compress", "synthesize")
"""The tasks of the calls to a large model that can write a memory."""


@dataclass(frozen=True)
class Reach:
    merges: list[Unit]
    answers: list[tuple[int, Answer]]
    """The answers that cite the version, or a merge of it, with their steps."""
    contexts: int
    """How many other answers had the version in their context."""


def reach(trace: Trace, units: Mapping[str, Unit], version: str, since: int = 0) -> Reach:
    """Where a version's words went, from the step `since` on."""
    carriers = lineage.carriers(units, version)
    ids = {unit.id for unit in carriers}
    readers = usage.answers_that_read(trace, ids, since)
    citing = [(step, answer) for step, answer in readers.items() if ids.intersection(answer.cited)]
    return Reach(carriers[1:], citing, len(readers) - len(citing))


def call_behind(trace: Trace, unit: Unit) -> str | None:
    """The id of the first call at the unit's step whose reply has the most of its words."""
    step, wanted = unit.version.step, words.term_set(unit.text)
    made = [
        c for c in calls.of_run(trace.database, trace.run.id, step, step, with_texts=True) if c.task in WRITING_TASKS
    ]
    best = max(made, key=lambda call: (not call.failure, len(wanted & words.term_set(call.reply))), default=None)
    return best.id if best else None


def messages_of_call(trace: Trace, step: int) -> dict[int, Message]:
    """By step, the last messages that another system was given before it wrote at `step`."""
    with trace.database.lease():
        last = outline.last_message_step(trace, step)
        script = trace.script(max(evidence.last_write_before(trace, last), last - MOST_OF_A_CALL) + 1, last)
    return {at: item for at, item in script.items() if isinstance(item, Message) and item.text}
