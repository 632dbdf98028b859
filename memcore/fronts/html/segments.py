"""Text cut into pieces that are shown differently: highlighted words, and word diffs."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from memcore.fronts.html.masking import masked
from memcore.model.text import TOKEN

TOKEN_OR_SPACE = re.compile(rf"\s*(?:{TOKEN.pattern})|\s+")
Mark = tuple[int, int, str]


class Segment(NamedTuple):
    text: str
    kind: str = ""


def highlight(text: str, marks: Iterable[Mark], over: Iterable[Mark] = ()) -> list[Segment]:
    """All of `text`, with each `(start, end, kind)` marked. Where marks overlap, those in `over` win."""
    kinds = [""] * len(text)
    for start, end, kind in (*marks, *over):
        kinds[start:end] = [kind] * len(kinds[start:end])
    runs = groupby(zip(masked(text), kinds, strict=True), key=lambda pair: pair[1])
    return [Segment("".join(character for character, _ in run), kind) for kind, run in runs]


def word_diff(old: str, new: str) -> list[Segment]:
    before, after = TOKEN_OR_SPACE.findall(masked(old)), TOKEN_OR_SPACE.findall(masked(new))
    segments = []
    for change, i, j, k, m in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if change == "equal":
            segments.append(Segment("".join(after[k:m])))
        else:
            segments += [Segment("".join(before[i:j]), "removed"), Segment("".join(after[k:m]), "inserted")]
    return [segment for segment in segments if segment.text]
