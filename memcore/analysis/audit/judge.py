"""The local judge's models, with their results cached for the length of one audit."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from memcore.inference import models, weights
from memcore.inference.adapters import ENTAILMENT_LABELS, Adapter
from memcore.inference.weights import Task, Weights, logistic, logit
from memcore.language import identify
from memcore.model.findings import Readings
from memcore.model.record import digest

EMBEDDERS = {
    True: "sentence-transformers/all-MiniLM-L6-v2",
    False: "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
"""The embedder for English (True), and the one for a dialogue that has other languages (False)."""
ENTAILMENT = "cross-encoder/nli-deberta-v3-xsmall"
RELEVANCE = "cross-encoder/ms-marco-MiniLM-L6-v2"
LANGUAGES = frozenset(
    (
        *("ar", "bg", "de", "el", "en", "es", "fr", "hi", "ru", "sw", "th", "tr", "ur", "vi", "zh"),
        *("it", "ja", "ko", "nl", "pt"),
    )
)
"""The languages in which the multilingual model or its adapters were trained."""
PAIRS_BETWEEN_TICKS = 48
ROWS_AT_ONCE = 256
Item = TypeVar("Item")
Vectors = NDArray[np.float32]
Pair = tuple[str, str]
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


def nearest(cosines: Vectors, count: int, at_least: float = -1) -> list[int]:
    """The rows with the highest cosines, best first. Of equal rows, the earliest comes first."""
    if len(cosines) > count:
        at_least = max(at_least, float(np.partition(cosines, -count)[-count]))
    rows = np.flatnonzero(cosines >= at_least)
    return [int(row) for row in rows[np.argsort(-cosines[rows], kind="stable")[:count]]]


class Judge:
    """The models are fixed, whatever a run's settings are, because the risks were calibrated with them."""

    def __init__(
        self, trained: Weights | None = None, tick: Callable[[], object] = lambda: None, earlier: Readings | None = None
    ) -> None:
        """`tick` is called every few seconds of work, and may raise to stop it. `earlier` pairs are not reread."""
        self._earlier = earlier or {}
        self.weights = trained or weights.shipped()
        self._tick = tick
        self._vectors: dict[tuple[str, bool], Vectors] = {}
        self._odds: dict[str, dict[Pair, Odds]] = defaultdict(dict)

    def readings(self) -> Readings:
        """The models' outputs for every pair that was asked about."""
        return {digest(name, *pair): odds for name, known in self._odds.items() for pair, odds in known.items()}

    def embed(self, texts: Sequence[str], is_english: bool = True) -> Vectors:
        if new := [text for text in dict.fromkeys(texts) if (text, is_english) not in self._vectors]:
            vectors = models.Embedder(EMBEDDERS[is_english]).embed(new)
            self._vectors.update(((text, is_english), vector) for text, vector in zip(new, vectors, strict=True))
            self._tick()
        return np.array([self._vectors[text, is_english] for text in texts], dtype=np.float32)

    def rows(self, own: Vectors, others: Vectors) -> Iterator[Vectors]:
        """Yields the cosines of each of `own` with `others`, in blocks: a long run's would not fit in memory."""
        for start in range(0, len(own), ROWS_AT_ONCE):
            block = own[start : start + ROWS_AT_ONCE]
            yield from block @ others.T if len(others) else np.zeros((len(block), 0), np.float32)
            self._tick()

    def answer(self, task: Task, questions: Sequence[Question]) -> list[Odds]:
        for is_english in (True, False):
            pairs = [(each.passage, each.claim) for each in questions if each.is_english == is_english]
            name = weights.name_of(task, is_english)
            self._classify(name, self.weights.adapters[name].classify, pairs)
        return [self._odds[weights.name_of(task, each.is_english)][each.passage, each.claim] for each in questions]

    def ends(self, questions: Sequence[Question]) -> list[float]:
        """The risk that each passage ends its claim."""
        return [
            self.weights.risk("change", question.is_english, logit(odds["ends"]))
            for question, odds in zip(questions, self.answer("change", questions), strict=True)
        ]

    def contradicts(self, questions: Sequence[Question]) -> list[float]:
        """How likely each English passage is to contradict its claim, by the base model with no adapter."""
        pairs = [(question.passage, question.claim) for question in questions]
        return [odds["contradiction"] for odds in self._classify("base", weights.BASE_MODEL.classify, pairs)]

    def answers_question(self, question: str, memory: str) -> float:
        return round(logistic(self.relevance(question, [memory])[0]), 3)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """The log-odds that each English text answers the question."""
        scores = models.Reranker(RELEVANCE).score(question, texts)
        self._tick()
        return scores

    def read(self, pairs: Sequence[Pair]) -> list[Reading]:
        """How likely each premise is to entail its claim, and to contradict it, by a small off-the-shelf model."""
        results = self._classify(ENTAILMENT, Adapter(ENTAILMENT, ENTAILMENT_LABELS).classify, pairs)
        return [Reading(odds["entailment"], odds["contradiction"]) for odds in results]

    def _classify(self, name: str, model: Callable[[list[Pair]], Sequence[Odds]], pairs: Sequence[Pair]) -> list[Odds]:
        """Runs the model on the pairs that are not yet cached under its name, shortest first."""
        cache = self._odds[name]
        cache |= {pair: odds for pair in pairs if self._earlier and (odds := self._earlier.get(digest(name, *pair)))}
        new = sorted({pair for pair in pairs if pair not in cache}, key=lambda pair: (len("".join(pair)), pair))
        for batch in batches(new, PAIRS_BETWEEN_TICKS):
            cache.update(zip(batch, model(batch), strict=True))
            self._tick()
        return [cache[pair] for pair in pairs]


def batches(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
