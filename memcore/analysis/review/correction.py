"""Corrects the judge's share of faulty memories by a random sample that people have labelled."""

import math
from collections.abc import Mapping, Sequence

from memcore.analysis.review.agreement import Share
from memcore.store.samples import Stratum


def estimate(
    sizes: Mapping[Stratum, int], outcomes: Mapping[Stratum, Sequence[tuple[str, bool]]]
) -> tuple[float, tuple[float, float]]:
    """The true share, and its 95% interval. An outcome is a labelled memory's user, and whether it is faulty.

    Each stratum's labelled share is weighted by the stratum's size. The strata's Wilson intervals are combined by
    Zou and Donner's MOVER method, so a stratum with no errors still widens the result.
    """
    overall = Share.among_users([outcome for each in outcomes.values() for outcome in each]).value
    presumed: dict[Stratum, float] = {"flagged": 1, "passed": 0, "unchecked": overall}
    share, below, above = 0.0, [], []
    unknown_below = unknown_above = 0.0
    for stratum, size in sizes.items():
        weight = size / sum(sizes.values())
        if labelled := outcomes.get(stratum):
            part = Share.among_users(labelled)
            low, high = part.interval
            share += weight * part.value
            below.append(weight * (part.value - low))
            above.append(weight * (high - part.value))
        else:  # the judge's word stands, but the interval allows for any share at all
            share += weight * presumed[stratum]
            unknown_below += weight * presumed[stratum]
            unknown_above += weight * (1 - presumed[stratum])
    low, high = share - math.hypot(*below) - unknown_below, share + math.hypot(*above) + unknown_above
    return share, (max(0, low), min(1, high))
