"""How the memories of two runs differ."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from memcore.analysis.compare.alignment import Alignment
from memcore.language import words
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit

MIN_OVERLAP = 0.5
"""The share of their words that two units must have in common, to be shown as one that changed."""
COMMON = 200
"""A word that is in more units than this does not help to find a unit's twin."""


@dataclass(frozen=True)
class Difference:
    """A unit that only one run has, or a pair with many words in common, whose meanings may differ."""

    first: Unit | None
    second: Unit | None

    @property
    def side(self) -> str:
        return "both" if self.first and self.second else "first" if self.first else "second"


def live_in(run: Snapshot, shared: frozenset[int]) -> list[Unit]:
    """The units that were made in the shared part, and are live at its end."""
    return [unit for unit in run.live_at(max(shared, default=0)) if unit.version.step in shared]


def differences(first: Sequence[Unit], second: Sequence[Unit]) -> list[Difference]:
    """The units that differ. The pairs come first."""
    left, right = _without(first, second), _without(second, first)
    terms = [words.term_set(unit.text) for unit in right]
    rows_with = defaultdict(list)
    for row, own in enumerate(terms):
        for term in own:
            rows_with[term].append(row)
    scored = []
    for position, unit in enumerate(left):
        own = words.term_set(unit.text)
        rows = {row for term in own if len(rows_with[term]) <= COMMON for row in rows_with[term]}
        scored += [(len(own & terms[row]) / len(own | terms[row]), position, row) for row in rows]
    twins: dict[int, int] = {}
    taken = set()
    for _, position, row in sorted((each for each in scored if each[0] >= MIN_OVERLAP), key=lambda e: (-e[0], e[1:])):
        if position not in twins and row not in taken:
            twins[position] = row
            taken.add(row)
    return [
        *(Difference(left[position], right[row]) for position, row in sorted(twins.items())),
        *(Difference(unit, None) for position, unit in enumerate(left) if position not in twins),
        *(Difference(None, unit) for row, unit in enumerate(right) if row not in taken),
    ]


def first_divergence(first: Snapshot, second: Snapshot, alignment: Alignment) -> tuple[int, int] | None:
    """The first pair of steps at which other words were said, stored, retired or answered."""
    one, two = outcomes(first), outcomes(second)
    pairs = sorted((alignment.messages | alignment.questions).items())
    lone = _first_unpaired(first, alignment.shared[0], alignment.messages)
    other_lone = _first_unpaired(second, alignment.shared[1], alignment.backwards)
    divergences = [next(((a, b) for a, b in pairs if one[a] != two[b]), None), lone, other_lone and other_lone[::-1]]
    return min(filter(None, divergences), default=None)


def _first_unpaired(run: Snapshot, shared: frozenset[int], pairs: Mapping[int, int]) -> tuple[int, int] | None:
    """A message that the other run lacks, and the step that the other run has in its place."""
    lone = min((step for step in shared - pairs.keys() if run.messages[step].role != "log"), default=None)
    return (lone, pairs[min((step for step in pairs if step > lone), default=max(pairs))]) if lone else None


def outcomes(run: Snapshot) -> dict[int, list[tuple[str, str]]]:
    """For each step, what happened and to which text, such as ("stored", "Ola keeps bees.")."""
    found = defaultdict(list, {step: [("said", " ".join(item.text.split()))] for step, item in run.script.items()})
    for unit in run.units.values():
        if not unit.ending or unit.ending.step > unit.version.step:
            found[unit.version.step].append(("stored", unit.text))
        if unit.ending and unit.ending.step > unit.version.step:
            found[unit.ending.step].append(("ended", unit.text))
    for step, _, answer in run.asked():
        found[step].append(("answered", answer.text))
    return found


def _without(units: Sequence[Unit], others: Sequence[Unit]) -> list[Unit]:
    spare = Counter(unit.text for unit in others)
    left = []
    for unit in units:
        spare[unit.text] -= 1
        if spare[unit.text] < 0:
            left.append(unit)
    return left
