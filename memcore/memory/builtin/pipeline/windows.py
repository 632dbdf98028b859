"""Cutting a conversation into the stretches that are extracted together."""

from collections.abc import Sequence

from memcore.model.conversation import Message, Question
from memcore.model.text import count_tokens

MOST_MESSAGES = 32
Window = dict[int, Message]
"""By step."""


def cut(script: Sequence[Message | Question], tokens: int | None = None) -> list[Window]:
    """With a limit on `tokens`, for a model that reads a window as one: it then ends at each session and question.

    So no answer rests on later words. The cuts depend on the script alone, so a resumed run asks the same again.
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
