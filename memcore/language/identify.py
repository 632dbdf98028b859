"""Which language a text is in."""

from functools import lru_cache

CLEAR_LEAD = 20
"""The lead in log likelihood that another language needs. Terse English ("Takes rosuvastatin 10 mg") comes close."""
ENGLISH = frozenset({"en"})


def is_english(text: str) -> bool:
    return may_be_in(text, ENGLISH)


@lru_cache(maxsize=50_000)
def may_be_in(text: str, languages: frozenset[str]) -> bool:
    """Whether no other language is clearly likelier than `languages`, which are ISO 639 codes."""
    import py3langid

    scores = dict(py3langid.rank(text))
    return bool(max(scores.values()) - max(scores[language] for language in languages) <= CLEAR_LEAD)
