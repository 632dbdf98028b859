"""Trains the change model, and the filter that picks suspects for it, on the marked chats."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import tqdm

from memcore.inference import training, weights
from memcore.inference.training import Example
from memcore.lab.pipeline.chats import Chat
from memcore.lab.progress import loss_bar
from memcore.memory.builtin.local import changes, local_engine
from memcore.memory.builtin.local.changes import Signals
from memcore.memory.builtin.pipeline import runner
from memcore.memory.builtin.pipeline.protocols import Decision, Draft, Scored
from memcore.model.conversation import Conversation
from memcore.model.run import Settings
from memcore.model.units import Fact

LEARNING_RATE, MARGIN = 5e-4, 0.3
RECALL = 0.9
"""The share of the endings in the kept-aside chats that the filter lets through."""


class Pair(NamedTuple):
    """A new fact and a neighbour, as the pipeline words them."""

    signals: Signals
    passage: str
    stored: str
    ends: bool
    is_kept_aside: bool


@dataclass
class _ByTheMarks:
    """A synthesizer that ends what the chat's marks say is ended, and notes each pair that it meets."""

    chat: Chat
    pairs: list[Pair] = field(default_factory=list)

    def decide(self, draft: Draft, neighbours: Sequence[Scored], step: int) -> list[Decision]:
        said, decisions = draft.fact.sources[-1], []
        own = {key for mark in self.chat.marks_at(said) for key in mark.ends}
        elsewhere = {key for mark in self.chat.marks if mark.span.message == said.message for key in mark.ends} - own
        for unit, signals in changes.signals(draft, neighbours, step):
            keys = self._keys(unit.version.fact)
            if keys & own:
                decisions.append(Decision("change", unit, ""))
            if keys & own or not keys & elsewhere:  # other words of the message may be in the passage too
                self.pairs.append(Pair(signals, draft.passage, unit.text, bool(keys & own), self.chat.is_kept_aside))
        return decisions

    def _keys(self, fact: Fact) -> set[str | None]:
        return {mark.key for mark in self.chat.marks_at(fact.sources[-1])}


def pairs_in(chats: Sequence[Chat]) -> list[Pair]:
    pairs, settings = [], Settings()
    for chat in tqdm(chats, "pairs", mininterval=30):
        engine = replace(local_engine(settings), synthesizer=(marks := _ByTheMarks(chat)))
        list(runner.run(Conversation(id=chat.name, messages=tuple(chat.messages)), settings, engine))
        pairs += marks.pairs
    return pairs


def fit_filter(pairs: Sequence[Pair]) -> Signals:
    """Fits the filter. Its bias comes from the kept-aside chats, since the tagger is overconfident on the others."""
    used = [pair for pair in pairs if not pair.is_kept_aside]
    model = LogisticRegression(max_iter=1000).fit([pair.signals[1:] for pair in used], [pair.ends for pair in used])
    slopes = model.coef_[0].round(2)
    endings = np.array([pair.signals[1:] for pair in pairs if pair.is_kept_aside and pair.ends], dtype=float)
    return Signals(round(-float(np.quantile(endings @ slopes, 1 - RECALL)), 2), *slopes.tolist())


def suspected(pairs: Sequence[Pair], fitted: Signals, margin: float = 0) -> list[Pair]:
    """The pairs that the filter lets through, or misses by less than `margin`."""
    return [pair for pair in pairs if np.dot(pair.signals, fitted) > -margin]


def train(pairs: Sequence[Pair], fitted: Signals, checkpoint: Path) -> bytes:
    """Fine-tunes the judge's change adapter, which was trained on other systems' memories but not on our units."""
    used = suspected([pair for pair in pairs if not pair.is_kept_aside], fitted, MARGIN)
    examples = [
        Example((pair.passage, pair.stored), {"ends"} if pair.ends else weights.SOUND["change"]) for pair in used
    ]
    with loss_bar(f"changes, {len(examples):,} pairs") as report:
        start = weights.shipped().adapters["change"]
        return training.train(
            start, examples, learning_rate=LEARNING_RATE, checkpoint=checkpoint, progress=report
        ).weights
