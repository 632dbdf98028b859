"""Short replies, which mean something only together with the question that they answer."""

from dataclasses import dataclass

from memcore.engines.local import clauses, pronouns, words
from memcore.engines.local.clauses import Clause
from memcore.engines.local.english import patterns, vocabulary
from memcore.model.conversation import Message
from memcore.model.units import Span

MAX_FRAGMENT_WORDS = 5


@dataclass(frozen=True)
class Reply:
    statement: str
    """What the reply amounts to, in the speaker's own voice."""
    question: Span


def complete(reply: Clause, speaker: str, previous: Message | None) -> Reply | None:
    """ "Yes." after "Are you vegan?" is "I am vegan", and "Porto." after "Where do you live?" quotes both."""
    if previous is None or previous.speaker == speaker or previous.role not in ("user", "assistant"):
        return None
    last = clauses.split(previous.text[-clauses.MAX_CHARACTERS :])[-1:]
    if not last or not last[0].text.endswith("?"):
        return None
    asked = last[0]
    while opener := patterns.LEAD_IN.match(asked.text):
        asked = asked.cut(opener.end())
    statement = _confirmation(reply.text, asked.text) or _fragment(reply.text, asked.text)
    if statement is None:
        return None
    offset = max(0, len(previous.text) - clauses.MAX_CHARACTERS)
    return Reply(statement, Span(message=previous.id, start=offset + asked.start, end=offset + asked.end))


def _confirmation(reply: str, question: str) -> str | None:
    denied = bool(patterns.NO.match(reply))
    asked = patterns.YES_NO_QUESTION.match(pronouns.expand(question))
    if not asked or not (denied or patterns.YES.match(reply)) or " or " in question:
        return None
    said = asked["rest"].split()
    if not vocabulary.FIRST_PERSON.isdisjoint(words.split(asked["rest"])):  # "Do you want me to...?" is an offer
        return None
    auxiliary = (asked["auxiliary"] or (said.pop(0) if said[0] in vocabulary.AUXILIARIES else "do")).lower()
    auxiliary = vocabulary.OWN_VOICE.get(auxiliary, auxiliary)
    verb = [auxiliary, "not"] if denied else [] if auxiliary == "do" else [auxiliary]
    return " ".join(["I", *verb, *(vocabulary.OWN_VOICE.get(word, word) for word in said)])


def _fragment(reply: str, question: str) -> str | None:
    said = words.split(reply)
    is_sentence = not (vocabulary.FIRST_PERSON | vocabulary.AUXILIARIES | vocabulary.SECOND_PERSON).isdisjoint(said)
    is_about_them = not vocabulary.SECOND_PERSON.isdisjoint(words.split(question)) and words.weighty_words(question)
    if is_sentence or len(said) > MAX_FRAGMENT_WORDS or not words.weighty_words(reply) or reply.endswith(("?", "!")):
        return None
    if not (patterns.WH_QUESTION.match(question) and is_about_them):
        return None
    return f'I answered "{reply.rstrip(".")}" to "{question}"'
