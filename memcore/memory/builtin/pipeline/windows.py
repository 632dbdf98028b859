"""Cutting a conversation into the stretches that are extracted together."""

from collections.abc import Sequence

from memcore.model.conversation import Message, Question
from memcore.model.text import count_tokens

MOST_MESSAGES = 32
Window = dict[int, Message]
"""A window's messages, by step number."""


def cut(script: Sequence[Message | Question], tokens: int | None = None) -> list[Window]:
    """Cuts the script into windows. With a `tokens` limit, a window also ends at each new session and question.

    That keeps later messages out of an answer. Cuts depend only on the script, so a resumed run repeats its prompts.
    """
    windows: list[Window] = []
    size, before = 0, None
    for step, item in enumerate(script, 1):
        if isinstance(item, Message):
            size += (own := count_tokens(item.text) if tokens else 0)
            goes_on = isinstance(before, Message) and before.session == item.session
            if not windows or len(windows[-1]) == MOST_MESSAGES or (tokens and (size > tokens or not goes_on)):
                windows.append({})
                size = own
            windows[-1][step] = item
        before = item
    return windows
