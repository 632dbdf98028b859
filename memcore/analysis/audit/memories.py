"""Checks one memory against another, with the same models that read a dialogue."""

from collections.abc import Sequence

from memcore.analysis.audit.judge import Judge, Question
from memcore.inference.weights import SOUND, logit
from memcore.language import identify
from memcore.model.findings import FLAG_AT
from memcore.model.history import ERASED, UNRECORDED
from memcore.model.units import Unit

RELATED = 0.5
"""Below this similarity, one memory is not taken to rule another out."""
Pairs = Sequence[tuple[str, str]]


def has_text(unit: Unit) -> bool:
    return unit.text not in (UNRECORDED, ERASED)


def ruled_out(pairs: Pairs, judge: Judge) -> list[float]:
    """For each earlier and later text, the risk that the later one ends the earlier."""
    return judge.ends([_question(later, earlier) for earlier, later in pairs])


def clash(earlier: str, later: str, judge: Judge) -> bool:
    one, other = judge.embed([earlier, later], _question(later, earlier).is_english)
    return bool(one @ other >= RELATED) and ruled_out([(earlier, later)], judge)[0] >= FLAG_AT


def not_held(pairs: Pairs, judge: Judge) -> list[float]:
    """For each text and claim, the risk that the text does not support the claim."""
    questions = [_question(text, claim) for text, claim in pairs]
    return [
        judge.weights.risk("support", question.is_english, logit(1 - sum(odds[label] for label in SOUND["support"])))
        for question, odds in zip(questions, judge.answer("support", questions), strict=True)
    ]


def _question(passage: str, claim: str) -> Question:
    return Question(passage, claim, identify.is_english(passage) and identify.is_english(claim))
