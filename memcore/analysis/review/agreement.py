"""Agreement between reviewers, and of the checker with them. Statistics libraries are slow, so imported late."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, takewhile
from typing import get_args

from memcore.analysis import intervals
from memcore.analysis.review.cases import Case
from memcore.analysis.review.checker import Checker, PooledChecker
from memcore.analysis.review.gaps import RATED
from memcore.model.labels import Item, ItemKind, Queue, Verdict
from memcore.store.health import Sums


@dataclass(frozen=True)
class Pair:
    reviewers: tuple[str, str]
    counts: Counter[tuple[Verdict, Verdict]]
    """The confusion matrix."""

    @property
    def verdicts(self) -> list[Verdict]:
        return [verdict for verdict in get_args(Verdict) if any(verdict in cell for cell in self.counts)]

    @property
    def same(self) -> int:
        return sum(count for (one, other), count in self.counts.items() if one == other)

    @property
    def kappa(self) -> float | None:
        """Cohen's kappa. None if both reviewers gave the same single verdict throughout."""
        from sklearn.metrics import cohen_kappa_score

        with warnings.catch_warnings(action="ignore"):
            kappa = float(cohen_kappa_score(*zip(*self.counts.elements(), strict=True)))
        return None if math.isnan(kappa) else kappa


@dataclass(frozen=True)
class Share:
    count: int
    total: int
    by_user: Sequence[tuple[int, int]] = field(default=(), compare=False)
    """Each user's count and total."""

    @classmethod
    def among_users(cls, outcomes: Sequence[tuple[str, bool]]) -> "Share":
        """An outcome is an item's user, and whether the item counts."""
        totals = Counter(user for user, _ in outcomes)
        counts = Counter(user for user, does_count in outcomes if does_count)
        return cls(counts.total(), totals.total(), [(counts[user], total) for user, total in totals.items()])

    @property
    def value(self) -> float:
        return self.count / self.total

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% Wilson interval. If the items come from several users, a user is the unit."""
        sums = Sums(
            group=None,
            users=len(self.by_user),
            memories=self.total,
            flagged=self.count,
            unchecked=0,
            by_rank=[],
            memories_squared=sum(total**2 for _, total in self.by_user),
            flagged_squared=sum(count**2 for count, _ in self.by_user),
            products=sum(count * total for count, total in self.by_user),
        )
        return intervals.of_flagged_share(sums) or intervals.wilson(self.value, self.total)


@dataclass(frozen=True)
class Estimate:
    """What a random sample says about one kind of item."""

    kind: ItemKind
    hallucinated: Share
    precision: Share
    recall: Share


def pairs(cases: Sequence[Case]) -> list[Pair]:
    """Every pair of reviewers, starting with the pair that has the most items in common."""
    counts: dict[tuple[str, str], Counter[tuple[Verdict, Verdict]]] = defaultdict(Counter)
    for case in cases:
        for (one, first), (other, second) in combinations(sorted(case.votes.items()), 2):
            counts[one, other][first, second] += 1
    return sorted((Pair(*each) for each in counts.items()), key=lambda pair: -pair.counts.total())


def alpha(cases: Sequence[Case]) -> float | None:
    """Krippendorff's alpha for nominal verdicts. It allows any number of reviewers, and missing votes."""
    per_case = [Counter(case.votes.values()) for case in cases if len(case.votes) > 1]
    overall = sum(per_case, Counter[Verdict]())
    if len(overall) < 2:
        return None
    return 1 - sum(map(_disagreement, per_case)) / _disagreement(overall)


def _disagreement(votes: Counter[Verdict]) -> float:
    """The number of ordered pairs of votes that differ, divided by one less than the number of votes."""
    total = votes.total()
    return (total**2 - sum(count**2 for count in votes.values())) / (total - 1)


def sample(queue: Queue, keys: Iterable[str], cases: Mapping[str, Case]) -> list[Case]:
    """A random queue's cases, up to the first that is not finished.

    Only that much is a fair sample. Any labelled further on may have been picked for being faulty.
    """
    finished = takewhile(lambda key: key in cases and cases[key].is_finished, keys)
    return [cases[key] for key in finished] if queue.sampling.order == "random" else []


def estimates(
    queue: Queue, cases: Sequence[Case], checker: Checker | PooledChecker, users: Mapping[str, str] | None = None
) -> list[Estimate]:
    """Estimates for each kind of item. `cases` must come from `sample`. `users` says whose each is, by its key."""
    settled: dict[ItemKind, list[tuple[Item, str, Verdict]]] = defaultdict(list)
    for case in cases:
        if case.settled and case.item.kind in RATED:
            settled[case.item.kind].append((case.item, users[case.item.key] if users else "", case.settled.verdict))
    found = []
    for kind, verdicts in settled.items():
        outcomes = [
            (user, any(not finding.is_note for finding in checker.findings(item)), verdict != "correct")
            for item, user, verdict in verdicts
            if checker.risk(item) is not None and not queue.by_findings
        ]
        found.append(
            Estimate(
                kind,
                hallucinated=Share.among_users([(user, verdict == "hallucination") for _, user, verdict in verdicts]),
                precision=Share.among_users([(user, wrong) for user, flagged, wrong in outcomes if flagged]),
                recall=Share.among_users([(user, flagged) for user, flagged, wrong in outcomes if wrong]),
            )
        )
    return found
