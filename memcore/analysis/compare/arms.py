"""The arms of an experiment: each one's figures, and how it does against the first."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from memcore.analysis.compare.group import Group
from memcore.analysis.compare.projects import GroupComparison
from memcore.analysis.compare.shares import Shares, Verdict
from memcore.inference.llm.prompts import AUDIT_TASKS
from memcore.model.projects import Scope
from memcore.model.run import Run
from memcore.model.text import plural
from memcore.store import arms, catalogue, labels
from memcore.store.arms import Spending
from memcore.store.database import Database

LEAST_SOUND = 0.5
"""To win, an arm needs this many sound memories for each one that the other has."""
CACHED = "Some replies came from the cache, which is free and quick, so the arms' times and costs cannot be compared."


@dataclass(frozen=True)
class Result:
    label: str
    runs: Mapping[str, Run]
    """By user."""
    group: Group
    spending: Spending
    is_baseline: bool = False
    """Whether it is the project that the experiment was made on."""

    @property
    def project(self) -> str:
        return self.group.scope.project

    @property
    def system(self) -> str:
        return ", ".join(sorted({run.system for run in self.runs.values()}))

    @property
    def failed_steps(self) -> int:
        return sum(run.failures for run in self.runs.values())

    @property
    def seconds(self) -> float:
        return round(sum(run.seconds for run in self.runs.values()), 2)

    @cached_property
    def is_done(self) -> bool:
        return all(run.finished and run.audited for run in self.runs.values())

    @property
    def is_measured(self) -> bool:
        """Whether its shares and counts of faults mean anything."""
        return self.is_done and bool(self.group.total("memories"))

    def interval(self, figure: str) -> tuple[float, float] | None:
        """The 95% interval of a share of the live memories."""
        users = list(self.runs)
        faulty = self.group.column(figure, users)
        shares = Shares(faulty, self.group.column("memories", users), np.zeros_like(faulty))
        return shares.interval(shares)

    def as_json(self) -> dict[str, object]:
        figures = self.group.as_json()
        del figures["group"]
        for name in ("flagged", "unchecked"):
            figures[f"{name}_interval"] = self.interval(name) if self.is_measured else None
            if not self.is_measured:
                figures[f"{name}_share"] = None
        names = {"arm": self.label, "project": self.project, "system": self.system, "baseline": self.is_baseline}
        return names | figures | {"failed_steps": self.failed_steps, "seconds": self.seconds} | self.spending._asdict()


@dataclass(frozen=True)
class Pairing:
    """An arm against the first, user by user."""

    first: Result
    second: Result

    @cached_property
    def comparison(self) -> GroupComparison:
        return GroupComparison(self.first.group, self.second.group)

    @property
    def is_measured(self) -> bool:
        return self.first.is_measured and self.second.is_measured

    @property
    def verdict(self) -> Verdict:
        return "unclear" if self._objection else self.comparison.figures["flagged"].verdict

    @property
    def reason(self) -> str:
        return self._objection or self.comparison.reason

    @property
    def cautions(self) -> list[str]:
        return self.comparison.cautions if self.first.is_done and self.second.is_done else []

    @cached_property
    def _objection(self) -> str | None:
        """What is never stored is never flagged, so an arm must not win by failing or by keeping little."""
        for arm in (self.second, self.first):
            if not arm.is_done:
                return f'"{arm.label}" has not been finished and audited.'
            if not arm.group.total("memories"):
                return f'"{arm.label}" has no live memories.'
        if (verdict := self.comparison.figures["flagged"].verdict) == "unclear":
            return None
        sides = [(self.second, self.first)] * (verdict != "worse") + [(self.first, self.second)] * (verdict != "better")
        for ahead, other in sides:
            if ahead.failed_steps > other.failed_steps:
                return f'"{ahead.label}" failed at {plural(ahead.failed_steps, "step")}, which may hide its faults.'
            if ahead.group.total("sound") < LEAST_SOUND * other.group.total("sound"):
                return f'"{ahead.label}" has under half as many sound memories as "{other.label}".'
        return None

    def as_json(self) -> dict[str, object]:
        flagged = self.comparison.figures["flagged"]
        return {
            "arm": self.first.label,
            "verdict": self.verdict,
            "reason": self.reason,
            "cautions": self.cautions,
            "difference": flagged.difference if self.is_measured else None,
            "interval": flagged.interval if self.is_measured else None,
            **self.comparison.counts,
            "sound_lost": self.comparison.sound_lost,
        }


@dataclass(frozen=True)
class Experiment:
    arms: list[Result]
    has_outgrown_arms: bool = False
    """Whether the baseline has dialogue that the other arms did not hear."""

    @classmethod
    def read(cls, database: Database, source: str, *, with_baseline: bool = False) -> "Experiment | None":
        """Counts only the users whom every arm has, since a run may have been deleted."""
        with database.lease():
            runs = {label: {r.conversation: r for r in own} for label, own in arms.latest(database, source).items()}
            users = set.intersection(*map(set, runs.values())) if runs else set()
            own = catalogue.runs_of_users(database, source, users) if with_baseline else {}
            if not (users := users & own.keys() if with_baseline else users):
                return None
            found = [_result(database, label, {user: runs[label][user] for user in sorted(users)}) for label in runs]
            if not with_baseline:
                return cls(found)
            baseline = _baseline(database, source, {user: own[user][0] for user in sorted(users)})
            has_grown = found[0].is_done and _count_messages(database, baseline) > _count_messages(database, found[0])
        return cls([baseline, *found], has_grown)

    @property
    def users(self) -> list[str]:
        return list(self.arms[0].runs)

    @cached_property
    def pairings(self) -> list[Pairing | None]:
        """One for each arm, with None for the first."""
        return [None, *(Pairing(self.arms[0], arm) for arm in self.arms[1:])]

    @property
    def runs(self) -> list[Run]:
        return [run for arm in self.arms for run in arm.runs.values()]

    @property
    def caution(self) -> str | None:
        return CACHED if any(arm.spending.cached_calls for arm in self.arms) else None


def _result(database: Database, label: str, runs: Mapping[str, Run]) -> Result:
    group = Group.read(database, Scope(project=next(iter(runs.values())).project), runs)
    return Result(label, runs, group, arms.spending(database, [run.id for run in runs.values()], AUDIT_TASKS))


def _baseline(database: Database, source: str, runs: Mapping[str, Run]) -> Result:
    """Its own audit did not have the labels as gold, so if there are any, its scores are against other gold."""
    result = _result(database, source, runs)
    is_labelled = not runs.keys().isdisjoint(labels.labelled_users(database, source).values())
    return replace(result, is_baseline=True, group=replace(result.group, scores={}) if is_labelled else result.group)


def _count_messages(database: Database, arm: Result) -> int:
    return sum(tally.messages for tally in catalogue.tally_runs(database, (r.id for r in arm.runs.values())).values())
