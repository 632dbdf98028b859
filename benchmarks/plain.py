"""A naive baseline with the same models, to compare our speed against.

python -m benchmarks.plain answer FILE: stores each message whole, reranks the nearest 30, and reads the best 4.
python -m benchmarks.plain check FILE: asks the entailment model about each memory and its two nearest messages.
"""

import json
import sys
from pathlib import Path

import numpy as np

import memcore
from memcore.analysis.audit.judge import ENTAILMENT
from memcore.inference.adapters import ENTAILMENT_LABELS, Adapter
from memcore.inference.models import Embedder, Reranker
from memcore.inference.reader import Reader

MODELS = memcore.Settings()
embed = Embedder(MODELS.embedder).embed


def answer(file: str) -> list[str]:
    prompts = []
    for conversation in (transcript.conversation for transcript in memcore.read(file)):
        said = [f"{m.day} {m.speaker}: {m.text}" for m in conversation.messages if m.role == "user"]
        questions = [question.text for question in conversation.questions]
        for question, cosines in zip(questions, embed(questions) @ embed(said).T if questions else (), strict=True):
            nearest = [said[row] for row in np.argsort(-cosines)[:30]]
            ranked = sorted(zip(Reranker(MODELS.reranker).score(question, nearest), nearest, strict=True), reverse=True)
            prompts.append("\n".join([*(text for _, text in ranked[:4]), f"Question: {question}"]))
    return [each.text for each in Reader(MODELS.reader, adapted=False).complete(prompts, max_tokens=20)]


def check(file: str) -> list[float]:
    pairs = []
    for case in map(json.loads, Path(file).read_text(encoding="utf-8").splitlines()):
        said = [f"{m['speaker']}: {m['text']}" for m in case["messages"] if m.get("role", "user") == "user"]
        for memory, cosines in zip(case["memories"], embed(case["memories"]) @ embed(said).T, strict=True):
            pairs.append((" ".join(said[row] for row in sorted(np.argsort(-cosines)[:2])), memory))
    return [odds["entailment"] for odds in Adapter(ENTAILMENT, ENTAILMENT_LABELS).classify(pairs)]


if __name__ == "__main__":
    print(json.dumps({"answer": answer, "check": check}[sys.argv[1]](sys.argv[2])))
