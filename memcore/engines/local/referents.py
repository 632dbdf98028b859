"""Who and what the talk is about, so that "he", "it", "they", "we" and "there" can be given names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from memcore.engines.local import clauses, names, phrases, pronouns, words
from memcore.engines.local.english import patterns, vocabulary
from memcore.engines.local.pronouns import Cast
from memcore.model.conversation import Message

MESSAGES_BACK = 3
CLAUSES_BACK = 4


def cast_for(message: Message, earlier: Sequence[Message]) -> Cast:
    """As things stand when `message` begins. Things and company do not outlast a session."""
    others = [m for m in earlier if m.speaker != message.speaker and m.role in ("user", "assistant")]
    listener = (others[-1].speaker if others[-1].role == "user" else "the assistant") if others else None
    present = list(dict.fromkeys([message.speaker, *(other.speaker for other in others)]))
    cast = Cast(speaker=short_name(message.speaker, present), listener=listener and short_name(listener, present))
    for before in earlier[-MESSAGES_BACK:]:
        if before.session != message.session or before.role not in ("user", "assistant"):
            continue
        own = before.speaker == message.speaker
        for clause in clauses.split(before.text[-2 * clauses.MAX_CHARACTERS :])[-CLAUSES_BACK:]:
            if patterns.ATTACHMENT.fullmatch(clause.text):
                continue
            if own or clause.is_question:
                said = pronouns.expand(clauses.trim(clause, present).text)
                cast = noted(cast, said if own else pronouns.turned_round(said), present)
    return replace(cast, place=None)


def short_name(name: str, present: Collection[str]) -> str:
    """ "Sarah" for "Sarah Garcia", unless there are two."""
    first, _, rest = name.partition(" ")
    is_a_full_name = (
        rest.istitle() and first.isalpha() and first.istitle() and first.lower() not in vocabulary.ABBREVIATIONS
    )
    return (
        first
        if is_a_full_name
        and sum(other.startswith(first) for other in present) == 1
        and first.lower() not in vocabulary.NOT_FIRST_NAMES
        else name
    )


def noted(cast: Cast, said: str, present: Collection[str]) -> Cast:
    """The cast after the speaker has said this."""
    named, relative = names.find(said), patterns.RELATIVE.search(said)
    is_group = bool(relative and (relative["plural"] or relative["relation"] in vocabulary.GROUPS))
    strangers = [
        name for name in named.entities if not clauses.is_called(name, present) and _could_be_a_person(name, said)
    ]
    if named.people:
        cast = replace(cast, other=named.people[0])
    elif relative and not is_group:
        cast = replace(cast, other=f"{pronouns.possessive(cast.speaker)} {relative[0].partition(' ')[2]}")
    elif strangers:
        cast = replace(cast, other=strangers[0])
    if relative and (is_group or re.search(rf"with {relative[0]}|{relative[0]} and I\b", said)):
        cast = replace(cast, company=relative[0])
    if named.places:
        cast = replace(cast, place=named.places[-1])
    return _with_things(cast, said, present)


def _with_things(cast: Cast, said: str, present: Collection[str]) -> Cast:
    """The first thing that a clause names is its topic. A clause that is about "it" leaves "it" as it was."""
    things = [
        p
        for p in phrases.nouns(said)
        if not clauses.is_called(p.body, present) and p.body not in (cast.other, cast.place)
    ]
    things = [
        p for p in things if p.determiner or not p.start or not p.body.islower()
    ]  # bare nouns are too often verbs
    if patterns.ANAPHOR.match(said):
        return cast
    one = next((p for p in things if not p.is_plural and words.lemma(p.head) not in vocabulary.RELATIONS), None)
    many = next((p for p in things if p.is_plural or p.head in vocabulary.GROUPS), None)
    if one and not leaning(said) & {"it"}:
        cast = replace(cast, thing=one.definite)
    return replace(cast, things=many.definite) if many and not leaning(said) & {"they", "them"} else cast


def leaning(said: str) -> set[str]:
    """The words of a clause that stand for something outside it."""
    first_noun = min((phrase.start for phrase in phrases.nouns(said) if _can_be_it(phrase)), default=len(said))
    first_plural = min(
        (p.start for p in phrases.nouns(said) if p.is_plural or p.head in vocabulary.GROUPS), default=len(said)
    )
    if people := patterns.SOME_PEOPLE.search(said):
        first_plural = min(first_plural, people.start())
    empty = [found.span() for found in patterns.EMPTY_IT.finditer(said)]
    return {
        word
        for found in patterns.ANAPHOR.finditer(said)
        if found.start() < (first_plural if (word := found[0].lower()) in ("they", "them", "their") else first_noun)
        and not any(start <= found.start() < end for start, end in empty)
    }


def with_things_named(said: str, cast: Cast) -> tuple[str, list[tuple[str, str]]]:
    """With its first "it" or "they" replaced, if the cast has something for it, and what was replaced."""
    wanted = leaning(said)
    for found in patterns.ANAPHOR.finditer(said):
        word = found[0].lower()
        thing = cast.thing if word in ("it", "its") else cast.things if word in ("they", "them", "their") else None
        thing = thing and (thing if names.opens_with_name(thing) else thing[0].lower() + thing[1:])
        if thing and word in wanted and not words.term_set(thing) <= words.term_set(said):
            name = pronouns.possessive(thing) if word in ("its", "their") else thing
            return said[: found.start()] + name + said[found.end() :], [(found[0], name)]
    return said, []


def _can_be_it(phrase: phrases.Phrase) -> bool:
    return not phrase.is_plural and words.lemma(phrase.head) not in vocabulary.RELATIONS


def _could_be_a_person(name: str, said: str) -> bool:
    """ "visited Dalia" and "with Dalia" could; "at Ferrowave" and "the Alps" could not."""
    before = said.partition(name)[0]
    cue = "".join(words.split(before)[-1:])
    return not before.endswith('"') and cue not in (vocabulary.PREPOSITIONS | vocabulary.DETERMINERS) - {"with"}
