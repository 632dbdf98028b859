"""The items behind a score, so that every figure can be checked against a list."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from memcore.analysis.audit.closest import Closest
from memcore.analysis.audit.scores import RATIOS, Ratio
from memcore.model.findings import Finding, Judgement
from memcore.model.snapshot import Snapshot
from memcore.model.units import Unit

RATIO_NAMED = {ratio.name: ratio for ratio in RATIOS}


@dataclass(frozen=True)
class Breakdown:
    ratio: Ratio
    counts: list[tuple[str, int]]
    """How many of the score's items have each verdict."""
    listed: list[Judgement]
    """The items that make the score worse, and after them any that could not be judged."""


@dataclass(frozen=True)
class Row:
    judgement: Judgement
    text: str
    finding: Finding | None
    closest: Unit | None
    """For a gold memory, the stored memory that is most like it."""


def of(name: str, judgements: Iterable[Judgement]) -> Breakdown:
    """`judgements` must be one judge's."""
    ratio = RATIO_NAMED[name]
    items = [judgement for judgement in judgements if ratio.takes(judgement)]
    best = 1 if ratio.is_better_high else 0
    listed = [item for item in items if ratio.credit(item) != best or item.verdict == "unchecked"]
    listed.sort(key=lambda item: (item.verdict == "unchecked", item.verdict, item.step))
    return Breakdown(ratio, Counter(item.verdict for item in items).most_common(), listed)


def partly_stored(counts: Mapping[Judgement, int]) -> int:
    """How many gold memories are stored only in part. They lower recall, and are not findings."""
    return sum(count for j, count in counts.items() if RATIO_NAMED["recall"].takes(j) and j.verdict == "partial")


def rows(ratio: Ratio, judgements: Iterable[Judgement], findings: Sequence[Finding], run: Snapshot) -> list[Row]:
    least_severe_first = sorted((f for f in findings if f.stage == ratio.stage), key=lambda f: f.rank, reverse=True)
    about = {key: f for f in least_severe_first for key in (f.question, f.version, f.gold) if key}
    closest, found = Closest(run), []
    for judgement in judgements:
        text = text_of(judgement, run)
        if judgement.measure in ("integrity", "update"):
            session = run.gold.memories[int(judgement.item)].session
            found.append(Row(judgement, text, about.get(text), closest.memory(text, session)))
        else:
            found.append(Row(judgement, text, about.get(judgement.item), None))
    return found


def text_of(judgement: Judgement, run: Snapshot) -> str:
    """The gold memory, the stored memory or the answer that was judged."""
    if judgement.measure in ("integrity", "update"):
        return run.gold.memories[int(judgement.item)].text
    if judgement.measure in ("grounding", "answer"):
        answer = run.answers[judgement.item]
        return f"{answer.question} → {answer.text}"
    return run.units[judgement.item].text
