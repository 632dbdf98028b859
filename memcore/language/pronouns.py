"""A clause in the speaker's own voice, put into the third person."""

import re
from dataclasses import dataclass
from itertools import pairwise

from memcore.language import phrases, words
from memcore.language.clauses import QUOTED
from memcore.language.english import patterns, vocabulary
from memcore.model.text import single_spaced
from memcore.model.units import Rewrite

PIECE = re.compile(rf"{QUOTED.pattern}|'cause\b|\w+(?:['’-]\w+)*|\s+|.")
LOWER_CASE = re.compile(r"\b(?:i|im|ive)\b(?!\.\w)|^[^A-Za-z]*\b[a-z]+\b")
MOST_UNTIDY_WORDS = 8
SUBJECTS_OF_IS = {"it", "he", "she", "that", "there", "here", "what", "who"}


@dataclass(frozen=True)
class Cast:
    """Who or what each pronoun refers to. A pronoun with no referent is left as it is."""

    speaker: str
    listener: str | None = None
    company: str | None = None
    """Who "we" takes in besides the speaker, in the speaker's words: "my sister"."""
    other: str | None = None
    """Who "he" or "she" is, already in the third person."""
    place: str | None = None
    thing: str | None = None
    """What "it" is, in the speaker's words."""
    things: str | None = None


def possessive(name: str) -> str:
    return f"{name}'" if name.endswith("s") and name.islower() else f"{name}'s"


def expand(text: str) -> str:
    """Contractions written out: "I've" becomes "I have". A run of spaces becomes one."""
    pieces = PIECE.findall(single_spaced(text))
    return "".join(_expanded(pieces, i) for i in range(len(pieces)))


def with_subject(text: str) -> str:
    """Restores the "I" that chat leaves out: "Just got back", "Been busy", "Going to move"."""
    said = words.split(text)
    start = next((i for i, word in enumerate(said) if not words.is_adverb(word)), len(said))
    if start >= len(said) - 1 or not text[0].isalpha():
        return text
    verb, rest = said[start], said[start + 1 :]
    forms, lowered = words.verb_forms(verb), text[0].lower() + text[1:]
    own_verb = any(word in vocabulary.AUXILIARIES or words.verb_forms(word) & {"VBZ", "VBD"} for word in rest[:8])
    is_a_state = verb in vocabulary.STATES or (
        "VBG" in forms and not phrases.has_finite_verb(text) and not lowered.startswith(f"{verb},")
    )
    if (forms & {"VBD", "VBZ"} and rest[0] in ("me", "us")) or verb in ("turns", "sounds", "seems"):  # "Made me think"
        return f"It {lowered}"
    if verb == "been" and ("me" in rest[:4] or rest[0] in ("a", "quite", "ages")):  # "Been hectic for me"
        return f"It has {lowered}"
    if [verb, *rest[:2]] == ["going", "to", "be"]:
        return f"It is {lowered}"
    if verb == "been":
        return f"I have {lowered}"
    if verb in ("have", "wish", "will") and rest[0] in ("not", "been", "i"):
        return f"I {lowered}"
    if (verb, rest[0]) == ("do", "not") and vocabulary.OF_THE_MIND.intersection(rest[1:3]):  # not advice
        return text if vocabulary.SECOND_PERSON.intersection(rest) else f"I {lowered}"
    if (verb, rest[0]) == ("going", "to") or (is_a_state and not own_verb) or verb in vocabulary.FEELINGS:
        return f"I am {lowered}"
    takes_object = rest[0] in vocabulary.AFTER_A_VERB or (rest[0].endswith("ing") and not own_verb)
    if verb == "cannot" or ("VBD" in forms and "VB" not in forms and takes_object and verb not in ("was", "did")):
        return f"I {lowered}"
    return text


def as_statement(text: str, to_a_person: bool = True) -> str:
    """Turns showing something, and giving advice, into statements of having done so."""
    if shown := patterns.SHOWING.match(text):
        return f"I showed {text[shown.end() :]}"
    if to_a_person and words.is_command(text):
        advice = text[0].lower() + text[1:]
        return f"I told you {'not to' + advice[6:] if advice.startswith('do not') else 'to ' + advice}"
    return text


def turned_round(text: str) -> str:
    """Someone else's words, with "my" for their "your". Verbs are left as they are."""
    return "".join(vocabulary.ADDRESSING.get(piece.lower(), piece) for piece in PIECE.findall(text))


def is_tidy(message: str) -> bool:
    """Whether a message is written in sentences, with capitals and stops, which is what the rules were made for."""
    said = patterns.ATTACHMENT.sub("", message).strip()
    runs_on = said[-1:].isalnum() and len(re.split(r"[.!?,\n]", said)[-1].split()) > MOST_UNTIDY_WORDS
    return not (runs_on or LOWER_CASE.search(said))


