"""Computes scores from judgements, with no model. Those against gold follow HaluMem's definitions."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass

from memcore.model.findings import Judgement, Measure, Source, Stage
from memcore.model.record import Record

CREDIT = {"full": 1.0, "partial": 0.5}
Counts = dict[Judgement, int]


class Score(Record):
    source: Source
    judge: str
    stage: Stage
    name: str
    category: str | None = None
    """A type of memory or of question, or None for all of them."""
    value: float
    """The score over all items. An item that could not be judged counts as 0."""
    value_of_judged: float | None
    items: int
    judged: int
    flagged: int = 0
    """How many of the items the checks flagged."""
    doubtful_gold: int = 0
    """How many of the items have gold that the dialogue does not seem to support."""


@dataclass(frozen=True)
class Ratio:
    name: str
    stage: Stage
    measure: Measure
    credit: Callable[[Judgement], float]
    counts: Callable[[Judgement], bool] = lambda _: True
    weighted: bool = False

    @property
    def is_better_high(self) -> bool:
        return not self.name.endswith(("flagged", "hallucination", "omission", "other"))

    def takes(self, judgement: Judgement) -> bool:
        return judgement.measure == self.measure and self.counts(judgement)

    def weight(self, judgement: Judgement) -> float:
        return judgement.weight if self.weighted else 1


def _is(verdict: str) -> Callable[[Judgement], float]:
    return lambda judgement: judgement.verdict == verdict


def _graded(judgement: Judgement) -> float:
    return CREDIT.get(judgement.verdict, 0)


def _is_true_point(judgement: Judgement) -> bool:
    return not judgement.must_not_store


RATIOS = (
    Ratio("extraction_flagged", "extraction", "support", _is("flagged")),
    Ratio("updating_flagged", "updating", "upkeep", _is("flagged")),
    Ratio("answering_flagged", "answering", "grounding", _is("flagged")),
    Ratio("recall", "extraction", "integrity", _is("full"), _is_true_point),
    Ratio("weighted_recall", "extraction", "integrity", _graded, _is_true_point, weighted=True),
    Ratio("false_memory_resistance", "extraction", "integrity", _is("none"), lambda j: j.must_not_store),
    Ratio("accuracy", "extraction", "accuracy", _graded),
    Ratio("target_precision", "extraction", "accuracy", _graded, lambda j: j.in_gold),
    *(Ratio(f"update_{v}", "updating", "update", _is(v)) for v in ("correct", "hallucination", "omission", "other")),
    *(Ratio(f"answer_{v}", "answering", "answer", _is(v)) for v in ("correct", "hallucination", "omission")),
)
NAMES = (*(ratio.name for ratio in RATIOS), "f1")


def compute(judgements: Iterable[Judgement] | Mapping[Judgement, int]) -> list[Score]:
    """Scores each judge apart, from judgements or from counts of them. A score with no items is left out."""
    by_judge: dict[str, Counts] = defaultdict(dict)
    for judgement, count in Counter(judgements).items():
        by_judge[judgement.judge][judgement] = count
    return [score for own in by_judge.values() for score in _of_one_judge(own)]


def _of_one_judge(judgements: Counts) -> Iterator[Score]:
    overall = {}
    for ratio in RATIOS:
        if items := {j: count for j, count in judgements.items() if ratio.takes(j)}:
            overall[ratio.name] = _score(ratio, items, None)
            yield overall[ratio.name]
        for category in sorted({j.category for j in items if j.category}):
            yield _score(ratio, {j: count for j, count in items.items() if j.category == category}, category)
    if (recall := overall.get("recall")) and (precision := overall.get("target_precision")):
        of_judged = _harmonic(recall.value_of_judged or 0, precision.value_of_judged or 0)
        yield recall.model_copy(
            update={"name": "f1", "value": _harmonic(recall.value, precision.value), "value_of_judged": of_judged}
        )


def _score(ratio: Ratio, items: Counts, category: str | None) -> Score:
    def mean(some: Counts) -> float:
        weights = [ratio.weight(j) * count for j, count in some.items()]
        return round(sum(w * ratio.credit(j) for w, j in zip(weights, some, strict=True)) / (sum(weights) or 1), 4)

    first, judged = next(iter(items)), {j: count for j, count in items.items() if j.verdict != "unchecked"}
    return Score(
        source=first.source,
        judge=first.judge,
        stage=ratio.stage,
        name=ratio.name,
        category=category,
        value=mean(items),
        value_of_judged=mean(judged) if judged else None,
        items=sum(items.values()),
        judged=sum(judged.values()),
        flagged=sum(count for j, count in items.items() if j.verdict == "flagged"),
        doubtful_gold=sum(count for j, count in items.items() if j.doubtful_gold),
    )


def _harmonic(one: float, other: float) -> float:
    return round(2 * one * other / (one + other), 4) if one + other else 0
