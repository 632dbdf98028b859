"""Fitting the models that tell junk from memories that are worth keeping."""

from collections.abc import Iterable

import numpy as np
from sklearn.linear_model import LogisticRegression

from memcore.analysis.audit.judge import Judge
from memcore.analysis.audit.junk import MODELS
from memcore.lab.judge import histories
from memcore.lab.judge.histories import Written

LISTED = histories.FOLDER / "junk" / "memories.txt"
LISTED_WEIGHT = 5
"""Listed memories weigh more: they were written as borderline cases, and most in the histories are clear-cut."""
FALSE_ALARMS = 0.003
"""Of the held-out memories that are worth keeping, the share that may be flagged as junk."""


def fit(judge: Judge) -> dict[str, list[float]]:
    """For each model, its bias and then its slopes."""
    written = [each for folder in (histories.FOLDER, histories.HARD) for each in histories.read_folder(folder)]
    used = labelled(each for each in written if not each.is_kept_aside)
    lines = (line.partition(" | ") for line in LISTED.read_text(encoding="utf-8").splitlines())
    listed = {text: label == "junk" for label, _, text in lines}
    examples = used | listed
    worth_keeping = [text for text, is_junk in labelled(histories.kept_aside()).items() if not is_junk]
    fitted = {}
    for is_english, name in MODELS.items():
        model = LogisticRegression(C=3, max_iter=1000).fit(
            judge.embed(list(examples), is_english),
            list(examples.values()),
            sample_weight=[LISTED_WEIGHT if text in listed else 1 for text in examples],
        )
        [slopes] = model.coef_
        bias = -np.quantile(judge.embed(worth_keeping, is_english) @ slopes, 1 - FALSE_ALARMS)
        fitted[name] = [round(float(weight), 3) for weight in (bias, *slopes)]
    return fitted


def labelled(written: Iterable[Written]) -> dict[str, bool]:
    """Maps the text of each correct memory to whether it is junk."""
    return {m.text: m.label == "junk" for each in written for m in each.history.memories if not m.is_faulty}
