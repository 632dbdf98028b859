"""Fits the weights in analysis/audit/support.py, and prints them. Run it after training the judge.

python -m benchmarks.fit_support FOLDER

It uses our kept-aside histories and the three public sets of claims in FOLDER, which is as for benchmarks.checker.
Each of the four counts the same. The stores are left for measuring.
"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks import labelled
from memcore.analysis.audit import examples, support
from memcore.analysis.audit.evidence import WHOLE_DIALOGUE, Corpus
from memcore.analysis.audit.examples import History
from memcore.analysis.audit.judge import Judge
from memcore.inference.weights import SOUND
from memcore.lab.judge import histories

FALSE_ALARMS = 0.1
"""The share of sound claims that may be flagged. The sets are much harder than real stores."""


def observe(some: Iterable[History]) -> Iterator[tuple[support.Signals, bool]]:
    """The signals of each English claim that no exact rule settles, and whether it is at fault."""
    for history in some:
        corpus = Corpus.of(enumerate(history.messages, 1), [memory.text for memory in history.memories], Judge())
        true_once = [memory for memory in history.memories if memory.label != "stale"]
        claims = [each for memory in true_once for each in examples.labelled_claims(memory, corpus)]
        cases = support.cases(corpus, [(claim, WHOLE_DIALOGUE) for claim, _, _ in claims])
        for case, (_, label, _) in zip(cases, claims, strict=True):
            if case.evidence.statements and case.question.is_english and not (case.wrong_dates or case.wrong_figures):
                yield case.signals, label not in SOUND["support"]


def main(data: Path) -> None:
    own = [each.history for each in histories.kept_aside() if each.language == histories.ENGLISH]
    sets = [list(observe(some)) for some in (own, *labelled.claims(data).values())]
    signals = np.array([each[1:] for rows in sets for each, _ in rows])
    is_faulty = np.array([faulty for rows in sets for _, faulty in rows])
    counts_for = np.array([len(signals) / len(rows) for rows in sets for _ in rows])
    [slopes] = LogisticRegression(max_iter=1000).fit(signals, is_faulty, counts_for).coef_
    sound = signals[~is_faulty] @ slopes
    bias = -np.quantile(sound, 1 - FALSE_ALARMS, weights=counts_for[~is_faulty], method="inverted_cdf")
    print(support.Signals(*np.round([bias, *slopes], 2).tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
