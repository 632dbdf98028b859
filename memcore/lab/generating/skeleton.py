"""Stage 2: the outline of a life, as chapters that each open with a turning point."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from random import Random

from memcore.lab.generating.english import outings, user
from memcore.lab.generating.english.topic import Topic

EARLIEST = date(2021, 1, 1)
DAYS_BETWEEN_SESSIONS = 14
SHORTEST_LIFE, LONGEST_LIFE = 365, 20 * 365
"""Limits on a history's span, in days. At the longest, more sessions just come closer together."""
CHAPTER_DAYS = 700


@dataclass(frozen=True)
class Chapter:
    sessions: range
    turning_point: tuple[Topic, ...]
    theme: tuple[Topic, ...]


@dataclass(frozen=True)
class Skeleton:
    days: list[date]
    """The day of each session."""
    chapters: list[Chapter]


def outline(sessions: int, rng: Random) -> Skeleton:
    span = min(max(sessions * DAYS_BETWEEN_SESSIONS, SHORTEST_LIFE), LONGEST_LIFE)
    start = EARLIEST + timedelta(days=rng.randrange(730))
    days = [
        start + timedelta(days=rng.randrange(span * number // sessions, span * (number + 1) // sessions))
        for number in range(sessions)
    ]
    count = max(2, round(span / CHAPTER_DAYS))
    edges = [sessions * number // count for number in range(count + 1)]
    chapters = [
        Chapter(range(first, end), rng.choice(user.TURNING_POINTS) if first else (), rng.choice(outings.THEMES))
        for first, end in pairwise(edges)
    ]
    return Skeleton(days, chapters)
