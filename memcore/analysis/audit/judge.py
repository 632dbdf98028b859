"""The local judge's models, which remember what they were asked for the length of one audit."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from memcore.analysis.audit import weights
from memcore.analysis.audit.weights import Task, Weights, logistic
from memcore.inference import models
from memcore.language import identify

EMBEDDERS = {
    True: "sentence-transformers/all-MiniLM-L6-v2",
    False: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
"""For English, and for a dialogue that has other languages."""
ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"
RELEVANCE = "cross-encoder/ms-marco-MiniLM-L6-v2"
LANGUAGES = frozenset(
    (
        *("ar", "bg", "de", "el", "en", "es", "fr", "hi", "ru", "sw", "th", "tr", "ur", "vi", "zh"),
        *("it", "ja", "ko", "nl", "pt"),
    )
)
"""Those in which the multilingual model was taught entailment, or its adapters were trained."""
PAIRS_BETWEEN_TICKS = 48
ROWS_AT_ONCE = 256
Item = TypeVar("Item")
Vectors = NDArray[np.float32]
Odds = dict[str, float]
"""The probability of each of a task's labels."""


class Question(NamedTuple):
    passage: str
    claim: str
    is_english: bool


class Reading(NamedTuple):
    entailment: float
    contradiction: float


def can_read(text: str) -> bool:
    return identify.may_be_in(text, LANGUAGES)


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def nearest(cosines: Vectors, count: int, at_least: float = -1) -> list[int]:
    """The best first, and of equals the earliest."""
    if len(cosines) > count:
        at_least = max(at_least, float(np.partition(cosines, -count)[-count]))
    rows = np.flatnonzero(cosines >= at_least)
    return [int(row) for row in rows[np.argsort(-cosines[rows], kind="stable")[:count]]]


class Judge:
    """The models are fixed, whatever a run's settings are, because the risks were calibrated with them."""

    def __init__(self, trained: Weights | None = None, tick: Callable[[], object] = lambda: None) -> None:
        """`tick` is called every few seconds of work, and may raise to stop it."""
        self.weights = trained or weights.shipped()
        self._tick = tick
        self._vectors: dict[tuple[str, bool], Vectors] = {}
        self._odds: dict[tuple[Task, Question], Odds] = {}
        self._contradictions: dict[Question, float] = {}
        self._readings: dict[tuple[str, str], Reading] = {}

    def embed(self, texts: Sequence[str], is_english: bool = True) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if (text, is_english) not in self._vectors]:
            vectors = models.Embedder(EMBEDDERS[is_english]).embed(new)
            self._vectors.update(((text, is_english), vector) for text, vector in zip(new, vectors, strict=True))
            self._tick()
        return np.array([self._vectors[text, is_english] for text in texts], dtype=np.float32)

    def rows(self, own: Vectors, others: Vectors) -> Iterator[Vectors]:
        """For each of `own`, its cosines with `others`. A block at a time: a long run's would not fit in memory."""
        for start in range(0, len(own), ROWS_AT_ONCE):
            block = own[start : start + ROWS_AT_ONCE]
            yield from block @ others.T if len(others) else np.zeros((len(block), 0), np.float32)
            self._tick()

    def answer(self, task: Task, questions: Sequence[Question]) -> list[Odds]:
        new = sorted({q for q in questions if (task, q) not in self._odds}, key=lambda q: (len(q.passage + q.claim), q))
        for is_english in (True, False):
            adapter = self.weights.adapters[weights.name_of(task, is_english)]
            for some in _in_parts([question for question in new if question.is_english == is_english]):
                answers = adapter.classify([(question.passage, question.claim) for question in some])
                self._odds.update(((task, question), odds) for question, odds in zip(some, answers, strict=True))
                self._tick()
        return [self._odds[task, question] for question in questions]

    def ends(self, questions: Sequence[Question]) -> list[float]:
        """The risk that each passage ends its claim."""
        return [
            self.weights.risk("change", question.is_english, logit(odds["ends"]))
            for question, odds in zip(questions, self.answer("change", questions), strict=True)
        ]

    def contradicts(self, questions: Sequence[Question]) -> list[float]:
        """How likely each English passage is to contradict its claim, by the base model with no adapter."""
        new = sorted(set(questions) - self._contradictions.keys(), key=lambda q: (len(q.passage + q.claim), q))
        for some in _in_parts(new):
            answers = weights.AS_IT_COMES.classify([(question.passage, question.claim) for question in some])
            self._contradictions.update(zip(some, (odds["contradiction"] for odds in answers), strict=True))
            self._tick()
        return [self._contradictions[question] for question in questions]

    def answers_question(self, question: str, memory: str) -> float:
        [relevance] = models.Reranker(RELEVANCE).score(question, [memory])
        return round(logistic(relevance), 3)

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[Reading]:
        """How likely each premise is to entail its claim, and to contradict it, by a small model as it comes."""
        for some in _in_parts(sorted(set(pairs) - self._readings.keys(), key=lambda pair: (len("".join(pair)), pair))):
            for pair, odds in zip(some, models.Entailment(ENTAILMENT).judge(some), strict=True):
                self._readings[pair] = Reading(odds["entailment"], odds["contradiction"])
            self._tick()
        return [self._readings[pair] for pair in pairs]


def _in_parts(items: list[Item]) -> list[list[Item]]:
    return [items[start : start + PAIRS_BETWEEN_TICKS] for start in range(0, len(items), PAIRS_BETWEEN_TICKS)]
