"""Short replies, which mean something only together with the question that they answer."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from memcore.language import clauses, names, phrases, pronouns, referents, words
from memcore.language.clauses import Clause
from memcore.language.english import patterns, vocabulary
from memcore.language.pronouns import Cast
from memcore.model.conversation import Message
from memcore.model.units import Span

MAX_FRAGMENT_WORDS = 6
MAX_QUESTION_WORDS = 14
LAST_CLAUSES = 3


@dataclass(frozen=True)
class Reply:
    statement: str
    """What the reply amounts to, in the speaker's own voice."""
    completes: Span
    """The span of the earlier words that the reply completes."""


@dataclass(frozen=True)
class LastQuestion:
    text: str
    named: str
    """The question with names for "you" and "it". It is only for searching, so its verbs are left as they were."""
    span: Span


def complete(reply: Clause, speaker: str, previous: Message | None, listeners: Collection[str] = ()) -> Reply | None:
    """ "Yes." after "Are you vegan?" is "I am vegan", and "Porto." after "Where do you live?" quotes both."""
    if not previous or not (asked := _last_question(speaker, previous)):
        return None
    bare = clauses.trim(reply, listeners).text
    if clauses.is_called(bare.rstrip(".!"), listeners):  # "Thanks, Mel."
        return None
    statement = _confirmation(reply.text, asked.text) or _fragment(bare, asked.text)
    return Reply(statement, Span(message=previous.id, start=asked.start, end=asked.end)) if statement else None


def amend(reply: Clause, speaker: str, earlier: Sequence[Message]) -> Reply | None:
    """ "I meant Lund" after "I live in Malmo" is "I live in Lund"."""
    found = patterns.AMENDMENT.match(reply.text) or patterns.AMENDMENT_OF.match(reply.text)
    if not found or phrases.has_finite_verb(found["new"]):
        return None
    # Without the wrong word to look for, only the speaker's last message can be meant.
    searched = earlier if found["old"] else earlier[-2:]
    for own in (message for message in reversed(searched) if message.speaker == speaker):
        for clause in reversed(clauses.last(own.text)):
            said = clauses.trim(clause, ())
            old = None if said.is_question else found["old"] or _like(found["new"], said.text)
            if old and (slip := re.search(rf"(?<!\w){re.escape(old)}(?!\w)", said.text, re.IGNORECASE)):
                span = Span(message=own.id, start=said.start, end=said.end)
                mended = said.text[: slip.start()] + found["new"] + said.text[slip.end() :]
                return Reply(pronouns.expand(mended.rstrip(".!")), span)
    return None


def _like(new: str, said: str) -> str | None:
    """The one thing in `said` that is of the same sort as `new`: a number, a name, or a plain noun."""
    if any(map(words.is_number, words.terms(new))):
        alike = [word for word in words.WORD.findall(said) if any(map(words.is_number, words.terms(word)))]
    else:
        alike = names.find(said).entities if new.istitle() else [phrase.body for phrase in phrases.nouns(said)]
    return alike[0] if len(alike) == 1 else None


def question_before(message: Message, previous: Message | None, cast: Cast) -> LastQuestion | None:
    """The question that another person has just asked. An assistant's are skipped, as they may hold false claims."""
    if not previous or previous.role != "user" or not (asked := _last_question(message.speaker, previous)):
        return None
    said = pronouns.turned_round(pronouns.expand(asked.text))
    said = named[0] if (named := referents.with_things_named(said, cast)) else said
    said = re.sub(r"\b(?:I|my|mine)\b", lambda word: cast.speaker + "'s" * (word[0] != "I"), said)
    span = Span(message=previous.id, start=asked.start, end=asked.end)
    return LastQuestion(asked.text, said, span) if words.weighty_words(said) else None


def open_question(speaker: str, previous: Message | None) -> Reply | None:
    """The short "what" or "how" question that a reply answers. Unlike a yes-or-no question, it asserts little."""
    asked = _last_question(speaker, previous) if previous else None
    if not previous or not asked or not patterns.WH_QUESTION.match(asked.text) or '"' in asked.text:
        return None
    span = Span(message=previous.id, start=asked.start, end=asked.end)
    return Reply(asked.text, span) if len(asked.text.split()) <= MAX_QUESTION_WORDS else None


def _last_question(speaker: str, previous: Message) -> Clause | None:
    if previous.speaker == speaker or previous.role not in ("user", "assistant"):
        return None
    said = [clause for clause in clauses.last(previous.text) if not patterns.ATTACHMENT.fullmatch(clause.text)]
    asked = next((clause for clause in reversed(said[-LAST_CLAUSES:]) if clause.text.endswith("?")), None)
    while asked and (opener := patterns.LEAD_IN.match(asked.text)):
        asked = asked.cut(opener.end())
    return asked


def _confirmation(reply: str, question: str) -> str | None:
    denied = bool(patterns.NO.match(reply))
    asked = patterns.YES_NO_QUESTION.match(pronouns.expand(question))
    agreed = patterns.YES.match(reply)
    if not asked or not (denied or agreed) or " or " in question:
        return None
    said = asked["rest"].split()
    if not said or not vocabulary.FIRST_PERSON.isdisjoint(
        words.split(asked["rest"])
    ):  # "Do you want me to...?" is an offer
        return None
    auxiliary = (asked["auxiliary"] or (said.pop(0) if said[0] in vocabulary.AUXILIARIES else "do")).lower()
    auxiliary = vocabulary.OWN_VOICE.get(auxiliary, auxiliary)
    verb = [auxiliary, "not"] if denied else [] if auxiliary == "do" else [auxiliary]
    return " ".join(
        [
            "I",
            *verb,
            *(word if denied and word == "any" else vocabulary.OWN_VOICE.get(word, word) for word in said),
            *filter(None, [agreed and agreed["detail"]]),
        ]
    )


def _fragment(reply: str, question: str) -> str | None:
    said, weighty = words.split(reply), words.weighty_words(reply)
    is_sentence = phrases.has_finite_verb(
        pronouns.with_subject(pronouns.expand(reply))
    ) or vocabulary.SECOND_PERSON.intersection(said)
    is_about_them = vocabulary.SECOND_PERSON.intersection(words.split(question)) and words.weighty_words(question)
    if is_sentence or len(said) > MAX_FRAGMENT_WORDS or not weighty or reply.endswith("?"):
        return None
    if vocabulary.VAGUE.intersection(said) and not phrases.nouns(reply):  # "Just a few things to note."
        return None
    # "Phew!" answers nothing, but "Five years!" does.
    if reply.endswith("!") and not any(map(words.is_number, words.terms(reply))):
        return None
    return (
        f'I answered "{reply.rstrip(".!")}" to "{question}"'
        if patterns.WH_QUESTION.match(question) and is_about_them
        else None
    )
