"""The figures of one group of live memories: a project, or a value of one of its tags."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from memcore.analysis.audit import scores
from memcore.model.kinds import KINDS, Kind
from memcore.model.projects import FLAGGED, Scope
from memcore.store import groups
from memcore.store.database import Database

Column = NDArray[np.int64]


@dataclass(frozen=True)
class Group:
    scope: Scope
    runs: Mapping[str, str]
    """The run of each user."""
    counts: Mapping[str, Mapping[str, int]]
    """For each of `groups.COUNTS` and each kind of finding that occurs, how many such memories each user has."""
    searches: Mapping[Kind, int]
    omitted: int
    unaudited: int
    """How many users have steps that the judge has not read."""
    judge_versions: frozenset[str]
    scores: Mapping[str, float]
    """Against gold, pooled over the users."""

    @classmethod
    def read(cls, database: Database, scope: Scope, only: Container[str] | None = None) -> "Group":
        """With `only`, it has just the users of those names."""
        with database.lease():
            users = [user for user in groups.of_users(database, scope) if only is None or user.name in only]
            kinds = [row for row in groups.kinds(database, scope) if only is None or row[0] in only]
            omitted, tallies = groups.omissions(database, scope), groups.gold_tallies(database, (u.run for u in users))
        counts: dict[str, dict[str, int]] = defaultdict(dict)
        for place, name in enumerate(groups.COUNTS):
            counts[name] = {user.name: user.counts[place] for user in users}
        searches = Counter[Kind]()
        for user, kind, on_memories, on_searches in kinds:
            if on_memories:
                counts[kind][user] = on_memories
            if on_searches:
                searches[kind] += on_searches
        return cls(
            scope=scope,
            runs={user.name: user.run for user in users},
            counts=dict(counts),
            searches=dict(searches),
            omitted=sum(count for user, count in omitted.items() if only is None or user in only),
            unaudited=sum(not user.is_audited for user in users),
            judge_versions=frozenset(user.judge_version for user in users if user.judge_version),
            scores={score.name: score.value for score in scores.compute(tallies) if not score.category},
        )

    @property
    def name(self) -> str:
        return self.scope.value or self.scope.project

    def total(self, figure: str) -> int:
        return sum(self.counts.get(figure, {}).values())

    def share(self, figure: str) -> float:
        return self.total(figure) / (self.total("memories") or 1)

    def column(self, figure: str, users: Sequence[str]) -> Column:
        """The figure for each of these users, with 0 for those who are not in the group."""
        counts = self.counts.get(figure, {})
        return np.array([counts.get(user, 0) for user in users], dtype=np.int64)

    def as_json(self) -> dict[str, object]:
        return {
            "group": self.name,
            "users": len(self.runs),
            "unaudited_users": self.unaudited,
            **{name: self.total(name) for name in ("memories", "sound", "flagged", "unchecked")},
            **{f"{name}_share": round(self.share(name), 4) for name in ("flagged", "unchecked")},
            "severities": {name: self.total(name) for name in FLAGGED},
            "kinds": {kind: self.total(kind) for kind in KINDS if kind in self.counts},
            "searches": self.searches,
            "omitted": self.omitted,
            "scores": self.scores,
        }
