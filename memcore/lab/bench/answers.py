"""How well the questions are answered, from how much memory, and how fast."""

import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

from memcore.analysis.audit import grading
from memcore.analysis.audit.judge import Judge
from memcore.language import words
from memcore.language.answers import is_unknown
from memcore.memory.builtin.choice import engine_for
from memcore.memory.builtin.local import warm_up
from memcore.memory.builtin.pipeline import runner
from memcore.model.answers import Answer
from memcore.model.conversation import GoldAnswer, Transcript
from memcore.model.findings import LOCAL_JUDGE
from memcore.model.run import Settings
from memcore.model.snapshot import Snapshot
from memcore.model.text import count_tokens

VARIANTS: dict[str, dict[str, object]] = {
    "full": {},
    "no gate": {"gate": 0},
    "no synthesis": {"synthesis": False},
    "no planning": {"planning": False},
}
Result = tuple[GoldAnswer, Answer]


def measure(
    transcripts: Sequence[Transcript], settings: Settings, progress: Callable[[int], object]
) -> dict[str, object]:
    if not settings.uses_endpoint:
        warm_up(settings)
    seconds = {"build": 0.0, "answer": 0.0}
    runs, done, failed = [], 0, 0
    for transcript in transcripts:
        steps, since = [], time.monotonic()
        for step in runner.run(transcript.conversation, settings, engine_for(settings)):
            seconds["answer" if step.answer else "build"] += (now := time.monotonic()) - since
            steps.append(step)
            failed += any(event.type == "failed" and not event.recovery for event in step.events)
            progress(done := done + 1)
            since = now
        runs.append(Snapshot.of(transcript, steps))

    results = [(gold, run.answers[gold.question]) for run in runs for gold in run.gold.answers]
    answerable = [result for result in results if not is_unknown(result[0].answer)]
    categories = _by_category(results)
    return {
        "f1": _mean(f1 for figures in categories.values() if (f1 := figures["f1"]) is not None),
        "gold_in_context": _mean(_in_context(*result) for result in answerable if words.terms(result[0].answer or "")),
        "context_tokens": _mean(count_tokens(answer.context) for _, answer in results),
        "abstains_on_answerable": _mean(answer.abstained for _, answer in answerable),
        "abstains_on_unanswerable": _mean(answer.abstained for gold, answer in results if is_unknown(gold.answer)),
        "failed_steps": failed,
        "stored_share": stored_share(runs),
        "build_seconds": round(seconds["build"], 1),
        "seconds_per_question": round(seconds["answer"] / sum(len(run.answers) for run in runs), 3),
        "judge": LOCAL_JUDGE,
        "categories": categories,
    }


def word_f1(answer: str, gold: str) -> float:
    """F1 over sets of words, as in SimpleMem's LoCoMo evaluation."""
    given, wanted = (set(re.sub(r"[.,!?]", " ", text.lower()).split()) for text in (answer, gold))
    return 2 * len(given & wanted) / (len(given) + len(wanted) or 1)


def stored_share(runs: Sequence[Snapshot]) -> float:
    """Tokens in live units and in history, over the tokens said."""
    stored = sum(count_tokens(unit.text) for run in runs for unit in run.units.values() if unit.status != "merged")
    return round(stored / (sum(count_tokens(m.text) for run in runs for m in run.messages.values()) or 1), 3)


def _by_category(results: Sequence[Result]) -> dict[str, dict[str, float | None]]:
    """A category has an F1 only if most of its questions have an answer."""
    attempts = [grading.Attempt.of(answer, gold) for gold, answer in results]
    groups = defaultdict(list)
    for (gold, _), attempt, grade in zip(results, attempts, grading.grade(attempts, Judge()), strict=True):
        groups[gold.category or "all"].append((attempt, grade))
    figures: dict[str, dict[str, float | None]] = {}
    for name, group in sorted(groups.items()):
        scored = [word_f1(a.answer or "", a.gold or "") for a, _ in group if not is_unknown(a.gold)]
        figures[name] = {
            "questions": len(group),
            "f1": _mean(scored) if 2 * len(scored) >= len(group) else None,
            "correct": _mean(grade.verdict == "correct" for _, grade in group),
            "abstained": _mean(attempt.answer is None for attempt, _ in group),
        }
    return figures


def _in_context(gold: GoldAnswer, answer: Answer) -> float:
    wanted = words.term_set(gold.answer or "")
    return len(wanted.intersection(words.terms(answer.context))) / len(wanted)


def _mean(values: Iterable[float]) -> float | None:
    return round(fmean(found), 3) if (found := list(values)) else None
