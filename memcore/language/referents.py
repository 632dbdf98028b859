"""Who and what the talk is about, so that "he", "it", "they", "we" and "there" can be given names."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from memcore.language import clauses, names, phrases, pronouns, words
from memcore.language.english import patterns, vocabulary
from memcore.language.pronouns import Cast
from memcore.model.conversation import Message
from memcore.model.units import Fact, Rewrite

MESSAGES_BACK = 3
CLAUSES_BACK = 4
NEAR_A_PERSON = frozenset({"with", "for", "about", "by", "that"})


def cast_for(message: Message, earlier: Sequence[Message]) -> Cast:
    """The pronouns' referents at the start of `message`, taken from the last few messages of its session."""
    others = [m for m in earlier if m.speaker != message.speaker and m.role in ("user", "assistant")]
    listener = (others[-1].speaker if others[-1].role == "user" else "the assistant") if others else None
    present = list(dict.fromkeys([message.speaker, *(other.speaker for other in others)]))
    cast = Cast(speaker=short_name(message.speaker, present), listener=listener and short_name(listener, present))
    for before in earlier[-MESSAGES_BACK:]:
        if before.session != message.session or before.role not in ("user", "assistant"):
            continue
        own = before.speaker == message.speaker
        said = [clause for clause in clauses.last(before.text) if not patterns.ATTACHMENT.match(clause.text)]
        asked = [clause for clause in said if clause.is_question][-1:]
        if not own and not any(leaning(clause.text) for clause in asked):
            cast = replace(cast, thing=None, things=None)  # the talk has moved on
        for clause in said[-CLAUSES_BACK:] if own else asked:
            text = pronouns.expand(clauses.trim(clause, present).text)
            cast = noted(cast, text if own else pronouns.turned_round(text), present)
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


def subject_of(fact: Fact) -> str:
    """The name that the fact opens with, or else its speaker's first name."""
    known = (name for full in (*fact.people, *fact.entities) for name in (full, full.partition(" ")[0]))
    return next((name for name in known if fact.text.startswith(name)), fact.speaker.partition(" ")[0])


def are_namesakes(one: Fact, other: Fact) -> bool:
    """Whether two facts are by, or about, different people who have the same first name."""

    def differ(name: str, other_name: str) -> bool:
        (first, _, rest), (other_first, _, other_rest) = name.partition(" "), other_name.partition(" ")
        return first == other_first and bool(rest and other_rest) and rest != other_rest

    return differ(one.speaker, other.speaker) or differ(subject_of(one), subject_of(other))


def noted(cast: Cast, said: str, present: Collection[str]) -> Cast:
    """The cast, updated with the people, places and things that `said` mentions."""
    named, relative = names.find(said), patterns.RELATIVE.search(said)
    is_group = bool(relative and (relative["plural"] or relative["relation"] in vocabulary.GROUPS))
    strangers = [
        name for name in named.entities if not clauses.is_called(name, present) and _could_be_a_person(name, said)
    ]
    if called := patterns.ROLE_IS_CALLED.search(said):  # someone else may have the same name
        cast = replace(cast, other=f"{pronouns.possessive(cast.speaker)} {called['role']} {called['name']}")
    elif named.people:
        cast = replace(cast, other=named.people[0])
    elif relative and not is_group:
        cast = replace(cast, other=f"{pronouns.possessive(cast.speaker)} {relative[0].partition(' ')[2]}")
    elif strangers:
        cast = replace(cast, other=strangers[0])
    elif any(
        f"from {name}" in said and name != cast.other for name in named.entities
    ) and not patterns.HE_OR_SHE.search(said.lower()):
        cast = replace(cast, other=None)  # "I got it from Leeds", or "from Dalia"? A "he" may now be either.
    if relative and (is_group or re.search(rf"with {relative[0]}|{relative[0]} and I\b", said)):
        cast = replace(cast, company=relative[0])
    if places := [place for place in named.places if not _could_be_a_person(place, said)]:
        cast = replace(cast, place=places[-1])
    return _with_things(cast, said, present)


