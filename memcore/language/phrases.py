"""Noun phrases and finite verbs, told from the dictionary's parts of speech and each word's neighbours."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from memcore.language import words
from memcore.language.english import patterns, vocabulary

PIECE = re.compile(r'"[^"]{2,60}"|\w+(?:[-\'’+&]\w+)*\+?|\S')
LONGEST = 4


@dataclass(frozen=True)
class Phrase:
    determiner: str
    body: str
    start: int

    @property
    def head(self) -> str:
        return self.body.split()[-1].lower()

    @property
    def is_plural(self) -> bool:
        return self.head in vocabulary.PLURALS or self.head not in words.lemmas(self.head).get("NOUN", (self.head,))

    @property
    def definite(self) -> str:
        """The phrase as it is referred to again: "a red kayak" becomes "the red kayak"."""
        keeps = self.determiner in vocabulary.POSSESSIVES or not self.determiner
        return f"{self.determiner if keeps else 'the'} {self.body}".strip()


def nouns(text: str) -> list[Phrase]:
    """The noun phrases in order. Times, and words such as "a lot" and "the way", are left out."""
    return [phrase for phrase in _phrases(text) if words.lemma(phrase.head) not in vocabulary.NOT_TOPICS]


def has_finite_verb(text: str) -> bool:
    said = words.split(text)
    return any(_is_finite(word, before) for before, word in zip(["", *said], said, strict=False))


def is_a_fragment(text: str) -> bool:
    """Whether it is an -ing phrase with no main verb: "Making things that bring joy"."""
    said = words.split(text)
    finite = (before for before, word in zip(["", *said], said, strict=False) if _is_finite(word, before))
    is_a_doing = bool(said) and "VBG" in words.verb_forms(said[0]) and vocabulary.AUXILIARIES.isdisjoint(said)
    return is_a_doing and next(finite, "that") in vocabulary.RELATIVES


def shown(medium: str, caption: str) -> str:
    """An attachment in words: "a photo of a dog", or "a photo: a dog is running"."""
    named = f"{'an' if medium.lower() == 'image' else 'a'} {medium.lower()}"
    if kind := patterns.NAMES_ITS_KIND.match(caption):
        caption = caption[kind.end() :]
    return f"{named} of {caption}" if kind and not patterns.CAPTION_VERB.match(caption) else f"{named}: {caption}"


def _is_finite(word: str, before: str) -> bool:
    if word in vocabulary.AUXILIARIES or word == "s":
        return word not in ("be", "being")
    if not before or before in vocabulary.DETERMINERS - {"that", "this"} or before in vocabulary.PREPOSITIONS:
        return False
    forms = words.verb_forms(word)
    return bool(forms & {"VBZ", "VBD"}) or (
        "VB" in forms and (before in vocabulary.SUBJECTS or before.endswith("s") or words.is_adverb(before))
    )


def _phrases(text: str) -> Iterator[Phrase]:
    pieces = list(PIECE.finditer(text))
    said = [piece[0] for piece in pieces]
    i = 0
    while i < len(said):
        determiner = said[i].lower() if said[i].lower() in vocabulary.DETERMINERS else ""
        first = end = i + bool(determiner)
        while end < min(len(said), first + LONGEST) and _continues(said, end, opens=end == first, bare=not determiner):
            end += 1
        while end > first and not _is_noun(said[end - 1]):
            end -= 1
        if end > first:
            yield Phrase(determiner, " ".join(said[first:end]), pieces[i].start())
        i = max(end, i + 1)


def _continues(said: list[str], i: int, opens: bool, bare: bool) -> bool:
    word, before = said[i].lower(), said[i - 1].lower() if i else ""
    after = said[i + 1].lower() if i + 1 < len(said) else ""
    if word[0] == '"':
        return True
    if not word[0].isalnum() or word in vocabulary.STOP_WORDS or word in vocabulary.TIME_WORDS or words.is_adverb(word):
        return False
    forms = words.verb_forms(word)
    if opens and bare:  # a verb, unless it is a subject ("Painting helps") or follows a preposition
        is_object = before in vocabulary.PREPOSITIONS - {"to"} or (
            words.verb_forms(before) and before not in vocabulary.AUXILIARIES
        )
        return (
            not forms
            or (not i and _is_finite(after, word))
            or bool(is_object and after not in vocabulary.DETERMINERS and "VBD" not in forms)
        )
    takes_object = after in vocabulary.DETERMINERS or after in vocabulary.OBJECTS
    return opens or not (
        _is_noun(before) and (("VBD" in forms and "VB" not in forms) or (forms & {"VBZ", "VBG"} and takes_object))
    )


def _is_noun(word: str) -> bool:
    known = words.lemmas(word)
    is_gerund = "VBG" in words.verb_forms(word) and "ADJ" not in known
    return (
        not word.isdigit()
        and word.lower() not in vocabulary.EMPTY_WORDS
        and (not known or "NOUN" in known or is_gerund)
    )
