"""Taking apart a sentence that holds several facts, so that one of them can end without the others."""

import re
from collections.abc import Sequence
from itertools import dropwhile

from memcore.language import names, phrases, pronouns, referents, words
from memcore.language.english import patterns, vocabulary

MOST_WORDS_IN_AN_ITEM = 5
FEWEST_WORDS_LEFT = 3


def shared_subject(first: str, second: str) -> str | None:
    """The subject that `second` needs from `first` to stand alone: "I", "I am" or "". None if it cannot."""
    first, joint = pronouns.expand(first), patterns.JOINT.match(second)
    second = pronouns.expand(second[joint.end() :] if joint else second)
    said = list(dropwhile(words.is_adverb, words.split(second)))
    if len(said) < 2 or not phrases.has_finite_verb(pronouns.with_subject(first)) or referents.leaning(second):
        return None
    if said[0] in vocabulary.SUBJECTS | vocabulary.DEFINITE and phrases.has_finite_verb(" ".join(said[:6])):
        return "" if joint or first.endswith(",") or said[0] == "i" else None
    opening = words.split(first)
    if opening[:2] == ["i", "am"] and patterns.WHEREABOUTS.match(second):
        return "I am"
    is_plain = opening[0] == "i" and not words.is_negated(first) and vocabulary.MODALS.isdisjoint(opening)
    is_a_verb = "VB" in words.verb_forms(said[0]) and (said[1] in vocabulary.AFTER_A_VERB or _is_only_a_verb(said[0]))
    is_present = any("VB" in words.verb_forms(word) or word == "am" for word in opening[1:3])
    return (
        "I"
        if joint and joint[0].strip() != "so" and is_plain and is_a_verb and is_present and "to" not in opening
        else None
    )


def of_unit(text: str) -> list[str]:
    """Splits a unit's text into one sentence for each fact. A text with no clear parts is returned whole."""
    if quoted := patterns.QUOTED_UNIT.fullmatch(text):
        said = [part for part in re.split(r"[,;] ", quoted["words"]) if words.weighty_words(part)]
        return [f'{quoted["speaker"]} said "{part}"' for part in said] if len(said) > 1 else [text]
    first, _, remark = text.partition("; ")
    if remark and '"' not in text and names.opens_with_name(first):  # "Bo keeps hens; they lay well."
        name = first.partition(" ")[0].removesuffix("'s")
        return [*of_unit(f"{first}."), remark if remark.startswith(name) else f"{name} said {remark}"]
    if not (found := _subject_and_rest(text.removesuffix("."))):
        return [text]
    subject, rest = found
    predicates = [part for each in _predicates(rest) for part in _role(each) or _items(each) or [each]]
    return [f"{subject} {predicate}." for predicate in predicates] if len(predicates) > 1 else [text]


def put_together(facts: Sequence[str]) -> list[str]:
    """Rejoins the parts of a quotation, which may mean nothing alone. The result is dropped if it is too short."""
    quoted = [found for fact in facts if (found := patterns.QUOTED_UNIT.fullmatch(fact))]
    if not quoted:
        return list(facts)
    said = ", ".join(found["words"] for found in quoted)
    return [f'{quoted[0]["speaker"]} said "{said}"'] if len(words.weighty_words(said)) >= FEWEST_WORDS_LEFT else []


def _subject_and_rest(sentence: str) -> tuple[str, str] | None:
    governs = patterns.WIDE_SCOPE.search(" ".join(map(words.lemma, words.split(sentence))) + f" {sentence}")
    if governs or words.is_negated(sentence) or re.search(r'[;:"(]', sentence):
        return None
    said = sentence.split()
    for i, word in enumerate(said[1:5], 1):
        if _is_present_verb(word) and not said[i - 1].endswith("'s"):
            return " ".join(said[:i]), " ".join(said[i:])
    return None


def _predicates(rest: str) -> list[str]:
    """Splits a sentence's predicates: "rows and plays chess" has two."""
    found, start = [], 0
    for joint in re.finditer(r"(?:,? and|,) (?=(\w+) \w)", rest):
        if _is_present_verb(joint[1]) and not vocabulary.RELATIVES.intersection(words.split(rest[start : joint.end()])):
            found.append(rest[start : joint.start()])
            start = joint.end()
    return [*found, rest[start:]]


def _role(predicate: str) -> list[str]:
    """Splits "is a vet at Oakley in Bath" into a job, a workplace and a town."""
    if not (found := patterns.ROLE_AND_PLACE.fullmatch(predicate)):
        return []
    verb = found["verb"].split()[0]
    return [f"{found['verb']} {found['role']}", *(f"{verb} {found[name]}" for name in ("at", "town") if found[name])]


def _items(predicate: str) -> list[str]:
    """Gives each item of a list its own predicate: "plays the harp, the oboe and chess" makes three."""
    found = patterns.LIST_OF_OBJECTS.fullmatch(predicate)
    if not found or found["verb"].split()[0] in ("is", "are"):
        return []
    items = re.split(r",? and |, ", found["items"])
    are_things = all(
        len(item.split()) <= MOST_WORDS_IN_AN_ITEM
        and phrases.nouns(f"the {item}")
        and not phrases.has_finite_verb(item)
        for item in items
    )
    return [f"{found['verb']} {item}" for item in items] if are_things else []


def _is_present_verb(word: str) -> bool:
    return word.islower() and "VBZ" in words.verb_forms(word)


def _is_only_a_verb(word: str) -> bool:
    return set(words.lemmas(word)) <= {"VERB", "AUX"}
