"""Two projects, or two values of a tag, compared user by user."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np

from memcore.analysis.compare import shares
from memcore.analysis.compare.group import Group
from memcore.analysis.compare.shares import Rule, Shares, Verdict
from memcore.model.errors import InputError
from memcore.model.kinds import KINDS
from memcore.model.projects import FLAGGED
from memcore.model.text import plural

HEADLINES = ("flagged", *FLAGGED, "unchecked")
"""The figures that count as a regression if they get worse."""
REASONS: dict[Rule, str] = {
    "interval": "The 95% interval of the change {} zero.",
    "every_user": "Both have the same users, and all who changed went the same way.",
    "no_change": "The share is the same, for each user on both sides too.",
    "unaudited": "Some users have not been audited.",
    "unchecked": "Fewer memories are flagged, but as many more are unchecked.",
    "empty": "One side has no live memories.",
}


@dataclass(frozen=True)
class Figure:
    """A share of the live memories, on both sides."""

    name: str
    counts: tuple[int, int]
    first: float
    second: float
    difference: float
    interval: tuple[float, float] | None
    verdict: Verdict
    rule: Rule


@dataclass(frozen=True)
class UserChange:
    user: str
    runs: tuple[str, str]
    memories: tuple[int, int]
    flagged: tuple[int, int]
    change: float


@dataclass(frozen=True)
class GroupComparison:
    first: Group
    second: Group

    def __post_init__(self) -> None:
        if len(self.first.judge_versions | self.second.judge_versions) > 1:
            raise InputError(
                "Different versions of the local judge audited these users, and their verdicts cannot be compared. "
                '"memlens audit --again" audits them afresh.'
            )

    @cached_property
    def figures(self) -> dict[str, Figure]:
        kinds = [kind for kind in KINDS if kind in self.first.counts or kind in self.second.counts]
        return {name: self._figure(name) for name in (*HEADLINES, *kinds)}

    @cached_property
    def users(self) -> list[UserChange]:
        """The users who are on both sides. Those who got worse come first, then those who got better."""
        first, second = self.first, self.second
        changes = shares.changes(*self._shares("flagged")).tolist()
        found = [
            UserChange(
                user=user,
                runs=(first.runs[user], second.runs[user]),
                memories=(first.counts["memories"][user], second.counts["memories"][user]),
                flagged=(first.counts["flagged"][user], second.counts["flagged"][user]),
                change=change,
            )
            for user, change in zip(self._everyone, changes, strict=True)
            if user in first.runs and user in second.runs
        ]
        return sorted(found, key=lambda each: (each.change <= 0, -abs(each.change)))

    @property
    def one_sided(self) -> tuple[list[str], list[str]]:
        first, second = self.first.runs.keys(), self.second.runs.keys()
        return sorted(first - second), sorted(second - first)

    @property
    def is_audited(self) -> bool:
        return not (self.first.unaudited or self.second.unaudited)

    @property
    def reason(self) -> str:
        flagged = self.figures["flagged"]
        if flagged.rule == "interval" and not flagged.interval:
            return "An interval needs two users on each side."
        return REASONS[flagged.rule].format("includes" if flagged.verdict == "unclear" else "excludes")

    @cached_property
    def sound_lost(self) -> int | None:
        """Summed over the users on both sides. None for a tag, whose values hold memories of different talk."""
        if self.first.scope.tag:
            return None
        both = [each.user for each in self.users]
        before, after = self.first.column("sound", both), self.second.column("sound", both)
        return int(np.maximum(before - after, 0).sum())

    @property
    def scores(self) -> dict[str, tuple[float, float]]:
        """Gold belongs to a whole run, so there are none if a run is on both sides."""
        if any(user.runs[0] == user.runs[1] for user in self.users):
            return {}
        after = self.second.scores
        return {name: (before, after[name]) for name, before in self.first.scores.items() if name in after}

    @property
    def counts(self) -> dict[str, int]:
        return {
            "regressions": sum(self.figures[name].verdict == "worse" for name in HEADLINES),
            "users_better": sum(user.change < 0 for user in self.users),
            "users_worse": sum(user.change > 0 for user in self.users),
            "users_same": sum(not user.change for user in self.users),
        }

    @property
    def cautions(self) -> list[str]:
        """What a lower flagged share might be hiding."""
        found = [
            f'{plural(side.unaudited, "user")} of "{side.name}" must still be audited.'
            for side in (self.first, self.second)
            if side.unaudited
        ]
        if self.sound_lost:
            found.append(f"The second side lacks {plural(self.sound_lost, 'sound memory')} of the first.")
        are_alike = bool(self.users) and not self.first.scope.tag  # otherwise the sides heard different things
        if are_alike and (gone := self.one_sided[0]):
            found.append(f"The second side lacks {plural(len(gone), 'user')} of the first.")
        if are_alike and (more := self.second.omitted - self.first.omitted) > 0:
            found.append(f"The second side leaves out {plural(more, 'more statement')}.")
        if (unchecked := self.figures["unchecked"]).difference > 0:
            found.append(f"The unchecked share rose from {unchecked.first:.1%} to {unchecked.second:.1%}.")
        return found

    def as_json(self) -> dict[str, object]:
        flagged = self.figures["flagged"]
        return {
            "verdict": flagged.verdict,
            "rule": flagged.rule,
            "reason": self.reason,
            "cautions": self.cautions,
            **self.counts,
            "sound_lost": self.sound_lost,
            "sides": [self.first.as_json(), self.second.as_json()],
            "figures": [asdict(figure) for figure in self.figures.values()],
            "scores": [
                {"name": name, "first": first, "second": second, "difference": round(second - first, 4)}
                for name, (first, second) in self.scores.items()
            ],
            "users": [vars(user) | {"change": round(user.change, 4)} for user in self.users],
            "only_first": self.one_sided[0],
            "only_second": self.one_sided[1],
        }

    @cached_property
    def _everyone(self) -> Sequence[str]:
        return sorted(self.first.runs.keys() | self.second.runs.keys())

    def _shares(self, name: str) -> tuple[Shares, Shares]:
        def of(side: Group) -> Shares:
            unchecked = side.column("unchecked", self._everyone)
            hiding = np.zeros_like(unchecked) if name == "unchecked" else unchecked
            return Shares(side.column(name, self._everyone), side.column("memories", self._everyone), hiding)

        return of(self.first), of(self.second)

    def _figure(self, name: str) -> Figure:
        first, second = self._shares(name)
        interval = shares.interval_of_difference(first, second)
        is_population = not self.first.scope.tag and not any(self.one_sided)
        verdict, rule = shares.decide(first, second, interval, is_population=is_population)
        return Figure(
            name=name,
            counts=(self.first.total(name), self.second.total(name)),
            first=round(first.pooled, 6),
            second=round(second.pooled, 6),
            difference=round(second.pooled - first.pooled, 6),
            interval=interval,
            verdict=verdict if self.is_audited else "unclear",
            rule=rule if self.is_audited else "unaudited",
        )
