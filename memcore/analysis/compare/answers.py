"""The answers that one run has right and the other wrong, or that merely differ."""

from dataclasses import dataclass
from typing import Literal

from memcore.analysis.compare.alignment import Alignment
from memcore.analysis.compare.side import Side
from memcore.model.answers import Answer

Outcome = Literal["mended", "broken", "changed"]
IS_GOOD = {"correct": True, "hallucination": False, "omission": False, "supported": True, "flagged": False}


@dataclass(frozen=True)
class ChangedAnswer:
    outcome: Outcome
    steps: tuple[int, int]
    first: Answer
    second: Answer
    gold: str | None
    basis: Literal["gold", "check"] | None
    """What says that it is mended or broken."""


def changed(first: Side, second: Side, alignment: Alignment, judge: str | None) -> list[ChangedAnswer]:
    """The broken first. Gold decides where there is any, and else the checks that need none."""
    ones, twos = _verdicts(first, judge), _verdicts(second, judge)
    golds = {gold.question: gold.answer for gold in first.whole.gold.answers}
    found = []
    for steps in alignment.questions.items():
        a, b = first.whole.script[steps[0]].id, second.whole.script[steps[1]].id
        one, two = first.whole.answers[a], second.whole.answers[b]
        measure = next((m for m in ("answer", "grounding") if (m, a) in ones and (m, b) in twos), None)
        outcome: Outcome = "changed"
        # A check that flips on the very same answer has found something else, and not a better answer.
        if measure and ones[measure, a] != twos[measure, b] and (measure == "answer" or one.text != two.text):
            outcome = "mended" if twos[measure, b] else "broken"
        elif one.text == two.text:
            continue
        found.append(
            ChangedAnswer(
                outcome, steps, one, two, golds.get(a), "gold" if measure == "answer" else "check" if measure else None
            )
        )
    return sorted(found, key=lambda each: ("broken", "mended", "changed").index(each.outcome))


def _verdicts(side: Side, judge: str | None) -> dict[tuple[str, str], bool]:
    return {
        (j.measure, j.item): IS_GOOD[j.verdict] for j in side.judgements if j.judge == judge and j.verdict in IS_GOOD
    }
