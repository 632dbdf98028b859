"""The answers that one run has right and the other wrong, or that merely differ."""

from dataclasses import dataclass
from typing import Literal

from memcore.analysis.compare.alignment import Alignment
from memcore.analysis.compare.side import Side
from memcore.model.answers import Answer

Outcome = Literal["mended", "broken", "changed"]
BASIS: dict[str, Literal["gold", "check"]] = {"answer": "gold", "grounding": "check"}
IS_GOOD = {"correct": True, "hallucination": False, "omission": False, "supported": True, "flagged": False}


@dataclass(frozen=True)
class ChangedAnswer:
    outcome: Outcome
    steps: tuple[int, int]
    first: Answer
    second: Answer
    gold: str | None
    basis: Literal["gold", "check"] | None
    """Whether gold or a check decided the outcome."""


def changed(first: Side, second: Side, alignment: Alignment, judge: str | None) -> list[ChangedAnswer]:
    """The changed answers, broken ones first. Gold decides if there is any, and otherwise the checks do."""
    first_verdicts, second_verdicts = _verdicts(first, judge), _verdicts(second, judge)
    golds = {gold.question: gold.answer for gold in first.whole.gold.answers}
    found = []
    for steps in alignment.questions.items():
        a, b = first.whole.script[steps[0]].id, second.whole.script[steps[1]].id
        one, two = first.whole.answers[a], second.whole.answers[b]
        measure = next((m for m in BASIS if (m, a) in first_verdicts and (m, b) in second_verdicts), None)
        outcome: Outcome = "changed"
        # A check that flips on the very same answer has found something else, and not a better answer.
        if (
            measure
            and first_verdicts[measure, a] != second_verdicts[measure, b]
            and (measure == "answer" or one.text != two.text)
        ):
            outcome = "mended" if second_verdicts[measure, b] else "broken"
        elif one.text == two.text:
            continue
        basis = BASIS[measure] if measure else None
        found.append(ChangedAnswer(outcome, steps, one, two, golds.get(a), basis))
    return sorted(found, key=lambda each: ("broken", "mended", "changed").index(each.outcome))


def _verdicts(side: Side, judge: str | None) -> dict[tuple[str, str], bool]:
    return {
        (j.measure, j.item): IS_GOOD[j.verdict] for j in side.judgements if j.judge == judge and j.verdict in IS_GOOD
    }
