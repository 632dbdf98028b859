"""Finds the people, places and other names in a sentence, by their capitals and the words before them."""

import re
from dataclasses import dataclass, field

from memcore.language import words
from memcore.language.english import patterns, vocabulary
from memcore.model.text import MONTHS

_CAPITALISED = r"[A-ZÀ-ÖØ-Þ][\w&+]*(?:-\w+|['’][A-Z]\w+)*"
NAME = re.compile(rf'"(?P<title>[^"]{{2,60}})"|(?<![\w-]){_CAPITALISED}(?: {_CAPITALISED})*')
CALENDAR = {*vocabulary.WEEKDAYS, *(f"{day}s" for day in vocabulary.WEEKDAYS), *map(str.lower, MONTHS)}


@dataclass
class Names:
    entities: list[str] = field(default_factory=list)
    """Every name, including the people and places."""
    people: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)


def find(sentence: str) -> Names:
    names = Names()
    for found in NAME.finditer(sentence):
        before = words.split(sentence[: found.start()])
        name = found["title"] or _without_ordinary_words(found[0].split(), opens=not before)
        if not name or name in names.entities:
            continue
        names.entities.append(name)
        cue = before[-1] if before and not found["title"] else ""
        if words.lemma(cue) in vocabulary.RELATIONS or cue == "named":
            names.people.append(name)
        elif cue in vocabulary.PLACE_CUES:
            names.places.append(name)
    return names


def aliases(fact: str) -> list[tuple[str, str]]:
    """Pairs of names for one person: ("Noor's sister", "Dalia")."""
    pairs = [(found["role"], found["name"]) for found in patterns.NAMED_RELATIVE.finditer(fact)]
    for found in patterns.RELATIVE_AFTER_NAME.finditer(fact):
        owners = [f"{name}'s" for name in find(fact[: found.start()]).entities[:1]]
        for owner in owners if found["owner"] == "their" else [found["owner"]]:
            pairs.append((f"{owner} {found['kin']}", found["name"]))
    return pairs


def opens_with_name(sentence: str) -> bool:
    """Whether the sentence starts with a name: "Halcyon Glass" does, and "Visited Rome" does not."""
    first, second, *_ = [*words.WORD.findall(sentence), "", ""]
    if first.lower() in vocabulary.NUMBERS:
        return False
    if not words.is_common(first):
        return True
    is_plain = (
        words.weighty_words(first) and not words.is_adverb(first) and not words.verb_forms(first) & {"VBD", "VBG"}
    )
    return bool(is_plain) and second.istitle() and second != "I" and sentence.startswith(f"{first} {second}")


def _without_ordinary_words(parts: list[str], opens: bool) -> str:
    if opens and not opens_with_name(" ".join(parts)):
        parts = parts[1:]
    return " ".join(part for part in parts if part != "I" and part.lower() not in CALENDAR)
