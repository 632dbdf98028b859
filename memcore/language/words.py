"""Single words: their lemmas, their parts of speech, and the terms that searches match."""

import re
import threading
from collections.abc import Collection
from functools import lru_cache

import Stemmer

from memcore.language.english import vocabulary
from memcore.model.text import IDEOGRAPHS

NUMBER = re.compile(r"(?:(?<![\w-])-)?(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?(?!\w)")
WORD = re.compile(rf"[{IDEOGRAPHS}]+|{NUMBER.pattern}|\b[A-Za-z](?:\+\+|#)|[^\W_{IDEOGRAPHS}]+")
IDEOGRAPH = re.compile(f"[{IDEOGRAPHS}]")
LATIN = re.compile("[a-zà-ÿ]")

_stemmer = Stemmer.Stemmer("english")
_stemmer_lock = threading.Lock()
_remember = lru_cache(maxsize=50_000)


def split(text: str) -> list[str]:
    return WORD.findall(text.lower())


@_remember
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """For each part of speech that the dictionary allows `word`, its lemmas."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word.lower()))


def lemma(word: str) -> str:
    known = lemmas(word)
    return (known.get("VERB") or known.get("NOUN") or (word,))[0]


@_remember
def verb_forms(word: str) -> frozenset[str]:
    """The Penn tags under which `word` is a verb: "ran" is VBD, and "put" is VB, VBD and more."""
    from lemminflect import getAllInflections

    forms = set()
    for base in lemmas(word).get("VERB", ()):
        inflections = getAllInflections(base, upos="VERB")
        inflections.setdefault("VBN", inflections.get("VBD", ()))
        forms |= {tag for tag, spellings in inflections.items() if word.lower() in spellings}
    return frozenset(forms)


def third_person(verb: str) -> str:
    """The verb's third-person singular form. A past tense or a modal stays as it is."""
    from lemminflect import getInflection

    word = verb.lower()
    if word in vocabulary.THIRD_PERSON_FORMS:
        return vocabulary.THIRD_PERSON_FORMS[word]
    forms = verb_forms(word)
    if word in vocabulary.STOP_WORDS - {"own"} or "VBD" in forms or "VB" not in forms:
        return verb
    return str(getInflection(word, "VBZ")[0])


def is_number(term: str) -> bool:
    return bool(NUMBER.fullmatch(term))


def is_adverb(word: str) -> bool:
    word = word.lower()
    return word in vocabulary.ADVERBS or (word.endswith("ly") and lemmas(word).keys() <= {"ADV"})


def is_common(word: str) -> bool:
    """Whether a capital at the start of a sentence is all that makes `word` look like a name."""
    word = word.lower()
    return word in vocabulary.STOP_WORDS or word in vocabulary.EMPTY_WORDS or bool(lemmas(word))


@_remember
def _term(word: str) -> str:
    if word in vocabulary.NUMBERS:
        return str(vocabulary.NUMBERS[word])
    with _stemmer_lock:
        return str(_stemmer.stemWord(lemma(word.replace(",", ""))))


def terms(text: str) -> list[str]:
    """Content words in a form that "sold" and "selling" share. Chinese gives its pairs of characters."""
    found = []
    for word in split(text):
        if IDEOGRAPH.match(word):
            found += [word[i : i + 2] for i in range(max(1, len(word) - 1))]
        elif word not in vocabulary.STOP_WORDS:
            found.append(_term(word))
    return found


@_remember
def term_set(text: str) -> frozenset[str]:
    return frozenset(terms(text))


def locate(text: str, wanted: Collection[str]) -> tuple[tuple[int, int], ...]:
    """The spans of the words in `text` that have these terms. Adjacent words become one span."""
    found: list[tuple[int, int]] = []
    for word in WORD.finditer(text):
        if any(term in wanted for term in terms(word[0])):
            joins = found and text[found[-1][1] : word.start()] in (" ", "-")
            found.append((found.pop()[0] if joins else word.start(), word.end()))
    return tuple(found)


def weighty_words(text: str) -> list[str]:
    """The content words of a text, without stop words and conversational filler."""
    return [
        word
        for word in split(text)
        if word not in vocabulary.STOP_WORDS and vocabulary.EMPTY_WORDS.isdisjoint((word, lemma(word)))
    ]


def is_command(text: str) -> bool:
    """Whether it opens with a bare verb, as "Keep me posted" does and "Work is busy" does not."""
    said = [word for word in split(text) if not is_adverb(word) and word != "please"]
    if len(said) < 2 or "VB" not in verb_forms(said[0]) or "VBD" in verb_forms(said[0]) or said[0] in vocabulary.MODALS:
        return False
    has_an_object = said[1] in vocabulary.AFTER_A_COMMAND or said[1].isdigit() or f'{said[0]} "' in text.lower()
    return has_an_object or (said[0] == "keep" and said[1].endswith("ing"))


def is_present(sentence: str) -> bool:
    """Whether a sentence in the third person has its first verb in the present tense."""
    tenses = ({"VBZ"} if word == "cannot" else verb_forms(word) & {"VBZ", "VBD"} for word in split(sentence)[1:])
    return next(filter(None, tenses), None) == {"VBZ"}


def has_past_tense(text: str) -> bool:
    return any(word in ("was", "were", "been") or "VBD" in verb_forms(word) for word in split(text))


def is_negated(text: str) -> bool:
    return not vocabulary.NEGATIONS.isdisjoint(split(text)) or bool(re.search(r"n['’]t\b", text))


def is_english(text: str) -> bool:
    """Guesses from the alphabet and the function words. Text with too little evidence counts as English."""
    letters = [character for character in text.lower() if character.isalpha()]
    words = split(text)
    english = sum(word in vocabulary.STOP_WORDS for word in words)
    if 2 * sum(map(bool, map(LATIN.match, letters))) < len(letters):
        return english >= 2
    return sum(word in vocabulary.FOREIGN_STOP_WORDS for word in words) <= max(english, len(words) > 3)
