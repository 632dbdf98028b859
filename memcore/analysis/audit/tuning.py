"""Fine-tunes a judge on labelled memories, and measures a judge against them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from memcore.analysis.audit import examples
from memcore.analysis.audit.examples import History, LabelledMemory, Lesson
from memcore.analysis.audit.judge import Judge
from memcore.analysis.audit.plain import check_memories
from memcore.analysis.audit.support import Support
from memcore.inference import training
from memcore.inference.adapters import Adapter
from memcore.inference.weights import Weights
from memcore.model.errors import InputError
from memcore.model.judges import Rates, Trial
from memcore.model.record import digest
from memcore.model.text import plural

FEWEST_SOUND, FEWEST_FAULTY, FEWEST_CONVERSATIONS = 40, 20, 3
KEPT_ASIDE = 0.3
LEARNING_RATE, EPOCHS = 4e-4, 2
FEWEST_LESSONS, MOST_LESSONS = 4, 1000
"""Limits for one adapter, which apply to sound lessons and to faulty ones separately."""
Judged = tuple[LabelledMemory, Support]


def tune(old: Weights, histories: Sequence[History], progress: Callable[[float], object]) -> tuple[Weights, Trial]:
    """`progress` is called with the rough share done, and may raise to stop the tuning."""
    used, aside = split(histories)
    judge = Judge(old, tick=lambda: progress(0.1))
    before = rates(judged(aside, judge))
    lessons = [lesson for history in used for lesson in examples.lessons(history, judge) if lesson.rank < 2]
    adapters = dict(old.adapters) | _train_adapters(old, lessons, lambda share: progress(0.2 + 0.65 * share))
    new = replace(old, adapters=adapters, version=digest(old.version, *(adapter.key for adapter in adapters.values())))
    return new, Trial(
        trained_on=sum(len(history.memories) for history in used),
        conversations_trained_on=len({history.name for history in used}),
        conversations_kept_aside=len({history.name for history in aside}),
        old_judge=old.name,
        old=before,
        new=rates(judged(aside, Judge(new, tick=lambda: progress(0.9)))),
    )


def _train_adapters(old: Weights, lessons: Sequence[Lesson], progress: Callable[[float], object]) -> dict[str, Adapter]:
    """Trains and returns only the adapters that have enough sound and faulty lessons."""
    chosen = {}
    for name in old.adapters:
        own = examples.sample((lesson for lesson in lessons if lesson.adapter == name), MOST_LESSONS, MOST_LESSONS)
        if FEWEST_LESSONS <= sum(lesson.is_sound for lesson in own) <= len(own) - FEWEST_LESSONS:
            chosen[name] = [lesson.example for lesson in own]
    if not chosen:
        raise InputError("The labelled memories gave too few examples. Select the faulty words of the longer ones.")
    trained: dict[str, Adapter] = {}
    for name, some in chosen.items():
        trained[name] = training.train(
            old.adapters[name],
            some,
            learning_rate=LEARNING_RATE,
            epochs=EPOCHS,
            progress=lambda share, _: progress((len(trained) + share) / len(chosen)),
        )
    return trained


def lack(histories: Sequence[History]) -> str | None:
    """A message that says which labels are still needed for tuning, or None if there are enough."""
    sound, faulty = _counts(histories)
    conversations = len({history.name for history in histories})
    wanted = [
        f"{needed - have} more {what}"
        for have, needed, what in (
            (sound, FEWEST_SOUND, "correct"),
            (faulty, FEWEST_FAULTY, "faulty"),
            (conversations, FEWEST_CONVERSATIONS, "conversation" + "s" * (FEWEST_CONVERSATIONS - conversations > 1)),
        )
        if have < needed
    ]
    if not wanted:
        return None
    return (
        f"Tuning needs settled labels on {FEWEST_SOUND} correct and {FEWEST_FAULTY} faulty memories, in "
        f"{FEWEST_CONVERSATIONS} conversations. There are {sound} and {faulty}, in "
        f"{plural(conversations, 'conversation')}. Still to label: {', '.join(wanted)}."
    )


def split(histories: Sequence[History]) -> tuple[list[History], list[History]]:
    """Splits histories into a training set and a test set. Histories with the same name stay together."""
    if reason := lack(histories):
        raise InputError(reason)
    totals, names = _counts(histories), set[str]()
    for name in sorted({history.name for history in histories}, key=digest):
        has = _counts(history for history in histories if history.name in names)
        would_have = _counts(history for history in histories if history.name in {*names, name})
        helps = any(a < KEPT_ASIDE * total and b > a for a, b, total in zip(has, would_have, totals, strict=True))
        if helps and all(b <= (1 - KEPT_ASIDE) * total for b, total in zip(would_have, totals, strict=True)):
            names.add(name)
    aside = [history for history in histories if history.name in names]
    if not all(_counts(aside)):
        raise InputError(
            "Nearly all the correct or the faulty labels are in one conversation, so none can be kept aside. "
            "Label some of each in another."
        )
    return [history for history in histories if history.name not in names], aside


def judged(histories: Iterable[History], judge: Judge) -> list[Judged]:
    results: list[Judged] = []
    for history in histories:
        checked = check_memories(history.messages, [memory.text for memory in history.memories], judge)
        results += zip(history.memories, checked, strict=True)
    return results


def rates(results: Sequence[Judged]) -> Rates:
    from sklearn.metrics import roc_auc_score

    def flagged(is_faulty: bool) -> float:
        return round(fmean(r.verdict == "flagged" for memory, r in results if memory.is_faulty == is_faulty), 3)

    stale = [result.kind == "stale" for memory, result in results if memory.label == "stale"]
    return Rates(
        memories=len(results),
        faulty=sum(memory.is_faulty for memory, _ in results),
        auroc=round(roc_auc_score([m.is_faulty for m, _ in results], [result.risk for _, result in results]), 3),
        caught=flagged(True),
        false_alarms=flagged(False),
        stale_named=round(fmean(stale), 3) if stale else None,
        unchecked=round(fmean(result.verdict == "unchecked" for _, result in results), 3),
    )


def _counts(histories: Iterable[History]) -> tuple[int, int]:
    """The numbers of sound and of faulty memories."""
    faults = [memory.is_faulty for history in histories for memory in history.memories]
    return faults.count(False), faults.count(True)
