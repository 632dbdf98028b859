"""The local judge's models, which read nothing twice."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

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
PAIRS_AT_ONCE, TEXTS_AT_ONCE, ROWS_AT_ONCE = 48, 512, 256
SINGLE, HALF = "<f4", "<f2"
"""Vectors are most of what is stored, so they have half precision. New ones too, so that reuse changes no result."""
Item = TypeVar("Item")
Texts = TypeVar("Texts", bound=tuple[str, ...])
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
        """`tick` is called every few seconds of work, and may raise to stop it. Nothing in `earlier` is read again."""
        self.weights = trained or weights.shipped()
        self._tick, self._earlier = tick, earlier or {}
        self._outputs: dict[str, bytes] = {}

    def readings(self) -> Readings:
        """The models' outputs for everything that this judge was asked about."""
        return self._outputs

    def embed(self, texts: Sequence[str], is_english: bool = True) -> Vectors:
        model = models.Embedder(EMBEDDERS[is_english])
        inputs = [(text,) for text in texts]
        return self._run(model.name, lambda new: model.embed([text for (text,) in new]), inputs, HALF, TEXTS_AT_ONCE)

    def rows(self, own: Vectors, others: Vectors) -> Iterator[Vectors]:
        """Yields the cosines of each of `own` with `others`, in blocks: a long run's would not fit in memory."""
        for start in range(0, len(own), ROWS_AT_ONCE):
            block = own[start : start + ROWS_AT_ONCE]
            yield from block @ others.T if len(others) else np.zeros((len(block), 0), np.float32)
            self._tick()

    def answer(self, task: Task, questions: Sequence[Question]) -> list[Odds]:
        odds: dict[Question, Odds] = {}
        for is_english in dict.fromkeys(each.is_english for each in questions):
            some, name = (
                [each for each in questions if each.is_english == is_english],
                weights.name_of(task, is_english),
            )
            pairs = [(each.passage, each.claim) for each in some]
            odds.update(zip(some, self._classify(name, self.weights.adapters[name], pairs), strict=True))
        return [odds[each] for each in questions]

    def ends(self, questions: Sequence[Question]) -> list[float]:
        """The risk that each passage ends its claim."""
        return [
            self.weights.risk("change", question.is_english, logit(odds["ends"]))
            for question, odds in zip(questions, self.answer("change", questions), strict=True)
        ]

    def contradicts(self, questions: Sequence[Question]) -> list[float]:
        """How likely each English passage is to contradict its claim, by the base model with no adapter."""
        pairs = [(question.passage, question.claim) for question in questions]
        return [odds["contradiction"] for odds in self._classify("base", weights.BASE_MODEL, pairs)]

    def answers_question(self, question: str, memory: str) -> float:
        return round(logistic(self.relevance(question, [memory])[0]), 3)

    def relevance(self, question: str, texts: Sequence[str]) -> list[float]:
        """The log-odds that each English text answers the question."""
        model, pairs = models.Reranker(RELEVANCE), [(question, text) for text in texts]
        scores = self._run(model.name, lambda new: model.score(question, [text for _, text in new]), pairs)
        return [float(score) for (score,) in scores]

    def read(self, pairs: Sequence[Pair]) -> list[Reading]:
        """How likely each premise is to entail its claim, and to contradict it, by a small off-the-shelf model."""
        results = self._classify(ENTAILMENT, Adapter(ENTAILMENT, ENTAILMENT_LABELS), pairs)
        return [Reading(odds["entailment"], odds["contradiction"]) for odds in results]

    def _classify(self, name: str, model: Adapter, pairs: Sequence[Pair]) -> list[Odds]:
        rows = self._run(
            name, lambda new: [[odds[label] for label in model.labels] for odds in model.classify(new)], pairs
        )
        return [dict(zip(model.labels, row, strict=True)) for row in rows.tolist()]

    def _run(
        self,
        name: str,
        model: Callable[[list[Texts]], ArrayLike],
        inputs: Sequence[Texts],
        dtype: str = SINGLE,
        at_once: int = PAIRS_AT_ONCE,
    ) -> Vectors:
        """A row of numbers for each input. The model gets those that have no output under its name, shortest first."""
        keys, known = {each: digest(name, *each) for each in inputs}, self._outputs
        known |= {key: self._earlier[key] for key in keys.values() if key in self._earlier}
        new = sorted((each for each in keys if keys[each] not in known), key=lambda each: (len("".join(each)), each))
        for batch in batches(new, at_once):
            rows = np.asarray(model(batch), dtype)
            known.update((keys[each], row.tobytes()) for each, row in zip(batch, rows, strict=True))
            self._tick()
        return np.array([np.frombuffer(known[keys[each]], dtype) for each in inputs], dtype=np.float32)


def batches(items: list[Item], size: int) -> list[list[Item]]:
    return [items[start : start + size] for start in range(0, len(items), size)]
