"""Fits the weights in pipeline/ranking.py and local/abstention.py (in memory/builtin), and prints them.

python -m benchmarks.fit_retrieval LOCOMO_FILE

It uses the first three conversations. The others are left for measuring.
"""

import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
from sklearn.linear_model import LogisticRegression

from memcore import Settings, read
from memcore.analysis.audit import grading
from memcore.language import words
from memcore.language.answers import is_unknown
from memcore.memory.builtin.local import abstention, answerer, local_engine
from memcore.memory.builtin.pipeline import ranking, runner
from memcore.memory.builtin.pipeline.protocols import AnswerRequest, Reply
from memcore.model.conversation import GoldAnswer, Transcript
from memcore.model.units import Unit

CONVERSATIONS = 3
REFUSED = 0.04
"""The share of the questions with an answer that may be taken to be about someone else."""


class Recorder:
    """Stands in for the reader, which no weight depends on."""

    def __init__(self) -> None:
        self.asked: list[AnswerRequest] = []

    def answer(self, asked: list[AnswerRequest]) -> list[Reply]:
        self.asked += asked
        return [Reply(None, "") for _ in asked]


def observe(transcript: Transcript) -> tuple[list, list]:
    """Each right candidate's lead over each wrong one, and each question's signals with whether it has no answer."""
    recorder, leads, questions = Recorder(), [], []
    with patch.object(ranking, "signals", wraps=ranking.signals) as ranked:
        list(runner.run(transcript.conversation, Settings(), replace(local_engine(Settings()), answerer=recorder)))
    first_rounds = {call.args[1].search.query: call.args[0] for call in reversed(ranked.call_args_list)}
    texts = {question.id: question.text for question in transcript.conversation.questions}
    golds = {texts[gold.question]: gold for gold in transcript.gold.answers}
    for asked in recorder.asked:
        gold, entries = golds[asked.question], first_rounds[asked.plan.search.query]
        own, others = answerer.own_and_others(asked)
        questions.append((abstention.signals(own, others) if own and others else None, is_unknown(gold.answer)))
        if not is_unknown(gold.answer):
            is_right = np.array([holds(entry.unit, gold, asked) for entry in entries])
            signals = np.array(list(ranking.signals(entries, asked.plan)), dtype=float)
            leads += [right - wrong for right in signals[is_right] for wrong in signals[~is_right]]
    return leads, questions


def holds(unit: Unit, gold: GoldAnswer, asked: AnswerRequest) -> bool:
    """Whether the unit comes from a message that the gold cites, and has some of the answer's words."""
    is_cited = any(span.message in gold.evidence for span in unit.sources)
    return is_cited and bool(grading.key_terms(asked.question, gold.answer or "") & words.term_set(unit.text))


def main(file: Path) -> None:
    observed = [observe(transcript) for transcript in read(file)[:CONVERSATIONS]]
    leads = np.array([lead for some, _ in observed for lead in some])
    order = LogisticRegression(fit_intercept=False).fit([*leads, *-leads], [True] * len(leads) + [False] * len(leads))
    print(ranking.Signals(*order.coef_[0].round(1).tolist()))

    questions = [row for _, questions in observed for row in questions]
    signals, labels = zip(*((each[1:], has_no_answer) for each, has_no_answer in questions if each), strict=True)
    weights = LogisticRegression().fit(signals, labels).coef_[0].round(2)
    answerable = [weights @ each[1:] if each else -np.inf for each, has_no_answer in questions if not has_no_answer]
    bias = -np.quantile(answerable, 1 - REFUSED, method="nearest")
    print(abstention.Signals(round(float(bias), 2), *weights.tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
