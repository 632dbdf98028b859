"""Text cut into pieces that are shown differently: highlighted words, and word diffs."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from typing import NamedTuple

from memcore.model.text import TOKEN

TOKEN_OR_SPACE = re.compile(rf"\s*(?:{TOKEN.pattern})|\s+")


class Segment(NamedTuple):
    text: str
    kind: str = ""


def highlight(text: str, marks: Iterable[tuple[int, int, str]]) -> list[Segment]:
    """All of `text`, with each `(start, end, kind)` marked. Where marks overlap, the earlier one wins."""
    segments, position = [], 0
    for start, end, kind in sorted(marks):
        if end > (start := max(start, position)):
            segments += [Segment(text[position:start]), Segment(text[start:end], kind)]
            position = end
    return [segment for segment in (*segments, Segment(text[position:])) if segment.text]


def word_diff(old: str, new: str) -> list[Segment]:
    before, after = TOKEN_OR_SPACE.findall(old), TOKEN_OR_SPACE.findall(new)
    segments = []
    for change, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if change == "equal":
            segments.append(Segment("".join(after[k:m])))
        else:
            segments += [Segment("".join(before[i:j]), "removed"), Segment("".join(after[k:m]), "inserted")]
    return [segment for segment in segments if segment.text]
