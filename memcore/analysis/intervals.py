"""95% intervals for shares of memories. One user's memories go wrong together, so a user is the unit."""

import math

from memcore.store.health import Sums


def of_flagged_share(sums: Sums) -> tuple[float, float] | None:
    """A Wilson interval, at the number of independent memories that would give the variance seen between users."""
    if sums.users < 2:
        return None
    share = sums.flagged / sums.memories
    squares = sums.flagged_squared - 2 * share * sums.products + share**2 * sums.memories_squared
    variance = sums.users / (sums.users - 1) * squares / sums.memories**2
    if not 0 < share < 1:  # nothing shows how alike a user's memories are, so assume the worst
        return wilson(share, sums.users)
    size = min(sums.memories, share * (1 - share) / variance) if variance > 0 else sums.memories
    return wilson(share, size, t_value(sums.users - 1))


def wilson(share: float, size: float, critical: float = 1.96) -> tuple[float, float]:
    pull = critical**2 / size
    centre = (share + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return round(max(0, centre - reach), 4), round(min(1, centre + reach), 4)


def t_value(degrees: int) -> float:
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))
