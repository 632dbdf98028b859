"""Settled labels as gold, so that what a team found is tested on every later run."""

from collections.abc import Iterator, Sequence

from memcore.analysis.review.cases import Case
from memcore.model.conversation import Gold, GoldAnswer, GoldMemory
from memcore.model.labels import Item, Label
from memcore.model.snapshot import Snapshot


def from_labels(run: Snapshot, cases: Sequence[Case]) -> Gold:
    """The run's own gold plus the team's settled labels, which win where the two differ."""
    settled = [(case.item, label) for case in cases if (label := case.settled)]
    answers = {gold.question: gold for gold in run.gold.answers}
    for kind in ("gold", "answer"):
        for item, label in settled:
            if item.kind == kind:
                _amend(answers, item, label, abstained=run.answers[item.ref].abstained)
    memories = {(memory.session, memory.text): memory for memory in run.gold.memories}
    for kind in ("message", "unit", "update"):
        for case in (case for case in cases if case.item.kind == kind and case.settled):
            # Reviewers who agree that something was left out may each have found another thing.
            for label in case.consensus if kind == "message" else filter(None, [case.settled]):
                memories |= {(memory.session, memory.text): memory for memory in _memories(run, case.item, label)}
    return Gold(answers=tuple(answers.values()), memories=tuple(memories.values()))


def _amend(answers: dict[str, GoldAnswer], item: Item, label: Label, abstained: bool) -> None:
    """Removes gold that was labelled wrong. A correct answer becomes gold only if the question has none."""
    old = answers.get(item.ref)
    evidence = tuple(dict.fromkeys(span.message for span in label.evidence)) or (old.evidence if old else ())
    new = GoldAnswer(question=item.ref, answer=label.correction, evidence=evidence, category=old and old.category)
    if item.kind == "gold" and label.verdict == "wrong":
        del answers[item.ref]
    if item.ref in answers:
        return
    if label.verdict == "correct":
        if item.text or abstained or item.kind == "gold":  # a search whose answer was not recorded gives no gold
            answers[item.ref] = new.model_copy(update={"answer": None if abstained else item.text})
    elif label.correction:
        answers[item.ref] = new


def _memories(run: Snapshot, item: Item, label: Label) -> Iterator[GoldMemory]:
    message, session = run.messages.get(item.step), _session(run, item)
    is_a_change = item.kind == "update" and len(run.units[item.ref].version.parents) < 2
    replaces = (item.before,) if is_a_change and label.verdict != "other" else ()
    if label.verdict == "correct":
        true = [item.text] if item.kind == "unit" or is_a_change else []
    elif item.kind == "message" and message and not label.correction:
        true = [f"{message.speaker}: {item.text[start:end]}" for start, end in label.words or [(0, len(item.text))]]
    else:
        true = [line.strip() for line in label.correction.splitlines() if line.strip()]
    yield from (GoldMemory(text=text, session=session, replaces=replaces) for text in true)
    if item.kind == "unit" and label.verdict == "hallucination":
        yield GoldMemory(text=item.text, session=session, must_not_store=True)


def _session(run: Snapshot, item: Item) -> str | None:
    """The session in which it was said, or None if that is unknown. Another system may have logged it much later."""
    step = item.step
    if item.kind != "message" and (unit := run.units[item.ref]).version.fact.inferred:
        step = max((run.step_of[span.message] for span in unit.sources), default=step)
    message = run.messages.get(step)
    return message.session if message and message.role != "log" else None
