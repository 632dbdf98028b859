"""How many tokens a text has, without the model's tokenizer, and what follows for the server's context."""

import re

from memcore.inference.llm.refusals import TooLong
from memcore.model.calls import SMALLEST_CONTEXT

PIECE = re.compile(r"\w+|[^\w\s]+")
"""A word, or a run of punctuation. Tokenizers split text at about these places before they merge anything."""
FEWEST_TOKENS_A_PIECE, USUAL_TOKENS_A_PIECE = 0.85, 1.2
SHORTEST_REPLY = 256


def estimate_tokens(text: str) -> int:
    """Near enough for most tokenizers, in most scripts."""
    return len(text.encode(errors="replace")) // 4 + 1


def room_for_reply(prompt: str, context: int) -> int:
    """Raises TooLong if there is too little. JSON of short messages has far more tokens than its bytes suggest."""
    size = max(estimate_tokens(prompt), round(USUAL_TOKENS_A_PIECE * len(PIECE.findall(prompt))))
    if context - size < SHORTEST_REPLY:
        raise TooLong(f"A prompt of about {size:,} tokens leaves no room for a reply in a context of {context:,}.")
    return context - size


def was_cut(prompt: str, counted: int) -> bool:
    """Whether the server counted fewer tokens than any tokenizer would make of the prompt.

    Ollama keeps half its context at least, so a tiny count has another cause, such as leaving out what was cached.
    """
    return SMALLEST_CONTEXT // 2 <= counted < FEWEST_TOKENS_A_PIECE * len(PIECE.findall(prompt))
