"""Whether a memory is small talk. Its own words show that, so a logistic model on its embedding is enough."""

import json
from functools import cache

import numpy as np

from memcore.analysis.audit.judge import Judge
from memcore.inference import weights

FILE = weights.FOLDER / "junk.json"
MODELS = {True: "english", False: "multilingual"}
"""The name of the model for each of the judge's embedders, by whether the text is English."""


def risk(text: str, judge: Judge, is_english: bool) -> float:
    bias, *slopes = _fitted()[MODELS[is_english]]
    return round(weights.logistic(bias + float(np.dot(slopes, judge.embed([text], is_english)[0]))), 3)


@cache
def _fitted() -> dict[str, list[float]]:
    return dict(json.loads(FILE.read_bytes()))
