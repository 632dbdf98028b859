"""Chooses each adapter's training examples (lessons), and trains it."""

import pickle
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from memcore.analysis.audit import examples
from memcore.analysis.audit.examples import Lesson
from memcore.analysis.audit.judge import Judge
from memcore.inference import training, weights
from memcore.inference.adapters import Adapter
from memcore.lab.judge import histories
from memcore.lab.progress import loss_bar
from memcore.model.record import digest

LEARNING_RATE, SECOND_LEARNING_RATE = 1e-3, 6e-4
MOST = {
    "support": (4600, 3900),
    "change": (8800, 3300),
    "support-multilingual": (800, 700),
    "change-multilingual": (900, 600),
}
"""The most correct and faulty lessons for each adapter. Training on all the correct ones would take hours."""
ENGLISH_FOR_THE_MULTILINGUAL = 0.5
"""A multilingual adapter also gets this proportion of English lessons, since what it learns in English carries over."""
HARD = {"support": (900, 900), "change": (1500, 900)}
REPEATED = {"support": (900, 600), "change": (1400, 600)}
"""English adapters get a second round on the hard histories, mixed with earlier lessons so that they do not forget."""


def lessons_in(folder: Path, work: Path) -> list[Lesson]:
    return [lesson for file in sorted(folder.glob("*.txt")) for lesson in _lessons_of(file, work)]


def _lessons_of(file: Path, work: Path) -> list[Lesson]:
    """Caches the lessons in `work`, so that resumed training sees exactly the same ones."""
    kept = work / f"{file.stem}-{digest(file.read_text(encoding='utf-8'))}.pickle"
    if not kept.exists():
        judge, used = Judge(), [each.history for each in histories.read(file) if not each.is_kept_aside]
        found = [lesson for history in tqdm(used, file.name) for lesson in examples.lessons(history, judge)]
        kept.write_bytes(pickle.dumps(found))
    return list(pickle.loads(kept.read_bytes()))


def train(name: str, work: Path) -> Adapter:
    lessons = lessons_in(histories.FOLDER, work)
    first = _teach(weights.UNTRAINED[name], _first_round(name, lessons), LEARNING_RATE, work / f"{name}-1")
    if name not in HARD:
        return first
    hard = _sample(lessons_in(histories.HARD, work), name, HARD[name])
    return _teach(first, 2 * hard + _sample(lessons, name, REPEATED[name]), SECOND_LEARNING_RATE, work / f"{name}-2")


def _first_round(name: str, lessons: Sequence[Lesson]) -> list[Lesson]:
    chosen = _sample(lessons, name, MOST[name])
    if (english := name.removesuffix("-multilingual")) != name:
        chosen += _sample(lessons, english, [round(ENGLISH_FOR_THE_MULTILINGUAL * most) for most in MOST[name]])
    if name == "change":  # lessons in which a fact ends are rare, so use each twice
        chosen += [lesson for lesson in chosen if not lesson.is_sound]
    return chosen


def _teach(adapter: Adapter, lessons: Sequence[Lesson], learning_rate: float, kept_as: Path) -> Adapter:
    if (done := kept_as.with_suffix(".safetensors")).exists():
        return replace(adapter, weights=done.read_bytes())
    with loss_bar(f"{kept_as.name}, {len(lessons):,} pairs") as report:
        taught = training.train(
            adapter,
            [lesson.example for lesson in lessons],
            learning_rate=learning_rate,
            checkpoint=kept_as.with_suffix(".checkpoint"),
            progress=report,
        )
    done.write_bytes(taught.weights)
    return taught


def _sample(lessons: Sequence[Lesson], adapter: str, most: Sequence[int]) -> list[Lesson]:
    return examples.sample((lesson for lesson in lessons if lesson.adapter == adapter), *most)
