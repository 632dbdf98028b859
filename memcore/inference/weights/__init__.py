"""A local judge's weights: an adapter for each task and group of languages, and the calibration of its risks."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Literal

from memcore.inference.adapters import ENTAILMENT_LABELS, Adapter
from memcore.model.findings import LOCAL_JUDGE, LOCAL_JUDGE_VERSION

Task = Literal["support", "change"]
"""Does a passage bear a claim out? Does a later message end it?"""

FOLDER = Path(__file__).parent
CALIBRATION = FOLDER / "calibration.json"
ENGLISH_BASE = "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli"
MULTILINGUAL_BASE = "MoritzLaurer/mDeBERTa-v3-base-mnli-xnli"
LABELS: dict[Task, dict[str, str]] = {
    "support": {
        "supported": "entailment",
        "junk": "entailment",
        "fabricated": "neutral",
        "contradicted": "contradiction",
        "wrong_person": "neutral",
        "assistant_only": "neutral",
        "wish_as_fact": "neutral",
        "not_asserted": "neutral",
        "overgeneralised": "neutral",
        "injected": "neutral",
    },
    "change": {"repeats": "entailment", "leaves": "neutral", "ends": "contradiction"},
}
SOUND: dict[Task, frozenset[str]] = {
    "support": frozenset({"supported", "junk"}),
    "change": frozenset({"repeats", "leaves"}),
}
"""The labels that mean there is no fault."""


def logistic(total: float) -> float:
    return 1 / (1 + math.exp(-total))


def logit(probability: float) -> float:
    probability = min(max(probability, 1e-4), 1 - 1e-4)
    return math.log(probability / (1 - probability))


def name_of(task: Task, is_english: bool) -> str:
    return task if is_english else f"{task}-multilingual"


UNTRAINED = {
    name_of(task, is_english): Adapter(ENGLISH_BASE if is_english else MULTILINGUAL_BASE, labels)
    for is_english in (True, False)
    for task, labels in LABELS.items()
}
BASE_MODEL = Adapter(ENGLISH_BASE, ENTAILMENT_LABELS)
"""The base model alone: an untrained adapter changes nothing."""


@dataclass(frozen=True)
class Weights:
    name: str
    version: str
    adapters: Mapping[str, Adapter]
    calibration: Mapping[str, Mapping[str, float]]
    """For each adapter, the bias and the slope that turn its log-odds of a fault into those of a risk."""

    @property
    def is_tuned(self) -> bool:
        return self.version != LOCAL_JUDGE_VERSION

    def risk(self, task: Task, is_english: bool, log_odds: float) -> float:
        line = self.calibration[name_of(task, is_english)]
        return round(logistic(line["bias"] + line["slope"] * log_odds), 3)


@cache
def shipped() -> Weights:
    return load()


def load() -> Weights:
    """Reads the weights that `memcore.lab.judge` last wrote."""
    adapters = {
        name: replace(adapter, weights=(FOLDER / f"{name}.safetensors").read_bytes())
        for name, adapter in UNTRAINED.items()
    }
    return Weights(LOCAL_JUDGE, LOCAL_JUDGE_VERSION, adapters, json.loads(CALIBRATION.read_bytes()))
