"""Which single-valued attribute a fact settles, if any."""

from dataclasses import dataclass

from memcore.engines.local import words
from memcore.engines.local.english.attributes import ATTRIBUTES


@dataclass(frozen=True)
class Setting:
    attribute: str
    """Such as "runa: employer"."""
    value: frozenset[str]
    kind: str
    """The attribute's name with none of the speaker's words in it."""

    def is_replaced_by(self, other: "Setting") -> bool:
        """Not by a fuller or shorter name for the same value."""
        return self.attribute == other.attribute and not (self.value <= other.value or other.value <= self.value)


def read(fact: str) -> Setting | None:
    for name, pattern in ATTRIBUTES:
        if found := pattern.match(fact):
            parts = found.groupdict()
            narrowed = words.terms(parts.get("of") or "")
            if "of" in parts and not narrowed:  # "loves it"
                continue
            value = parts.get("value") or ("likes" if parts.get("likes") else "dislikes")
            attribute = " ".join(filter(None, [f"{parts['who'].lower()}:", name, *narrowed]))
            return Setting(attribute, frozenset(words.terms(value)), name.removesuffix(" to") or "attribute")
    return None
