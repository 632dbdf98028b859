"""How unlikely it is that two people say the same words by chance."""

import math
from collections.abc import Collection
from functools import cache
from itertools import pairwise
from pathlib import Path

from memcore.analysis.audit.judge import EMBEDDERS, Judge
from memcore.inference.hub import locate
from memcore.language import words

FIRST_WORD = "the"
"""From this entry on, the embedder's vocabulary is in order of frequency."""
UNLISTED_WORD, UNLISTED_NAME = 15.0, 22.0
"""In bits. The vocabulary's last word has nearly 15, and there are far more rare names than rare words."""
ANY_NUMBER, EACH_DIGIT = 4.0, math.log2(10)
UNRELATED = 0.25
"""The cosine of two words that have nothing to do with each other."""
IN_A_PHRASE = 0.5
"""The weight of a word that stands next to a rarer one. Such pairs are often set phrases."""


def surprisals(text: str, terms: Collection[str]) -> dict[str, float]:
    """The bits of each word of an English text that has one of `terms`. By Zipf's law, that is the log of its rank."""
    found: dict[str, tuple[str, float]] = {}
    for word in words.WORD.findall(text):
        for term in words.term_set(word).intersection(terms):
            found.setdefault(term, (word.lower(), _surprisal(word, term)))
    return dict(found.values())


def bits(text: str, terms: Collection[str], judge: Judge) -> float:
    """Adds up the surprisals. A word counts for less if a rarer one suggests it, as "peanuts" does "allergic"."""
    rarest_first = sorted(surprisals(text, terms).items(), key=lambda each: -each[1])
    order, neighbours = [word for word, _ in rarest_first], set(map(frozenset, pairwise(words.split(text))))
    vectors, total = judge.embed(order), 0.0
    for position, (word, surprisal) in enumerate(rarest_first):
        closest = float((vectors[:position] @ vectors[position]).max(initial=UNRELATED))
        is_in_a_phrase = any({word, rarer} in neighbours for rarer in order[:position])
        total += surprisal * (1 - closest) / (1 - UNRELATED) * (IN_A_PHRASE if is_in_a_phrase else 1)
    return total


def _surprisal(word: str, term: str) -> float:
    if words.is_number(term):
        return ANY_NUMBER + EACH_DIGIT * len(term.strip("0"))
    ranks = [rank for form in (word.lower(), words.lemma(word.lower())) if (rank := _ranks().get(form))]
    if ranks:
        return math.log2(min(ranks))
    return UNLISTED_NAME if word[0].isupper() and not words.is_common(word) else UNLISTED_WORD


@cache
def _ranks() -> dict[str, int]:
    entries = Path(locate(EMBEDDERS[True]), "vocab.txt").read_text(encoding="utf-8").split("\n")
    return {entry: rank for rank, entry in enumerate(entries[entries.index(FIRST_WORD) :], 1)}
