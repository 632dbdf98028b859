"""The tasks that T5 does here: writing an answer, and saying how likely a given one is."""

from collections import defaultdict
from collections.abc import Sequence

import torch

from memcore.inference.models import MAX_INPUT_TOKENS, batches
from memcore.inference.networks.checkpoint import Checkpoint
from memcore.inference.networks.t5 import END, START, T5, Writing


class Writer:
    def __init__(self, model: Checkpoint) -> None:
        self._tokenizer, self._t5 = model.tokenizer(MAX_INPUT_TOKENS), T5(model)

    def complete(self, prompts: Sequence[str], max_tokens: int, refusal: str) -> list[tuple[str, float]]:
        """The likeliest text that does not start with the one-token `refusal`, and the probability of refusing."""
        refusing = self._tokenizer.encode(refusal).ids[0]
        read = [each for batch in batches(list(map(self._tokens, prompts))) for each in self._t5.read(batch)]
        writings = dict(enumerate(map(Writing, read)))
        logits = self._t5.decode(list(writings.values()), [[START]] * len(prompts))
        doubts = logits.softmax(-1)[:, refusing].tolist()
        logits[:, refusing] = -torch.inf
        written = defaultdict(list)
        while True:
            for row, token in zip(list(writings), logits.argmax(-1).tolist(), strict=True):
                written[row].append(token)
                if token == END or len(written[row]) == max_tokens:
                    del writings[row]
            if not writings:
                return list(zip(map(self._tokenizer.decode, written.values()), doubts, strict=True))
            logits = self._t5.decode(list(writings.values()), [written[row][-1:] for row in writings])

    def likelihoods(self, prompt: str, texts: Sequence[str], max_tokens: int) -> list[float]:
        [read] = self._t5.read([self._tokens(prompt)])
        wanted = [[*self._tokens(text)[:-1][: max_tokens - 1], END] for text in texts]
        logits = self._t5.decode([Writing(read) for _ in texts], [[START, *ids[:-1]] for ids in wanted])
        by_text = logits.log_softmax(-1).split(list(map(len, wanted)))
        return [float(rows[range(len(ids)), ids].sum()) for rows, ids in zip(by_text, wanted, strict=True)]

    def _tokens(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(" ".join(text.split())).ids)