def can_be_rewritten(text: str, is_tidy: bool) -> bool:
    """Whether the rules can safely rewrite an expanded clause. In untidy writing, it must be short and plain."""
    said = [word for word in words.split(QUOTED.sub("", text)) if not words.is_adverb(word)]
    if not said or not phrases.has_finite_verb(text):
        return False
    for before, word, after in zip(["", *said], said, [*said[1:], ""], strict=False):
        has_a_verb = after in vocabulary.AUXILIARIES or words.verb_forms(after) & {"VB", "VBD"}
        if word == "i" and not has_a_verb and before != "and":
            return False
    if is_tidy:
        return True
    has_one_subject = vocabulary.CLAUSE_OPENERS.isdisjoint(said[1:])
    is_plain = said[0] in ("i", "my", "we", "our") and not re.search(r"[,:;(]", text) and has_one_subject
    return is_plain and len(said) <= MOST_UNTIDY_WORDS and vocabulary.SHORTHAND.isdisjoint(said)


def to_third_person(text: str, cast: Cast) -> tuple[str, list[Rewrite]]:
    """`text` must have been expanded. Words in quotation marks stay as they are."""
    return _Rewriter(text, cast).run()


class _Rewriter:
    def __init__(self, text: str, cast: Cast) -> None:
        self._pieces: list[str] = PIECE.findall(patterns.ALL_OF_US.sub(r"\1", text))
        self._cast = cast
        self._they_is_free = {"they", "them", "their", "we", "us"}.isdisjoint(words.split(text))
        self._named: list[str] = []
        self._rewrites: list[Rewrite] = []

    def run(self) -> tuple[str, list[Rewrite]]:
        for i, piece in enumerate(self._pieces):
            # "US" and "IT" are not pronouns.
            if (piece == "I" or not piece.isupper()) and (replacement := self._replacement(i, piece.lower())):
                self._pieces[i] = replacement
                self._rewrites.append(Rewrite(kind="pronoun", before=piece, after=replacement))
        return "".join(self._pieces), list(dict.fromkeys(self._rewrites))

    def _replacement(self, i: int, word: str) -> str | None:
        cast = self._cast
        before, after = _previous_word(self._pieces, i), _next_word(self._pieces, i)
        if word in vocabulary.FIRST_PERSON:
            if word == "mine" and patterns.BEFORE_A_NOUN.search("".join(self._pieces[:i])):
                return None
            if word in ("i", "me") and self._may_be_they(i):
                return self._they(i) if word == "i" else "them"
            if word == "i" and not self._shares_the_subject(i):
                self._agree(i)
            return self._singular(word, cast.speaker)
        if word == "our" and after in vocabulary.ONE_EACH:
            return "people's"
        if word in vocabulary.FIRST_PERSON_PLURAL:
            return self._plural(word, with_listener=after in vocabulary.BETWEEN_SPEAKERS)
        if word in vocabulary.SECOND_PERSON and cast.listener:
            is_object = before in vocabulary.PREPOSITIONS or (
                words.verb_forms(before) and vocabulary.AUXILIARIES.isdisjoint((before, after))
            )
            if word == "you" and not is_object and before != "told":
                self._agree(i)
            return self._singular(word, cast.listener)
        if word in ("he", "she", "him", "his", "her") and cast.other and cast.other not in self._named:
            self._named.append(cast.other)
            owns = word == "his" or (word == "her" and after and after not in vocabulary.STOP_WORDS)
            return possessive(cast.other) if owns else cast.other
        if word == "there" and cast.place and before and after not in vocabulary.AUXILIARIES | {"for"}:
            if before in vocabulary.PREPOSITIONS:
                return None
            return f"{'to' if words.lemma(before) in vocabulary.MOTION else 'in'} {cast.place}"
        return None

    def _singular(self, word: str, name: str) -> str:
        just_named = self._named[-1:] == [name]
        if word.endswith(("self", "selves")):
            return "themself"
        self._named.append(name)
        if word in ("my", "your"):
            return "their" if just_named else possessive(name)
        return possessive(name) if word in ("mine", "yours") else name

    @property
    def _said_i(self) -> bool:
        return any(rewrite.before.upper() == "I" for rewrite in self._rewrites)

    def _may_be_they(self, i: int) -> bool:
        return self._named[-1:] == [self._cast.speaker] and self._they_is_free and not self._shares_the_subject(i)

    def _they(self, subject: int) -> str:
        """Nobody's gender is known, so someone who was just named is "they"."""
        for i in self._words_after(subject)[:1]:
            self._pieces[i] = {"am": "are", "was": "were"}.get(self._pieces[i], self._pieces[i])
        return "they"

    def _words_after(self, i: int) -> list[int]:
        """The indexes of the pieces after `i`, skipping spaces and adverbs."""
        later = enumerate(self._pieces[i + 1 :], i + 1)
        return [place for place, piece in later if not piece.isspace() and not words.is_adverb(piece)]

    def _plural(self, word: str, with_listener: bool) -> str:
        speaker = self._cast.speaker
        if word in ("our", "ours"):
            return self._singular("my" if word == "our" else "mine", speaker)
        if word == "ourselves":
            return "themselves"
        if "we" in self._named:
            return "they" if word == "we" else "them"
        company = (with_listener and self._cast.listener) or self._cast.company or "others"
        company = re.sub(r"^(?:my|our)\b", "their", company, flags=re.IGNORECASE)
        self._named.append("we")
        return f"{self._singular('i', speaker)} and {company}"

    def _shares_the_subject(self, i: int) -> bool:
        """True for "My sister and I", and false for "I met Ann and I like her"."""
        before = "".join(self._pieces[:i]).split()
        if len(before) < 2 or before[-1] != "and" or _next_word(self._pieces, i) == "am":
            return False
        if self._said_i:  # only at the start of a clause: "When I was ten, my family and I"
            return len(before) > 3 and before[-4].endswith(",") and words.lemma(before[-2]) in vocabulary.RELATIONS
        return before[-2].istitle() or words.lemma(before[-2]) in vocabulary.RELATIONS

    def _agree(self, subject: int) -> None:
        """Conjugates the subject's verb, and those joined to it: "I swim and play chess"."""
        pieces, following = self._pieces, self._words_after(subject)
        if not following or not pieces[following[0]].isalpha():
            return
        verb = pieces[following[0]]
        pieces[following[0]] = words.third_person(verb)
        if verb in ("do", "were") or _previous_word(pieces, subject) == "if":
            return
        is_past = pieces[following[0]] == verb
        for joint, i in pairwise(following[1:]):
            word, after = pieces[joint].lower(), _next_word(pieces, i)
            is_infinitive = word == "to" and pieces[i] not in vocabulary.DETERMINERS and pieces[i].islower()
            if is_infinitive or word in vocabulary.MODALS | vocabulary.CLAUSE_OPENERS:
                break
            only_a_verb = set(words.lemmas(pieces[i])) <= {"VERB", "AUX"}
            is_verb = only_a_verb or after in vocabulary.DETERMINERS or after.endswith("ing")
            if is_past:  # "I joined a band and have been practising"
                is_verb = verb not in vocabulary.MODALS and (
                    pieces[i] == "am" or (pieces[i] == "have" and after in ("been", "no", "a", "an"))
                )
            if word in ("and", "but") and is_verb:
                pieces[i] = words.third_person(pieces[i])


