"""Settled labels as examples to tune a judge on."""

from collections.abc import Iterator

from memcore.analysis.audit.examples import FALSE, History, LabelledMemory
from memcore.analysis.review import cases
from memcore.model.labels import Label
from memcore.model.record import digest
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit
from memcore.store import catalogue
from memcore.store.database import Database
from memcore.store.reading import Trace

LABEL_OF_FAULT = {fault: fault for fault in (*FALSE, "junk", "stale")} | {"wrong_number": "contradicted"}
"""The training label for each fault. Faults not listed are found by rules, or by comparing two memories."""
OPENING = 3
"""Runs that share this many opening messages count as one conversation, whatever their system or fork."""


def labelled(database: Database) -> list[History]:
    """A history for each run that has settled labels on memories. An item that runs share counts once."""
    histories, seen, runs = [], set[str](), {run.id: run for run in catalogue.list_runs(database)}
    for run in runs.values():
        trace = Trace(database, run)
        found = cases.by_key(case for case in cases.of_run(trace) if case.item.kind == "unit")
        settled = {case.item.ref: case.settled for key, case in found.items() if case.settled and key not in seen}
        seen.update(found)
        if not settled:
            continue
        whole = trace.snapshot()
        messages = list(whole.messages.values())
        memories = [memory for id, label in settled.items() for memory in _memory(whole.units[id], label, whole)]
        root = Trace(database, runs[run.fork.root]).snapshot() if run.fork and run.fork.root in runs else whole
        if memories and (said := [message.text for message in root.messages.values() if message.role == "user"]):
            histories.append(History(digest(*said[:OPENING]), messages, memories))
    return histories


def _memory(unit: Unit, label: Label, run: Snapshot) -> Iterator[LabelledMemory]:
    """Yields the labelled memory, or nothing if the models could learn nothing from the label."""
    if label.fault:
        name = LABEL_OF_FAULT.get(label.fault)
    elif label.verdict == "correct":
        name = None if unit.ending else "supported"  # one that has ended may rightly look stale
    else:
        name = "false" if label.verdict == "hallucination" or label.words else None
    place = {message.id: number for number, message in enumerate(run.messages.values(), 1)}
    sources = tuple(place[span.message] for span in unit.sources)
    after = [number for span in label.evidence if (number := place.get(span.message, 0)) > min(sources, default=0)]
    if name:
        known = () if unit.version.fact.inferred else sources
        yield LabelledMemory(unit.text, name, known, max(after, default=None), label.words)
