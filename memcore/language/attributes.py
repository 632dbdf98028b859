"""Which single-valued attribute a fact gives a value for, if any."""

from dataclasses import dataclass

from memcore.language import words
from memcore.language.english.attributes import ATTRIBUTES


@dataclass(frozen=True)
class Setting:
    attribute: str
    """Such as "runa: employer"."""
    value: frozenset[str]
    kind: str
    """The attribute's name with none of the speaker's words in it."""


def read(fact: str) -> Setting | None:
    for name, pattern in ATTRIBUTES:
        if found := pattern.match(fact):
            parts = found.groupdict()
            narrowed = words.terms(parts.get("of") or "")
            if "of" in parts and not narrowed:  # "loves it"
                continue
            value = parts.get("value") or ("likes" if parts.get("likes") else "dislikes")
            attribute = " ".join(filter(None, [f"{_subject(parts['who'])}:", name, *narrowed]))
            kind = name.removesuffix(" to") or "attribute"
            return Setting(attribute, frozenset(words.terms(value)), kind)
    return None


def _subject(who: str) -> str:
    """The subject's first name, since one person is "Ana Silva" in one place and "Ana" in another."""
    return (who if "'" in who else who.partition(" ")[0]).lower()
