"""Estimating a text's tokens without the model's tokenizer, and checking them against the context window."""

import re

from memcore.inference.llm.refusals import TooLong
from memcore.model.calls import SMALLEST_CONTEXT

PIECE = re.compile(r"\w+|[^\w\s]+")
"""A word, or a run of punctuation. Tokenizers split text at about these places before they merge anything."""
FEWEST_TOKENS_A_PIECE, USUAL_TOKENS_A_PIECE = 0.85, 1.2
SHORTEST_REPLY = 256


def estimate_tokens(text: str) -> int:
    """An estimate that is close enough for most tokenizers and most writing systems."""
    return len(text.encode(errors="replace")) // 4 + 1


def room_for_reply(prompt: str, context: int) -> int:
    """The tokens left for a reply, or TooLong. JSON of short messages has far more tokens than its bytes suggest."""
    size = max(estimate_tokens(prompt), round(USUAL_TOKENS_A_PIECE * len(PIECE.findall(prompt))))
    if context - size < SHORTEST_REPLY:
        raise TooLong(f"A prompt of about {size:,} tokens leaves no room for a reply in a context of {context:,}.")
    return context - size


def was_cut(prompt: str, counted: int) -> bool:
    """Whether the server counted fewer tokens than any tokenizer would make of the prompt.

    Ollama keeps at least half of its context, so a tiny count has another cause, such as uncounted cached tokens.
    """
    return SMALLEST_CONTEXT // 2 <= counted < FEWEST_TOKENS_A_PIECE * len(PIECE.findall(prompt))
