"""Fits the mapping from each adapter's output to a risk, on the held-out histories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from memcore.analysis.audit import examples, staleness, support
from memcore.analysis.audit.evidence import WHOLE_DIALOGUE, Corpus
from memcore.analysis.audit.examples import History
from memcore.analysis.audit.judge import Judge
from memcore.inference import weights
from memcore.inference.weights import SOUND, Task, logit

FALSE_ALARMS: dict[Task, float] = {"support": 0.04, "change": 0.055}
"""The share of correct claims that may be flagged as findings."""
Row = tuple[float, bool]
"""The adapter's log-odds that a claim is faulty, and whether the claim really is."""


def fit(histories: Sequence[History], judge: Judge) -> dict[str, dict[str, float]]:
    rows: dict[tuple[Task, bool], list[Row]] = defaultdict(list)
    for history in histories:
        for task, is_english, row in _rows(history, judge):
            rows[task, is_english].append(row)
    return {
        weights.name_of(task, is_english): _fit(some, FALSE_ALARMS[task])
        for (task, is_english), some in sorted(rows.items())
    }


def _rows(history: History, judge: Judge) -> Iterator[tuple[Task, bool, Row]]:
    corpus = Corpus.of(enumerate(history.messages, 1), [memory.text for memory in history.memories], judge)
    labelled = [
        (claim, label) for memory in history.memories for claim, label, _ in examples.labelled_claims(memory, corpus)
    ]
    said = [(claim, label) for claim, label in labelled if label != "stale"]
    for case, (_, label) in zip(
        support.cases(corpus, [(claim, WHOLE_DIALOGUE) for claim, _ in said]), said, strict=True
    ):
        yield "support", case.question.is_english, (case.fault, label not in SOUND["support"])
    true_once = [(claim, label) for claim, label in labelled if label in ("stale", "supported")]
    inquiries = staleness.inquiries(corpus, [(claim, WHOLE_DIALOGUE, WHOLE_DIALOGUE.stop) for claim, _ in true_once])
    for inquiry, (_, label) in zip(inquiries, true_once, strict=True):
        if answers := judge.answer("change", inquiry.questions):
            worst = max(odds["ends"] for odds in answers)
            yield "change", inquiry.questions[0].is_english, (logit(worst), label == "stale")


def _fit(rows: Sequence[Row], false_alarms: float) -> dict[str, float]:
    """A logistic fit gives the slope. The bias then sets the threshold to give the allowed false alarm rate."""
    log_odds, is_faulty = map(np.array, zip(*rows, strict=True))
    [[slope]] = LogisticRegression().fit(log_odds[:, None], is_faulty).coef_
    bias = -slope * np.quantile(log_odds[~is_faulty], 1 - false_alarms)
    return {"bias": round(float(bias), 2), "slope": round(float(slope), 2)}
