"""Each score of both runs over their shared part, and a paired interval for the difference."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from memcore.analysis.audit.scores import RATIOS, Ratio
from memcore.analysis.compare import live
from memcore.analysis.compare.alignment import Alignment
from memcore.analysis.compare.side import Side
from memcore.model.findings import Judgement, Source, Stage
from memcore.model.record import Record

RESAMPLES = 2000
OF_QUESTIONS, OF_GOLD = ("answer", "grounding"), ("integrity", "update")
Key = Callable[[Judgement], Hashable | None]


class PairedScore(Record):
    source: Source
    stage: Stage
    name: str
    first: float
    second: float
    difference: float
    interval: tuple[float, float] | None
    """The 95% interval of the difference, by a bootstrap over the pairs. None if there is only one pair."""
    pairs: int
    is_better_high: bool
    one_way: bool = False
    """Whether flagged live memories were only removed or only added. Such a change needs no interval."""

    @property
    def verdict(self) -> str:
        """The verdict is "better" or "worse" only if the interval excludes 0, or the change is one way."""
        if not self.one_way and (not self.interval or self.interval[0] <= 0 <= self.interval[1]):
            return "unclear"
        return "better" if (self.difference > 0) == self.is_better_high else "worse"


def paired(first: Side, second: Side, alignment: Alignment, judge: str) -> Iterator[PairedScore]:
    """A question or a gold memory pairs with itself. Units have no twin, so they pair by the message that made them."""
    keys = _keys(first, alignment, is_first=True), _keys(second, alignment, is_first=False)
    of_live = [list(live.judgements(*each, judge)) for each in zip((first, second), alignment.shared, strict=True)]
    for ratio in (*RATIOS, live.RATIO):
        sides = of_live if ratio is live.RATIO else (first.judgements, second.judgements)
        one, two = (_sums(judgements, judge, ratio, key) for judgements, key in zip(sides, keys, strict=True))
        is_of_units = ratio.measure not in (*OF_QUESTIONS, *OF_GOLD)
        pairs = list(one | two) if is_of_units else [key for key in one if key in two]
        if one and two and pairs:
            yield _score(ratio, np.array([[*one[key], *two[key]] for key in pairs]).T)


def _keys(side: Side, alignment: Alignment, is_first: bool) -> Key:
    """A function that gives a judgement the key by which it is paired, or None outside the shared part."""
    shared = alignment.shared[not is_first]
    questions = {pair[not is_first]: pair[0] for pair in alignment.questions.items()}

    def key(judgement: Judgement) -> Hashable | None:
        if judgement.measure in OF_QUESTIONS:
            return questions.get(judgement.step)
        if judgement.step not in shared:
            return None
        if judgement.measure in OF_GOLD:
            return side.whole.gold.memories[int(judgement.item)].text
        return judgement.step if is_first else alignment.backwards.get(judgement.step, -judgement.step)

    return key


def _sums(judgements: Iterable[Judgement], judge: str, ratio: Ratio, key: Key) -> dict[Hashable, list[float]]:
    """The total credit and the total weight for each key."""
    sums: dict[Hashable, list[float]] = defaultdict(lambda: [0.0, 0.0])
    for judgement in judgements:
        if judgement.judge == judge and ratio.takes(judgement) and (pair := key(judgement)) is not None:
            sums[pair][0] += ratio.weight(judgement) * ratio.credit(judgement)
            sums[pair][1] += ratio.weight(judgement)
    return sums


def _score(ratio: Ratio, columns: NDArray[np.float64]) -> PairedScore:
    first, second = round(float(_share(*columns[:2])), 4), round(float(_share(*columns[2:])), 4)
    return PairedScore(
        source="check" if ratio.name.endswith("flagged") else "gold",
        stage=ratio.stage,
        name=ratio.name,
        first=first,
        second=second,
        difference=round(second - first, 4),
        interval=_interval(columns) if columns.shape[1] > 1 else None,
        pairs=columns.shape[1],
        is_better_high=ratio.is_better_high,
        one_way=ratio is live.RATIO and first != second and _is_one_way(*columns),
    )


def _is_one_way(*columns: NDArray[np.float64]) -> bool:
    """Whether one run has fewer flagged memories for some messages and more for none, with no fewer sound ones."""
    flagged_before, before, flagged_after, after = columns
    flagged = flagged_after - flagged_before
    sound = (after - before - flagged).sum()
    return bool(flagged.any() and any((way * flagged >= 0).all() and way * sound <= 0 for way in (1, -1)))


def _share(credit: NDArray[np.float64], weight: NDArray[np.float64], axis: int = -1) -> Any:
    return credit.sum(axis) / np.maximum(weight.sum(axis), 1e-9)


def _interval(columns: NDArray[np.float64]) -> tuple[float, float]:
    from scipy.stats import bootstrap

    def difference(*each: NDArray[np.float64], axis: int) -> Any:
        return _share(each[2], each[3], axis) - _share(each[0], each[1], axis)

    result = bootstrap(
        tuple(columns), difference, paired=True, n_resamples=RESAMPLES, batch=100, method="percentile", rng=0
    )
    low, high = result.confidence_interval
    return round(float(low), 4), round(float(high), 4)