def _expanded(pieces: list[str], i: int) -> str:
    piece, following = pieces[i], _next_word(pieces, i)
    word = piece.lower().replace("’", "'")
    if word in vocabulary.CONTRACTIONS and not piece.isupper():
        return vocabulary.CONTRACTIONS[word]
    for ending, full in vocabulary.CONTRACTED_ENDINGS.items():
        if word.endswith(ending) and word[0].isalpha():
            return f"{piece[: -len(ending)]} {full}"
    forms = words.verb_forms(following)
    if word.endswith("'d") and word[0].isalpha():
        is_had = ("VBN" in forms and "VB" not in forms) or following == "better"
        return f"{piece[:-2]} {'had' if is_had else 'would'}"
    if word.endswith("'s") and (word[:-2] in SUBJECTS_OF_IS or _is_a_subject(pieces, i, following)):
        later = words.split("".join(pieces[i + 1 : i + 6]))
        has_an_object = "VBN" in forms and later[1:2] and later[1] in vocabulary.OBJECTS  # "she's sent me"
        return f"{piece[:-2]} {'has' if following in vocabulary.PERFECTS or has_an_object else 'is'}"
    return piece


def _is_a_subject(pieces: list[str], i: int, following: str) -> bool:
    """As in "Maria's my aunt", and not in "I ate at Maria's my whole life"."""
    is_a_place = _previous_word(pieces, i) in vocabulary.PREPOSITIONS
    return following in ("been", "going") or (following in ("a", "an", "the", "my", "our") and not is_a_place)


def _next_word(pieces: list[str], i: int) -> str:
    """The next word that is not an adverb, or "" if punctuation comes first."""
    for piece in pieces[i + 1 :]:
        if not piece.isspace() and not words.is_adverb(piece):
            return piece.lower() if piece[0].isalnum() else ""
    return ""


def _previous_word(pieces: list[str], i: int) -> str:
    return _next_word(pieces[: i + 1][::-1], 0)
