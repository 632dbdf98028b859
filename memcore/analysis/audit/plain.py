"""Checks a plain list of memories, taken as what is believed at the end of a dialogue."""

from collections import OrderedDict
from collections.abc import Sequence

from memcore.analysis.audit import staleness, support
from memcore.analysis.audit.evidence import Corpus
from memcore.analysis.audit.judge import Judge
from memcore.analysis.audit.staleness import Staleness, Watch
from memcore.analysis.audit.support import Support
from memcore.inference.weights import Weights
from memcore.model.conversation import Message
from memcore.model.findings import FLAG_AT

MOST_READINGS = 100_000
"""They take up to 100 MB."""


class Checker:
    """Checks many lists. What a list shares with recent ones, such as its dialogue, is not read again."""

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._recent: OrderedDict[str, bytes] = OrderedDict()

    def check(self, messages: Sequence[Message], memories: Sequence[str]) -> list[Support]:
        judge = Judge(self._weights, earlier=self._recent)
        results = check_memories(messages, memories, judge)
        for key, output in judge.readings().items():
            self._recent[key] = output
            self._recent.move_to_end(key)
        while len(self._recent) > MOST_READINGS:
            self._recent.popitem(last=False)
        return results


def check_memories(messages: Sequence[Message], memories: Sequence[str], judge: Judge | None = None) -> list[Support]:
    dialogue = Corpus.of(enumerate(messages, 1), memories, judge or Judge())
    results = support.check(dialogue, memories)
    stale = staleness.check(dialogue, [Watch(memory) for memory in memories])
    current = {
        memory: result
        for memory, result, each in zip(memories, results, stale, strict=True)
        if result.verdict == "supported" and each.risk < FLAG_AT
    }
    return [
        support.check_secrets(memory, result.evidence) or _with_staleness(memory, result, each, dialogue, current)
        for memory, result, each in zip(memories, results, stale, strict=True)
    ]


def _combined_risk(one: float, other: float) -> float:
    """Combines two risks. Two that are each too small for a finding never add up to a finding."""
    together = round(one + other - one * other, 3)
    return together if max(one, other) >= FLAG_AT else min(together, FLAG_AT - 0.001)


def _with_staleness(
    memory: str, result: Support, stale: Staleness, dialogue: Corpus, current: dict[str, Support]
) -> Support:
    if result.verdict == "unchecked":
        return result
    risk = _combined_risk(result.risk, stale.risk)
    if stale.risk < FLAG_AT:
        return result.model_copy(update={"risk": risk})
    # The words that ended it may be what made it look false.
    if result.verdict == "flagged" and support.check(dialogue, [memory], [stale.step - 1])[0].verdict == "flagged":
        return result
    later = [text for text, other in current.items() if staleness.follows(stale, other.evidence)]
    return Support(
        verdict="flagged",
        risk=risk,
        kind="stale",
        reason="It was true, but later words end it.",
        words=stale.words,
        evidence=stale.evidence,
        newer=next((later[row] for row in staleness.newer(memory, later, dialogue)), None),
    )
