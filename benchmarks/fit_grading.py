"""Fits the weights in analysis/audit/grading.py, and prints them.

python -m benchmarks.fit_grading RIGHT.jsonl WRONG.jsonl [WRONG.jsonl ...]

Each file is as for `memlens grade`. The first has answers that are right, and the others answers that are wrong.
"""

import sys
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from memcore.analysis.audit import grading
from memcore.analysis.audit.judge import Judge
from memcore.formats.claims import read_attempts


def signals_of(file: Path, judge: Judge) -> list[grading.Signals]:
    """The signals of the answers that no rule settles."""
    attempts = [attempt for row in read_attempts(file) if not grading.by_rule(attempt := grading.Attempt(*row))]
    return list(map(grading.signals, attempts, *grading.readings(attempts, judge)))


def main(right: Path, *wrong: Path) -> None:
    judge = Judge()
    good, bad = signals_of(right, judge), [each for file in wrong for each in signals_of(file, judge)]
    signals, labels = np.array([*good, *bad], dtype=float)[:, 1:], [True] * len(good) + [False] * len(bad)
    fit = LogisticRegression(C=3, class_weight="balanced", max_iter=1000).fit(signals, labels)
    print(grading.Signals(*np.round([*fit.intercept_, *fit.coef_[0]], 2).tolist()))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
