"""Helpers for writing word lists compactly, and for combining them."""

from itertools import product

Words = tuple[str, ...]


def listed(text: str) -> Words:
    """The phrases between commas."""
    return tuple(" ".join(phrase.split()) for phrase in text.split(","))


def composed(pattern: str, *parts: Words) -> Words:
    """Every way to fill the pattern, once each."""
    return tuple(dict.fromkeys(pattern.format(*choice) for choice in product(*parts)))
