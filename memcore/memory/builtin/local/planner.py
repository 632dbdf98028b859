"""Plans Stage 3's search by rule: what a question asks for, and how many candidates to fetch."""

import re
from collections.abc import Collection, Sequence
from datetime import date

from memcore.language import clauses, dates, names, words
from memcore.language.english import questions, vocabulary
from memcore.model.answers import Intent, Plan, Search
from memcore.model.text import single_spaced
from memcore.model.units import Unit

DEPTHS: dict[Intent, int] = {"lookup": 70, "date": 30, "as_of": 80, "list": 110, "multi_hop": 80}
REASONS: dict[Intent, str] = {
    "lookup": "It asks for one fact.",
    "date": "It asks when something happened.",
    "as_of": "It names a time, so what held then comes first.",
    "list": "It asks for several things, which may be far apart.",
    "multi_hop": "It needs one fact in order to find another.",
}


class LocalPlanner:
    def plan(self, question: str, people: Collection[str], today: date | None) -> Plan:
        question = questions.FOR_A_LIVING.sub("for work", single_spaced(question))
        mentions = dates.find(question, today)
        undated = dates.without(question, today)
        named = names.find(undated).entities
        asked_about = {name: person for name in named if (person := clauses.is_called(name, people))}
        in_full = {name.partition(" ")[0] for name in named if " " in name}
        namesakes = {p for p in people if " " in p and p not in question and p.partition(" ")[0] in in_full}
        asked_about |= {person: person for person in people if person not in namesakes and _mentions(question, person)}
        names_said = words.split(" ".join(asked_about))
        intent = _intent(question, dated=bool(mentions))
        search = Search(
            query=question,
            keywords=tuple(word for word in dict.fromkeys(words.split(undated)) if _is_keyword(word, names_said)),
            people=tuple(dict.fromkeys(asked_about.values())),
            entities=tuple(name for name in named if name not in asked_about),
            period=mentions[0].period if mentions else None,
            reason=REASONS[intent],
        )
        about_the_past = questions.ABOUT_THE_PAST.search(question) and not (
            questions.ABOUT_NOW.search(question) or questions.IN_THE_PRESENT.match(question)
        )
        return Plan(
            intent=intent,
            search=search,
            depth=DEPTHS[intent],
            history=bool(mentions or about_the_past),
            nearby=True,
            dated=bool(mentions or intent == "date" or questions.ABOUT_TIME.search(question)),
        )

    def follow_up(self, plan: Plan, found: Sequence[Unit], is_all: bool, today: date | None) -> Search | None:
        search = plan.search
        if plan.intent != "multi_hop" or not found:
            return None
        best = next(iter(naming_most(found, search.entities)), found[0])
        if not (leads := bridges(best, search)):
            return None
        keywords = (*leads, *_missing(search.keywords, [best]))
        query = with_bridge_named(search.query, best, search) or " ".join(keywords)
        reason = "The best unit names something that the question does not, so follow that."
        return Search(query=query, keywords=keywords, entities=leads, reason=reason)


class FlatPlanner:
    """For measuring what planning is worth: every question is a plain search for its words."""

    def plan(self, question: str, people: Collection[str], today: date | None) -> Plan:
        search = Search(query=question, keywords=tuple(words.weighty_words(question)), reason="Planning is off.")
        return Plan(intent="lookup", search=search, depth=DEPTHS["lookup"], history=False, nearby=False, dated=True)

    def follow_up(self, plan: Plan, found: Sequence[Unit], is_all: bool, today: date | None) -> Search | None:
        return None


def bridges(unit: Unit, search: Search) -> tuple[str, ...]:
    """The names in a unit that the question lacks, which lead to the next fact of a chain."""
    return tuple(name for name in unit.version.fact.entities if name not in (*search.people, *search.entities))


def with_bridge_named(question: str, unit: Unit, search: Search) -> str | None:
    """ "Where does the man who sold Ana a boat live?" is "Where does Bo live?", if the unit says that Bo did."""
    described, leads = questions.DESCRIBED.search(question), bridges(unit, search)
    if not described or len(leads) != 1:
        return None
    held = words.term_set(unit.text)
    after = words.WORD.finditer(question, described.end())
    ends = [word.end() for word in after if held.intersection(words.terms(word[0]))]
    head, tail = question[: described.start()], question[max(ends, default=0) :].lstrip('"”')
    asks_for_more = words.term_set(dates.without(head + tail)) - questions.NAMING  # or the name itself is the answer
    return head + leads[0] + tail if ends and asks_for_more else None


def naming_most(units: Sequence[Unit], names: Collection[str]) -> list[Unit]:
    """The units that mention the most of `names`. Empty if no unit mentions any."""
    # Chinese has no spaces, so only letters that would make another Latin word count as touching a name.
    patterns = [re.compile(rf"(?<![a-z]){re.escape(name)}s?(?![a-z])", re.IGNORECASE) for name in names]
    counts = [sum(bool(pattern.search(unit.text)) for pattern in patterns) for unit in units]
    most = max(counts, default=0)
    return [unit for unit, count in zip(units, counts, strict=True) if count and count == most]


def _intent(question: str, dated: bool) -> Intent:
    if questions.ASKS_DATE.search(question):
        return "date"
    if questions.ASKS_CHAIN.search(question):
        return "multi_hop"
    if dated:
        return "as_of"
    return "list" if questions.ASKS_LIST.search(question) else "lookup"


def _mentions(question: str, person: str) -> bool:
    """Finds a name that capitals do not reveal: one in lower case or Chinese, "user_1", or "Rose" as first word."""
    if words.IDEOGRAPH.match(person) or not person.replace(" ", "").isalpha():
        return bool(re.search(rf"{re.escape(person)}(?!\d)", question))
    said = words.WORD.findall(question)
    first = person.partition(" ")[0]
    return first in said or (first.lower() in said and (first == "User" or not words.is_common(first)))


def _is_keyword(word: str, names_said: Collection[str]) -> bool:
    return not (word in vocabulary.STOP_WORDS or word in names_said or words.lemma(word) in questions.FRAMING)


def _missing(keywords: Sequence[str], units: Sequence[Unit]) -> tuple[str, ...]:
    held = {term for unit in units for term in words.terms(unit.text)}
    return tuple(word for word in keywords if held.isdisjoint(words.terms(word)))


def asked_by(speaker: str, question: str) -> str:
    """Units name people, so "Where do I work?" is searched as "Where does Noor work?"."""

    def named(found: re.Match[str]) -> str:
        verb = found["verb"] or ""
        verb = verb if found["own"] else vocabulary.THIRD_PERSON_FORMS.get(verb.lower(), verb)
        return f"{verb} {speaker}".lstrip() + "'s" * bool(found["own"])

    return questions.ABOUT_THE_ASKER.sub(named, single_spaced(question))
