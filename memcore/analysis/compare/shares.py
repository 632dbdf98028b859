"""How the share of memories with some fault differs between two groups. A user is the unit."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from memcore.analysis import intervals
from memcore.analysis.compare.group import Column
from memcore.store.health import Sums

Verdict = Literal["better", "worse", "unclear", "same"]
Rule = Literal["interval", "every_user", "no_change", "unaudited", "unchecked", "empty"]
"""What decided a verdict. The last three always make it unclear."""
EPSILON = 1e-12


@dataclass(frozen=True)
class Shares:
    """One group's counts. Both groups list the same users, with zeros for a user who is only in the other."""

    faulty: Column
    memories: Column
    unchecked: Column

    @property
    def pooled(self) -> float:
        return float(self.faulty.sum() / max(self.memories.sum(), 1))

    @property
    def pooled_unchecked(self) -> float:
        return float(self.unchecked.sum() / max(self.memories.sum(), 1))

    def of_each_user(self, counts: Column) -> NDArray[np.float64]:
        return counts / np.maximum(self.memories, 1)

    @property
    def residuals(self) -> NDArray[np.float64]:
        return self.faulty - self.pooled * self.memories

    def interval(self, other: "Shares") -> tuple[float, float] | None:
        """A group with no faults cannot show how they cluster by user, so it takes that from the other group."""
        faulty, memories, users = self.faulty, self.memories, int(np.count_nonzero(self.memories))
        if users > 1 and not faulty.any() and 0 < other.pooled < 1:
            clustering = other.residuals @ other.residuals / (other.faulty.sum() * (1 - other.pooled))
            size = max(users, float(memories.sum() / max(clustering, 1)))
            return intervals.wilson(0, size, intervals.t_value(users - 1))
        sums = Sums(
            group=None,
            users=users,
            memories=int(memories.sum()),
            flagged=int(faulty.sum()),
            unchecked=0,
            by_rank=[],
            memories_squared=int(memories @ memories),
            flagged_squared=int(faulty @ faulty),
            products=int(faulty @ memories),
        )
        return intervals.of_flagged_share(sums)


def interval_of_difference(first: Shares, second: Shares) -> tuple[float, float] | None:
    """Newcombe's 95% interval. It joins each group's own, allowing for the correlation from users who are in both."""
    if not (before := first.interval(second)) or not (after := second.interval(first)):
        return None
    one, two = first.residuals, second.residuals
    spread = math.sqrt((one @ one) * (two @ two))
    correlation = float(one @ two) / spread if spread > EPSILON else 0

    def reach(a: float, b: float) -> float:
        return math.sqrt(max(0, a**2 + b**2 - 2 * correlation * a * b))

    difference = second.pooled - first.pooled
    low = difference - reach(second.pooled - after[0], before[1] - first.pooled)
    high = difference + reach(after[1] - second.pooled, first.pooled - before[0])
    return round(low, 4), round(high, 4)


def changes(first: Shares, second: Shares) -> NDArray[np.float64]:
    """The change in each user's share. A fall counts as none if as much became unchecked."""
    change = second.of_each_user(second.faulty) - first.of_each_user(first.faulty)
    hidden = second.of_each_user(second.unchecked) - first.of_each_user(first.unchecked)
    return np.where((change < 0) & (change + hidden > -EPSILON), 0, change)


def decide(
    first: Shares, second: Shares, interval: tuple[float, float] | None, *, is_population: bool
) -> tuple[Verdict, Rule]:
    """`is_population` says that both groups are of the same users, and that these are all the users there are."""
    if not (first.memories.any() and second.memories.any()):
        return "unclear", "empty"
    difference = second.pooled - first.pooled
    if difference < 0 and difference + second.pooled_unchecked - first.pooled_unchecked > -EPSILON:
        return "unclear", "unchecked"
    verdict: Verdict = "worse" if difference > 0 else "better"
    if interval and not interval[0] <= 0 <= interval[1]:
        return verdict, "interval"
    moved = changes(first, second)[(first.memories > 0) & (second.memories > 0) | is_population]
    if not difference and not moved.any():
        return "same", "no_change"
    # The count must move too, or storing more of anything would dilute the same faults into an improvement.
    count = int(second.faulty.sum() - first.faulty.sum())
    if is_population and count * difference > 0 and moved.any() and (moved * difference >= 0).all():
        return verdict, "every_user"
    return "unclear", "interval"
