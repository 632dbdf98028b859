"""One user's dialogue, and what each arm of an experiment made of each part of it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from memcore.inference.llm.prompts import AUDIT_TASKS
from memcore.model.answers import Answer
from memcore.model.calls import Call
from memcore.model.conversation import GoldAnswer, Message, Question
from memcore.model.events import Added, Combined, Event, Failed, Merged, Pruned, Removed, Superseded
from memcore.model.findings import LOCAL_JUDGE, Finding
from memcore.model.run import Run
from memcore.store import audits, calls
from memcore.store.reading import Trace


class Change(NamedTuple):
    step: int
    type: str
    """That of the event."""
    text: str
    before: str | None
    findings: list[Finding]


@dataclass
class Cell:
    """What one arm did with a batch of messages, or with a question."""

    run: Run
    step: int | None = None
    """The last of its steps. None if the arm has not got this far."""
    changes: list[Change] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    """Those that are about none of the changes, such as a statement that was left out."""
    calls: list[Call] = field(default_factory=list)
    answer: Answer | None = None
    grade: str | None = None

    @property
    def has_a_fault(self) -> bool:
        found = [*self.findings, *(finding for change in self.changes for finding in change.findings)]
        return bool(self.failures) or not all(finding.is_note for finding in found)

    @property
    def outcome(self) -> object:
        """Equal for two cells that did the same."""
        changes = Counter((change.type, change.text) for change in self.changes)
        return changes, bool(self.failures), self.answer and self.answer.text


@dataclass(frozen=True)
class Row:
    items: Sequence[Message | Question]
    """A batch of messages, or one question."""
    cells: Sequence[Cell]
    gold: GoldAnswer | None = None

    @property
    def is_question(self) -> bool:
        return isinstance(self.items[0], Question)

    @property
    def differs(self) -> bool:
        made = [cell.outcome for cell in self.cells if cell.step]
        return any(outcome != made[0] for outcome in made)

    @property
    def has_a_fault(self) -> bool:
        return any(cell.has_a_fault for cell in self.cells)


def rows(traces: Sequence[Trace], *, has_baseline: bool) -> list[Row]:
    """The batches of messages, and then the questions. A baseline comes first, and may have other steps."""
    with traces[0].database.lease():
        script, golds = traces[-1].script(), {gold.question: gold for gold in traces[-1].gold().answers}
        events = [trace.events() for trace in traces]
        parts = _parts(script, [sorted(own) for own in events[has_baseline:]])
        columns = [_cells(trace, own, parts) for trace, own in zip(traces, events, strict=True)]
    found = [
        Row(part, cells, golds.get(part[0].id) if isinstance(part[0], Question) else None)
        for part, cells in zip(parts, zip(*columns, strict=True), strict=True)
    ]
    return sorted(found, key=lambda row: row.is_question)


def _parts(script: dict[int, Message | Question], acted: Sequence[Sequence[int]]) -> list[list[Message | Question]]:
    """Cuts the script wherever no arm is in the middle of a batch. `acted` has each arm's steps with events."""

    def is_between_batches(steps: Sequence[int], step: int) -> bool:
        return (place := bisect_left(steps, step)) == len(steps) or steps[place] == step

    parts: list[list[Message | Question]] = [[]]
    for step, item in script.items():
        parts[-1].append(item)
        is_by_a_question = isinstance(item, Question) or isinstance(script.get(step + 1), Question)
        if is_by_a_question or all(is_between_batches(steps, step) for steps in acted):
            parts.append([])
    return [part for part in parts if part]


def _cells(trace: Trace, events: dict[int, list[Event]], parts: Sequence[Sequence[Message | Question]]) -> list[Cell]:
    run, cells = trace.run, [Cell(trace.run) for _ in parts]
    script = trace.script(last=run.steps)
    at = _cell_of_each_step(script, parts, cells)
    texts, answers = {brief.id: brief.text for brief in trace.briefs()}, trace.answers()
    findings = defaultdict(list)
    for finding in audits.findings(trace.database, run.id):
        if finding.judge == LOCAL_JUDGE:
            findings[None if finding.question else finding.version].append(finding)
    for step, cell in at.items():
        cell.step = step
        cell.answer = answers.get(script[step].id) if isinstance(script[step], Question) else None
        cell.failures += [
            each.reason for each in events.get(step, ()) if isinstance(each, Failed) and not each.recovery
        ]
        cell.changes += _changes(step, events.get(step, ()), texts, findings)
    for finding in findings[None]:
        if finding.step in at:
            at[finding.step].findings.append(finding)
    for measure, step, verdict in audits.verdicts(trace.database, run.id, LOCAL_JUDGE):
        if measure == "answer" and step in at:
            at[step].grade = verdict
    for call in calls.of_run(trace.database, run.id, 1):
        if call.last_step in at and call.task not in AUDIT_TASKS:
            at[call.last_step].calls.append(call)
    return cells


def _cell_of_each_step(
    script: dict[int, Message | Question], parts: Sequence[Sequence[Message | Question]], cells: Sequence[Cell]
) -> dict[int, Cell]:
    """A change that an imported log has apart from the dialogue goes with the message before it."""
    by_item = {(type(item), item.id): cell for part, cell in zip(parts, cells, strict=True) for item in part}
    found: dict[int, Cell] = {}
    latest: Cell | None = cells[0]
    for step, item in script.items():
        if isinstance(item, Question):
            cell = by_item.get((Question, item.id))
        else:
            cell = latest = latest if item.role == "log" else by_item.get((Message, item.id))
        if cell:
            found[step] = cell
    return found


def _changes(
    step: int, events: Iterable[Event], texts: dict[str, str], findings: dict[str | None, list[Finding]]
) -> Iterable[Change]:
    for event in events:
        match event:
            case Added() | Combined():
                yield Change(step, event.type, texts[event.version], None, findings[event.version])
            case Merged():
                found = [*findings[event.incoming], *findings[event.version]]
                yield Change(step, event.type, texts[event.version], texts[event.stored], found)
            case Superseded():
                yield Change(step, event.type, texts[event.new], texts[event.old], findings[event.version])
            case Removed() | Pruned():
                wrongly = [finding for finding in findings[event.version] if finding.kind == "wrongly_retired"]
                yield Change(step, "removed", texts[event.version], None, wrongly)