def _with_things(cast: Cast, said: str, present: Collection[str]) -> Cast:
    """A clause's topic is its subject, or the only thing that it names. With several, a guess is wrong too often."""
    things = [
        p
        for p in phrases.nouns(said)
        if not clauses.is_called(p.body, present) and p.body not in (cast.other, cast.place)
    ]
    if not things or patterns.ANAPHOR.match(said):
        return cast

    def topic(fitting: list[phrases.Phrase]) -> str | None:
        is_clear = fitting and (not fitting[0].start or (len(things) == 1 and not leaning(said)))
        return (
            fitting[0].definite
            if is_clear and (fitting[0].determiner or not fitting[0].start or not fitting[0].body.islower())
            else None
        )

    return replace(cast, thing=topic(list(filter(_can_be_it, things))), things=topic(list(filter(can_be_they, things))))


def has_its_own_person(said: str, cast: Cast, present: Collection[str]) -> bool:
    """Whether a "he" or a "she" in this clause may be someone whom it names, and not whoever was last talked of."""
    if patterns.OPENS_WITH_HE.match(said):
        return False
    named, pronoun = names.find(said), patterns.HE_OR_SHE.search(said)
    before = said[: pronoun.start()] if pronoun else ""
    strangers = (name for name in named.entities if name in before and name != cast.other)
    return bool(named.people or patterns.RELATIVE.search(said)) or any(
        not clauses.is_called(name, present) and (_could_be_a_person(name, said) or f"from {name}" in said)
        for name in strangers
    )


def leaning(said: str) -> set[str]:
    """The words of a clause that stand for something outside it."""
    nouns = [phrase for phrase in phrases.nouns(said) if phrase.determiner not in ("its", "their")]
    things = [
        p
        for p in nouns
        if _can_be_it(p) and (p.determiner or not (p.body in vocabulary.AMOUNTS or f"{p.body} it" in said))
    ]
    first_noun = min((phrase.start for phrase in things), default=len(said))
    first_plural = min((phrase.start for phrase in nouns if can_be_they(phrase)), default=len(said))
    first_place = min((said.find(place) for place in names.find(said).places), default=len(said))
    if people := patterns.SOME_PEOPLE.search(said):
        first_plural = min(first_plural, people.start())
    reach = dict.fromkeys((*vocabulary.THEY, "ones"), first_plural) | dict.fromkeys(("this", "these"), len(said))
    reach["there"] = first_place
    empty = [found.span() for found in patterns.EMPTY_IT.finditer(said)]
    # "this lemon tart" says what it is. So does "this project", in a clause that names much else.
    empty += [(p.start, p.start + 1) for p in nouns if p.determiner == "this" and (" " in p.body or nouns[2:])]
    return {
        word
        for found in patterns.ANAPHOR.finditer(said)
        if found.start() < reach.get(word := found[0].strip().lower(), first_noun)
        and not any(start <= found.start() < end for start, end in empty)
    }


def with_things_named(said: str, cast: Cast) -> tuple[str, Rewrite] | None:
    """Replaces the clause's first "it" or "they" with its referent. None if that cannot be done safely."""
    wanted = leaning(said)
    for found in patterns.ANAPHOR.finditer(said):
        word = found[0].lower()
        thing = cast.thing if word in ("it", "its") else cast.things if word in ("they", "them", "their") else None
        if (
            thing
            and word in wanted
            and patterns.PLAIN_PLACE.fullmatch(said[: found.start()])
            and not words.term_set(thing) <= words.term_set(said)
        ):
            thing = thing if names.opens_with_name(thing) else thing[0].lower() + thing[1:]
            name = pronouns.possessive(thing) if word in ("its", "their") else thing
            return said[: found.start()] + name + said[found.end() :], Rewrite(
                kind="pronoun", before=found[0], after=name
            )
    return None


def _can_be_it(phrase: phrases.Phrase) -> bool:
    return not phrase.is_plural and words.lemma(phrase.head) not in vocabulary.RELATIONS


def can_be_they(phrase: phrases.Phrase) -> bool:
    return phrase.is_plural or phrase.head in vocabulary.GROUPS


def _could_be_a_person(name: str, said: str) -> bool:
    """ "visited Dalia" and "with Dalia" could; "at Ferrowave" and "the Alps" could not."""
    if not name.replace(" ", "").replace("-", "").isalpha() or name.isupper():  # "B12", "NHS"
        return False
    before = said.partition(name)[0]
    if patterns.BEFORE_A_PERSON.search(before):
        return True
    cue = "".join(words.split(before)[-1:])
    return not before.endswith('"') and cue not in (vocabulary.PREPOSITIONS | vocabulary.DETERMINERS) - NEAR_A_PERSON
